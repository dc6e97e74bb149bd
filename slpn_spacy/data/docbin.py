"""Records to and from spaCy's Docs."""

from collections.abc import Iterable
from itertools import pairwise

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.vocab import create_vocab

from ..errors import SlpnError
from .doc_scores import doc_uncertainty, span_scores
from .long_runs import limit_long_runs
from .records import UNKNOWN_LABEL, Entity, ReadOptions, Record, token_edges, token_ranges


class BareLanguage:
    """A vocabulary and a tokenizer. A whole `Language` imports every plugin, and so PyTorch."""

    def __init__(self, lang: str) -> None:
        try:
            language = spacy.util.get_lang_class(lang)
            self.Defaults, self.vocab = language.Defaults, create_vocab(lang, language.Defaults)
            factory = spacy.registry.resolve({"make": language.default_config["nlp"]["tokenizer"]})
            self.tokenizer = factory["make"](self)
        except ImportError as error:
            raise SlpnError(f"spaCy cannot set up the language {lang!r}: {error}") from None
        limit_long_runs(self.tokenizer)


def blank_language(lang: str) -> Language:
    bare = BareLanguage(lang)
    return spacy.util.get_lang_class(lang)(bare.vocab, create_tokenizer=lambda _: bare.tokenizer)


def to_doc(record: Record, nlp: Language | BareLanguage, *, own_tokens: bool = True) -> Doc:
    """The record as a Doc with the same text. A span that cuts a token splits the token."""
    text = record.text
    ranges = token_ranges(text, record.tokens) if own_tokens and record.tokens else None
    if ranges is None:
        ranges = [(token.idx, token.idx + len(token)) for token in nlp.tokenizer(text)]
    words: list[str] = []
    spaces: list[bool] = []
    for start, end in pairwise(token_edges(record, ranges)):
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


def _grouped(doc: Doc, suffix: str) -> list[Entity] | None:
    """The spans that every scoring component put in its group of that name, or None."""
    prefixes = {name.removesuffix("_unknown") for name in doc.spans if name.endswith("_unknown")}
    groups = [doc.spans[name] for prefix in prefixes if (name := prefix + suffix) in doc.spans]
    spans = (span for group in groups for span in to_entities(group))
    return sorted(spans, key=lambda span: span[:3]) if groups else None


def to_record(doc: Doc, origin: str = "") -> Record:
    """A Doc's text, entities and scores."""
    unknown = _grouped(doc, "_unknown")
    return Record(
        doc.text,
        to_entities(doc.ents),
        origin,
        unknown=unknown and [span for span in unknown if span.label == UNKNOWN_LABEL],
        uncertainty=doc_uncertainty(doc),
        missed=_grouped(doc, "_missed"),
        cover=_grouped(doc, "_cover"),
    )


def annotated_record(doc: Doc, origin: str, options: ReadOptions) -> Record:
    """As `to_record`, with the Doc's tokens and the ones that lack entity annotation."""
    record = to_record(doc, origin)
    tokens = [token for token in doc if not token.text.isspace()]
    record.tokens = [token.text for token in tokens]
    if not options.predictions:
        record.unannotated = [(t.idx, t.idx + len(t)) for t in tokens if t.ent_iob == 0]
    if record.unannotated:
        options.notes["tokens have no entity annotation in their Doc"] += len(record.unannotated)
    if not record.entities and any(doc.spans.values()) and not options.predictions:
        options.notes["documents have span groups, but only doc.ents is read"] += 1
    return record
