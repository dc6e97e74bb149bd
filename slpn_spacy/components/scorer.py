"""The `slpn_scorer` component."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import torch
from spacy import registry
from spacy.language import Language
from spacy.tokens import Doc, Span
from thinc.api import Model

from ..data.doc_scores import (
    ENTITY,
    SOURCE,
    TEXT,
    add_record,
    records_at,
    remove_assigned,
    remove_records,
    set_source_score,
    source_score,
)
from ..errors import SlpnError
from ..heads.probe import Probe, ProbeInput
from ..scoring.candidates import Proposal
from ..scoring.memory import Memory
from ..scoring.novelty import Novelty
from ..scoring.source import ProbeMethod, SourceEntities
from ..text.spans import Spans
from ..text.words import Cutting, Words
from .annotations import Annotations
from .base import ScoringPipe
from .encoder import BLOCK_WORDS, EncoderShim, own_encoder
from .ner import DEFAULT_ENCODER
from .shim import ModuleShim
from .storage import FrozenPipe

DEFAULT_LAYERS = 4


class ProbeShim(ModuleShim):
    """Besides the probe's `sizes`, `cfg` holds the `source_labels` that it knows, the `rename`
    table, and whether the spans come `with_rows` and not from a component."""

    def build(self) -> Probe:
        return Probe(**self.cfg["sizes"])


class SlpnScorer(ScoringPipe, FrozenPipe):
    """Scores the entities that earlier components set. With `correct`, it also mends them."""

    @property
    def encoder(self) -> EncoderShim:
        encoder = own_encoder(self.model.get_ref("tok2vec"))
        assert encoder is not None
        return encoder

    @property
    def probe(self) -> Any:
        return self.model.shims[0]

    def words(self, docs: Sequence[Doc]) -> Words:
        return Words(docs, cutting=Cutting(**self.encoder.cfg["cutting"]))

    def renamed(self, entity: Span) -> str:
        return self.probe.cfg["rename"].get(entity.label_, entity.label_)

    def source_entities(self, words: Words) -> SourceEntities:
        located = [(e, words.locate(i, e)) for i, doc in enumerate(words.docs) for e in doc.ents]
        kept = [(entity, edges) for entity, edges in located if edges[0] < edges[1]]
        spans = Spans(*np.array([edges for _, edges in kept], dtype=np.intp).reshape(-1, 2).T)
        return SourceEntities(
            spans,
            [self.renamed(entity) for entity, _ in kept],
            np.array([source_score(entity, self.name) for entity, _ in kept], dtype=float),
            words.places(spans)[1] if self.correct else [(e.start, e.end) for e, _ in kept],
        )

    @torch.inference_mode()
    def propose(self, docs: Sequence[Doc], memory: Memory | None, *, int8: bool) -> Proposal | None:
        if memory is None:
            raise SlpnError("slpn_scorer has not been fitted. Make it with `slpn adopt`.")
        words = self.words(docs)
        if not len(words):
            return None
        source = self.source_entities(words)
        hints = torch.from_numpy(source.hints(words, self.probe.cfg["source_labels"]))
        breaks = torch.from_numpy(words.flags([segment.start for segment in words.segments]))
        scores, novelty = [], []
        for segments in words.blocks(BLOCK_WORDS):
            block = slice(segments[0].start, segments[-1].end)
            vectors = self.encoder.encode(words, segments, int8=int8)
            inputs = (
                part.to(self.probe.device) for part in (vectors.last, hints[block], breaks[block])
            )
            scores.append(self.probe.module(ProbeInput(*inputs)).mean(dim=0).double().cpu().numpy())
            novelty.append(memory.novelty(vectors.last, words.keys[block]))
        return source.proposal(words, self.labels, np.concatenate(scores), Novelty.join(novelty))

    def set_entities(self, doc: Doc, scored: list[Span]) -> None:
        given = {(e.start, e.end, self.renamed(e)): e for e in doc.ents}
        for entity in given.values():  # Our confidence is about to replace the source's.
            score = source_score(entity, self.name)
            if score is not None and all(r["role"] != SOURCE for r in records_at(entity)):
                set_source_score(entity, SOURCE, score)
        remove_records(doc, role=TEXT)
        final = [(span.start, span.end, span.label_) for span in scored]
        taken = {token for start, end, _ in final for token in range(start, end)}
        for start, end, label in given:
            dropped = self.correct and label in self.labels
            if not dropped and taken.isdisjoint(range(start, end)):
                final.append((start, end, label))
        if set(final) != {(e.start, e.end, e.label_) for e in given.values()}:
            doc.set_ents(
                [_entity(doc, place, given.get(place)) for place in final], default="outside"
            )

    def set_annotations(self, docs: Iterable[Doc], annotations: Sequence[Annotations]) -> None:
        for doc, annotation in zip(docs, annotations, strict=True):
            super().set_annotations([doc], [annotation])
            scored = {span[:2] for span in annotation.spans if span.record["role"] == ENTITY}
            for entity in doc.ents:
                if (entity.start, entity.end) not in scored:
                    record = {"component": self.name, "role": ENTITY, "label": entity.label_}
                    remove_assigned(entity)
                    add_record(entity, record | {"needs_review": True})


def _entity(doc: Doc, place: tuple[int, int, str], given: Span | None) -> Span:
    """An entity that stays keeps its ids."""
    ids: dict[str, Any] = {} if given is None else {"kb_id": given.kb_id, "span_id": given.id}
    return Span(doc, *place, **ids)


@registry.architectures("slpn.Probe.v1")
def build_probe(tok2vec: Model) -> Model:
    if own_encoder(tok2vec) is None:
        raise SlpnError("The probe's tok2vec must be slpn.Encoder.v1.")
    return Model(
        "slpn_probe",
        _forward,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        attrs={"method": ProbeMethod()},
        shims=[ProbeShim()],
    )


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[Any, Callable]:
    """The frozen vectors. The probe needs the source's entities too: see `SlpnScorer.propose`."""
    return model.get_ref("tok2vec").predict(docs), lambda _: []


@Language.factory(
    "slpn_scorer",
    assigns=["doc.ents", "doc.spans"],
    default_config={
        "target_precision": 0.9,
        "target_recall": None,
        "correct": False,
        "spans_prefix": "slpn",
        "model": {
            "@architectures": "slpn.Probe.v1",
            "tok2vec": {
                "@architectures": "slpn.Encoder.v1",
                "name": DEFAULT_ENCODER,
                "layers": DEFAULT_LAYERS,
            },
        },
    },
)
def make_slpn_scorer(
    nlp: Language,
    name: str,
    model: Model,
    target_precision: float,
    target_recall: float | None,
    correct: bool,
    spans_prefix: str,
) -> Any:
    return SlpnScorer(
        nlp.vocab,
        model,
        name,
        target_precision=target_precision,
        target_recall=target_recall,
        spans_prefix=spans_prefix,
        correct=correct,
    )
