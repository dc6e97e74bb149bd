"""The `slpn_ner` component."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from thinc.api import Model, Optimizer, set_dropout_rate

from ..errors import SlpnError
from ..scoring.candidates import Proposal
from ..scoring.memory import Memory
from ..scoring.tags import TagSet
from ..text.words import Words
from . import architectures  # noqa: F401
from .base import ScoringPipe
from .encoder import EncoderShim
from .gold import gold_tags
from .model import head_shim, learn
from .tagging import kept_entities, tag_docs

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


class SlpnNer(ScoringPipe):
    """Sets `doc.ents` and their scores. Entities that are already there stay."""

    scorer = staticmethod(get_ner_prf)
    teacher: EncoderShim | None = None
    """While it is set, `update` also learns to give this encoder's vectors."""

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    def add_label(self, label: str) -> int:
        if label in self.labels:
            return 0
        if head_shim(self.model).cfg:
            raise SlpnError(f"Cannot add {label!r} to an initialized slpn_ner. Train a new one.")
        if not isinstance(label, str) or label in ("", "O"):
            raise SlpnError(f"{label!r} cannot be a label. Use a name other than O.")
        self.set_labels([*self.labels, label])
        return 1

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
    ) -> None:
        validate_get_examples(get_examples, "SlpnNer.initialize")
        examples = list(get_examples())
        self.calibration = None
        self.trained_on.add(example.reference.text for example in examples)
        head_shim(self.model).reset({}, {})
        for label in labels or sorted({e.label_ for eg in examples for e in eg.reference.ents}):
            self.add_label(label)
        if not self.labels:
            raise SlpnError("The training data has no entities, so slpn_ner has nothing to learn.")
        words = Words([example.predicted for example in examples])
        self.model.set_dim("nO", len(TagSet(len(self.labels))), force=True)
        self.model.initialize(X=[doc for doc in words.docs if len(doc)][:10])
        tags = gold_tags(examples, words, self.labels).tags
        shim = head_shim(self.model)
        keys, gold = (torch.from_numpy(a[tags >= 0]).to(shim.device) for a in (words.keys, tags))
        if len(gold):
            shim.module.count(keys, gold)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from a batch. What was fitted to the old weights is discarded."""
        batch = list(examples)
        validate_examples(batch, "SlpnNer.update")
        losses = {} if losses is None else losses
        set_dropout_rate(self.model, drop)
        docs = [example.predicted for example in batch]
        loss = learn(
            self.model, docs, lambda words: gold_tags(batch, words, self.labels), self.teacher
        )
        losses[self.name] = losses.get(self.name, 0.0) + loss
        self.calibration = None
        given = (example.reference for example in batch)
        self.trained_on.add(doc.text for doc in given if not doc.user_data.get("slpn_varied"))
        if sgd:
            self.finish_update(sgd)
        return losses

    def propose(self, docs: Sequence[Doc], memory: Memory | None, *, int8: bool) -> Proposal | None:
        words, tags = tag_docs(self.model, docs, self.name, memory, int8=int8)
        if tags is None:
            return None
        spans, labels = tags.entities
        return Proposal(words, tags, spans, labels, words.places(spans)[1], tags.lattice.barred)

    def set_entities(self, doc: Doc, scored: list[Span]) -> None:
        kept = kept_entities(doc, self.name) if doc.has_annotation("ENT_IOB") else []
        doc.set_ents(kept + scored, default="outside")


@Language.factory(
    "slpn_ner",
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"],
    default_config={
        "target_precision": 0.9,
        "target_recall": None,
        "correct": False,
        "spans_prefix": "slpn",
        "model": {
            "@architectures": "slpn.Plus.v1",
            "tok2vec": {"@architectures": "slpn.Encoder.v1", "name": DEFAULT_ENCODER},
        },
    },
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_slpn_ner(
    nlp: Language,
    name: str,
    model: Model,
    target_precision: float,
    target_recall: float | None,
    correct: bool,
    spans_prefix: str,
) -> Any:
    return SlpnNer(
        nlp.vocab,
        model,
        name,
        target_precision=target_precision,
        target_recall=target_recall,
        spans_prefix=spans_prefix,
        correct=correct,
    )
