"""CoNLL-U and CoNLL-U Plus, with entity tags in MISC or in a column."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from ...errors import SlpnError
from ..annotation_file import AnnotationFile
from ..records import ReadOptions, Record, token_ranges
from ..tagged import PREFIXED, TagParser

_STANDARD = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_PLUS = "# global.columns"
_ROW = re.compile(r"\d+(-\d+)?(\t[^\t]+){5}\t(\d+|_)(\t[^\t]+){3}")
_RANGE = re.compile(r"(\d{1,9})-(\d{1,9})")
_ENTITY_NAME = re.compile(r"(.*[:_])?(ner?|name|nametag|class|named_?entity|ner_?tags?)", re.I)
_NUMBERED = re.compile(r"\d+(?::(\D.*))?")
"""PARSEME's tags: 1:PER starts the first entity, and 1 goes on with it."""


def claims(file: AnnotationFile) -> bool:
    if file.first_line.startswith(_PLUS):
        return "FORM" in file.first_line.split()
    return bool(_ROW.match(_first_row(file)))


def _first_row(file: AnnotationFile) -> str:
    return next((line.strip() for line in file.lines if line.strip() and line[0] != "#"), "")


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    extra = [f"column {n + 1}" for n in range(len(_STANDARD), _first_row(file).count("\t") + 1)]
    is_plus = file.first_line.startswith(_PLUS)
    names = file.first_line.partition("=")[2].split() if is_plus else [*_STANDARD, *extra]
    sentences = list(_sentences(file, names))
    key = _tag_key([row for *_, rows in sentences for row in rows], names, file.name, options)
    tagged = [_words(rows, key, key in names) for *_, rows in sentences]
    parser = TagParser((tag for words in tagged for _, tag, _ in words), options)
    document = 0
    for (origin, comments, _), words in zip(sentences, tagged, strict=True):
        document += any(name.startswith("newdoc") for name in comments)
        if not words:
            continue
        tokens, tags, _ = zip(*words, strict=True)
        text = comments.get("text")
        if text is None or token_ranges(text, tokens) is None:
            text = "".join(token + space for token, _, space in words).rstrip()
        record = parser.record(tokens, tags, origin, text=text)
        record.document = str(document)
        yield record


def _sentences(file: AnnotationFile, names: Sequence[str]) -> Iterator[tuple[str, Any, Any]]:
    import conllu
    from conllu.exceptions import ParseException

    lines = io.StringIO("".join(file.lines), newline=None)
    for number, block in enumerate(conllu.parse_sentences(lines), 1):
        origin = f"{file.name}, sentence {number}"
        try:
            sentence = conllu.parse_token_and_metadata(block, fields=names)
        except ParseException as error:
            raise SlpnError(f"{origin}: {error}") from None
        if any(len(row) < len(names) for row in sentence):
            raise SlpnError(f"{origin}: a row has fewer than {len(names)} columns.")
        yield origin, sentence.metadata, list(map(dict, sentence))


def _misc(row: dict[str, str]) -> dict[str, str]:
    """An item with no name is kept under MISC=."""
    items = (item.rpartition("=") for item in row.get("MISC", "_").split("|") if item != "_")
    return {f"{name or 'MISC'}=": value for name, _, value in items}


def _tag_key(
    rows: Sequence[dict[str, str]], names: Sequence[str], source: str, options: ReadOptions
) -> str:
    """A column's name, or that of an item of MISC with its equals sign."""
    if options.tag_column and names[options.tag_column - 1 :][:1] != ["MISC"]:
        if options.tag_column > len(names):
            raise SlpnError(f"{source} has {len(names)} columns, fewer than --tag-column.")
        return names[options.tag_column - 1]
    values = defaultdict[str, set[str]](set)
    for name in {*names} - {"ID", "FORM", "LEMMA", "HEAD", "MISC"}:
        values[name] = {row[name] for row in rows} - {"_", "*"}
    for misc in {row.get("MISC", "_") for row in rows}:
        for name, value in _misc({"MISC": misc}).items():
            values[name].add(value)
    named = [k for k, tags in values.items() if tags and _ENTITY_NAME.fullmatch(k.rstrip("="))]
    tagged = [
        key
        for key, tags in values.items()
        if tags and all(tag == "O" or PREFIXED.fullmatch(tag) for tag in tags)
    ]
    keys = (
        [k for k in tagged if k in named]
        or tagged
        or [k for k in named if k in names or "O" in values[k]]
    )
    if len(keys) != 1:
        found = f"has tags in {' and '.join(sorted(keys))}" if keys else "has no entity tags"
        raise SlpnError(
            f"{source} {found}. They belong in MISC, such as NER=B-PER, or in one column, which "
            "--tag-column can name."
        )
    return keys[0]


def _words(rows: Sequence[dict[str, str]], key: str, is_column: bool) -> list[tuple[str, str, str]]:
    """Each word as the text spells it, its tag, and the space after it."""
    labels: dict[str, str] = {}

    def word(row: dict[str, str]) -> tuple[str, str, str]:
        misc = _misc(row)
        tag = row[key] if is_column else misc.get(key, "O")
        if (numbered := _NUMBERED.fullmatch(tag)) and (numbered[1] or tag in labels):
            label = labels.setdefault(tag.partition(":")[0], numbered[1])
            tag = f"{'B' if numbered[1] else 'I'}-{label}"
        space = "" if misc.get("SpaceAfter=") == "No" else " "
        return row["FORM"], "O" if tag in ("_", "*") else tag, space

    words = []
    stream = (row for row in rows if "." not in row.get("ID", ""))
    for row in stream:
        form, tag, space = word(row)
        size = _RANGE.fullmatch(row.get("ID", ""))
        parts = (
            list(map(word, islice(stream, abs(int(size[2]) - int(size[1])) + 1))) if size else []
        )
        marked = [part[1] for part in parts if part[1] != "O"]
        if marked and "".join(part[0] for part in parts) == form:  # Venn's is Venn and 's.
            words += [(*part[:2], "") for part in parts[:-1]] + [(*parts[-1][:2], space)]
        else:  # But del is de and el.
            words.append((form, marked[0] if marked and tag == "O" else tag, space))
    return words
