"""Rows of tokens and their tags, as Hugging Face's `datasets` saves them: JSON, Parquet or CSV."""

from collections.abc import Iterator
from typing import Any

from ...errors import SlpnError
from ..annotation_file import NUMBERS, STRINGS, AnnotationFile
from ..offsets import document_of
from ..records import ReadOptions, Record
from ..tagged import PREFIXED, UNANNOTATED, TagParser

_TOKENS = ("tokens", "words", "token", "word", "text", "sentence")
_TAGS = ("ner_tags", "ner", "ner_labels", "ner_tag", "tags", "labels", "label", "tag")


def claims(file: AnnotationFile) -> bool:
    return "full_text" not in file.keys and _token_key(file) is not None and bool(_tag_keys(file))


def _token_key(file: AnnotationFile) -> str | None:
    return next((key for key in _TOKENS if file.holds(key, STRINGS)), None)


def _tag_keys(file: AnnotationFile) -> list[str]:
    """A key named for NER wins. Then come those whose tags have prefixes, under any name."""
    keys = [k for k in file.shapes if file.holds(k, STRINGS, NUMBERS) and k != _token_key(file)]
    usual = [key for key in _TAGS if key in keys]
    if usual and usual[0].startswith("ner"):
        return usual[:1]
    prefixed = [key for key in keys if "chunk" not in key and _has_prefixes(file, key)]
    return [key for key in usual if key in prefixed] or prefixed or usual[:1]


def _has_prefixes(file: AnnotationFile, key: str) -> bool:
    names = file.class_names.get(key) or {t for _, row in file.rows() for t in _tags(row, key)}
    return "O" in names and 2 * sum(map(bool, map(PREFIXED.fullmatch, names))) >= len(names)


def _tags(row: dict[str, Any], key: str) -> list[str]:
    tags = row.get(key)
    if not isinstance(tags, list):
        return []
    return [UNANNOTATED if tag is None else str(tag).strip() for tag in tags]


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    token_key, keys = _token_key(file), _tag_keys(file)
    if token_key is None or not keys:
        raise SlpnError(f"{file.name} has no lists of 'tokens' and 'tags'.")
    rows = [(origin, row, _tags(row, keys[0])) for origin, row in file.rows()]
    for origin, row, tags in rows:
        if any(_tags(row, key) != tags for key in keys[1:]):
            raise SlpnError(
                f"{origin}: {' and '.join(keys)} hold different tags. Name one of them ner_tags."
            )
    every = (tag for *_, tags in rows for tag in tags)
    parser = TagParser(every, options, file.class_names.get(keys[0], ()))
    for origin, row, tags in rows:
        tokens, text = row.get(token_key), row.get("text")
        if not isinstance(tokens, list) or not all(isinstance(token, str) for token in tokens):
            raise SlpnError(f"{origin}: {token_key!r} must be a list of strings.")
        record = parser.record(tokens, tags, origin, text=text if isinstance(text, str) else None)
        record.document = document_of(row)
        yield record
