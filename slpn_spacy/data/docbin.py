"""Records to and from spaCy's Docs and DocBin files."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from ..errors import SlpnError
from ..outputs import write_files
from .extensions import span_scores
from .offsets import trimmed
from .records import UNKNOWN_LABEL, Entity, ReadOptions, Record, token_ranges

_DOCUMENT = "slpn_document"


def blank_language(lang: str) -> Language:
    try:
        return spacy.blank(lang)
    except ImportError as error:
        raise SlpnError(f"spaCy cannot set up the language {lang!r}: {error}") from None


def to_doc(record: Record, nlp: Language, *, own_tokens: bool = True) -> Doc:
    """The record as a Doc with the same text. A span that cuts a token splits the token."""
    text = record.text
    ranges = token_ranges(text, record.tokens) if own_tokens and record.tokens else None
    if ranges is None:
        ranges = [(token.idx, token.idx + len(token)) for token in nlp.tokenizer(text)]
    spans = [*(entity.range for entity in record.entities), *record.unannotated]
    cuts = sorted({0, len(text), *(edge for edges in (*ranges, *spans) for edge in edges)})
    words: list[str] = []
    spaces: list[bool] = []
    for start, end in pairwise(cuts):
        word = text[start:end]
        if word.isspace() and word[0] == " " and spaces and not spaces[-1]:
            spaces[-1], word = True, word[1:]
        if word:
            words.append(word)
            spaces.append(False)
    doc = Doc(nlp.vocab, words=words, spaces=spaces)
    entities = [to_span(doc, entity) for entity in record.entities]
    covered = {index for span in entities for index in range(span.start, span.end)}
    missing = {
        token.i
        for start, end in record.unannotated
        for token in to_span(doc, Entity(start, end, ""))
    }
    doc.set_ents(entities, missing=[doc[i : i + 1] for i in missing - covered], default="outside")
    return doc


def to_span(doc: Doc, entity: Entity) -> Span:
    """The tokens that an entity touches."""
    span = doc.char_span(entity.start, entity.end, entity.label, alignment_mode="expand")
    if span is None:
        raise SlpnError(f"The span from {entity.start} to {entity.end} covers no token.")
    return span


def to_entities(spans: Iterable[Span]) -> list[Entity]:
    return [Entity(s.start_char, s.end_char, s.label_, span_scores(s)) for s in spans]


def unknown_spans(doc: Doc) -> list[Entity] | None:
    """Those of every `slpn_ner`, or None if none has run."""
    groups = [group for name, group in doc.spans.items() if name.endswith("_unknown")]
    spans = [span for group in groups for span in to_entities(group) if span.label == UNKNOWN_LABEL]
    return sorted(spans, key=lambda span: span.range) if groups else None


def to_record(doc: Doc, origin: str = "") -> Record:
    """A Doc's text, entities and scores."""
    entities, unknown = to_entities(doc.ents), unknown_spans(doc)
    return Record(doc.text, entities, origin, unknown=unknown, uncertainty=doc._.uncertainty)


def annotated_record(doc: Doc, origin: str, options: ReadOptions) -> Record:
    """As `to_record`, with the Doc's tokens and the ones that lack entity annotation."""
    record = to_record(doc, origin)
    tokens = [token for token in doc if not token.text.isspace()]
    record.tokens = [token.text for token in tokens]
    record.entities = [trimmed(entity, record.text, origin, options) for entity in record.entities]
    if not options.predictions:
        record.unannotated = [(t.idx, t.idx + len(t)) for t in tokens if t.ent_iob == 0]
    if record.unannotated:
        options.notes["tokens have no entity annotation in their Doc"] += len(record.unannotated)
    if not record.entities and any(doc.spans.values()) and not options.predictions:
        options.notes["documents have span groups, but only doc.ents is read"] += 1
    return record


def read_docbin(path: Path, options: ReadOptions) -> Iterator[Record]:
    try:
        docs = DocBin(store_user_data=True).from_disk(path).get_docs(Vocab())
    except Exception as error:
        raise SlpnError(f"{path} is damaged, or not a DocBin: {error}") from None
    for number, doc in enumerate(docs, 1):
        record = annotated_record(doc, f"{path}, document {number}", options)
        record.document = doc.user_data.get(_DOCUMENT)
        yield record


def docbin_bytes(records: Iterable[Record], nlp: Language) -> bytes:
    docs, numbers = DocBin(store_user_data=True), dict[str, str]()
    for record in records:
        doc = to_doc(record, nlp)
        if record.document is not None:
            doc.user_data[_DOCUMENT] = numbers.setdefault(record.document, str(len(numbers) + 1))
        docs.add(doc)
    return docs.to_bytes()


def write_docbin(records: Iterable[Record], path: Path, nlp: Language) -> None:
    write_files({path: docbin_bytes(records, nlp)}, overwrite=True)
