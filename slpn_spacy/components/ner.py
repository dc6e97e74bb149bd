"""The `slpn_ner` component."""

import math
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import srsly
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..data.extensions import (
    ENTITY,
    TEXT,
    UNKNOWN,
    add_record,
    register_extensions,
    remove_records,
)
from ..data.records import UNKNOWN_LABEL
from ..errors import SlpnError
from ..scoring.calibration import Calibration
from ..scoring.precision import check_target
from ..scoring.tags import TagSet
from ..text.words import Words
from . import architectures, storage  # noqa: F401
from .annotations import Annotations, SpanScorer
from .gold import gold_tags
from .model import head_shim, learn
from .tagging import kept_entities, tag_docs

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_WORDS_PER_BATCH = 20_000


class SlpnNer(TrainablePipe):
    """Sets `doc.ents` and their scores. Entities that are already there stay."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "slpn_ner",
        *,
        target_precision: float = 0.9,
        spans_prefix: str = "slpn",
    ) -> None:
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, Any] = {"labels": []}
        self.scorer = get_ner_prf
        self.spans_prefix = spans_prefix
        self.target_precision = check_target(target_precision)
        self.calibration: Calibration | None = None
        self._thresholds: tuple[Calibration | None, float, float] = (
            None,
            target_precision,
            math.inf,
        )
        vocab.strings.add(UNKNOWN_LABEL)
        register_extensions(force=True)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    @property
    def threshold(self) -> float:
        """The lowest confidence that needs no review. Infinite if nothing can be accepted."""
        calibration, target, _ = self._thresholds
        if calibration is not self.calibration or target != self.target_precision:
            target = check_target(self.target_precision)
            value = self.calibration.curve.threshold(target) if self.calibration else math.inf
            self._thresholds = (self.calibration, target, value)
        return self._thresholds[2]

    def add_label(self, label: str) -> int:
        if label in self.labels:
            return 0
        if head_shim(self.model).cfg:
            raise SlpnError(f"Cannot add {label!r} to an initialized slpn_ner. Train a new one.")
        if not isinstance(label, str) or label in ("", "O"):
            raise SlpnError(f"{label!r} cannot be a label. Use a name other than O.")
        self.cfg["labels"].append(label)
        self.vocab.strings.add(label)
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
        loss = learn(self.model, docs, lambda words: gold_tags(batch, words, self.labels))
        losses[self.name] = losses.get(self.name, 0.0) + loss
        self.calibration = None
        if sgd:
            self.finish_update(sgd)
        return losses

    def predict(self, docs: Iterable[Doc]) -> list[Annotations]:
        calibration = self.calibration
        scorer = SpanScorer(
            self.name, self.labels, self.model.attrs["method"], calibration, self.threshold
        )
        annotations = []
        for batch in batch_by_words(docs):
            memory, int8 = (calibration.memory, calibration.int8) if calibration else (None, False)
            words, tags = tag_docs(self.model, batch, self.name, memory, int8=int8)
            queries = [doc.spans.get(f"{self.spans_prefix}_query", ()) for doc in batch]
            annotations += scorer(words, tags, queries)
        return annotations

    def set_annotations(self, docs: Iterable[Doc], annotations: Sequence[Annotations]) -> None:
        for doc, annotation in zip(docs, annotations, strict=True):
            annotated = doc.has_annotation("ENT_IOB")
            groups = {ENTITY: kept_entities(doc, self.name) if annotated else [], UNKNOWN: []}
            remove_records(doc, self.name)
            for start, end, record in annotation.spans:
                span = Span(doc, start, end, record["label"])
                add_record(doc, span.start_char, span.end_char, record)
                groups.get(record["role"], []).append(span)
            doc.set_ents(groups[ENTITY], default="outside")
            doc.spans[f"{self.spans_prefix}_unknown"] = groups[UNKNOWN]
            if annotation.uncertainty is not None:
                record = {
                    "component": self.name,
                    "role": TEXT,
                    "uncertainty": annotation.uncertainty,
                }
                add_record(doc, 0, doc[:].end_char, record)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._files())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "SlpnNer":
        return self._load(srsly.msgpack_loads(bytes_data).__getitem__, self.name)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        for name, data in self._files().items():
            (Path(path) / name).write_bytes(data)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "SlpnNer":
        return self._load(lambda name: (Path(path) / name).read_bytes(), str(path))

    def _files(self) -> dict[str, bytes]:
        calibration = b"" if self.calibration is None else self.calibration.to_bytes()
        return storage.pack(self.labels, {"model": self.model.to_bytes(), "fitted": calibration})

    def _load(self, read: Callable[[str], bytes], source: str) -> "SlpnNer":
        self.cfg["labels"], parts = storage.unpack(read, source)
        for label in self.labels:
            self.vocab.strings.add(label)
        self.model.from_bytes(parts["model"])
        self.calibration = Calibration.from_bytes(parts["fitted"]) if parts["fitted"] else None
        return self


def batch_by_words(docs: Iterable[Doc]) -> Iterable[list[Doc]]:
    batch: list[Doc] = []
    size = 0
    for doc in docs:
        if batch and size + len(doc) > _WORDS_PER_BATCH:
            yield batch
            batch, size = [], 0
        batch.append(doc)
        size += len(doc)
    if batch:
        yield batch


@Language.factory(
    "slpn_ner",
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"],
    default_config={
        "target_precision": 0.9,
        "spans_prefix": "slpn",
        "model": {
            "@architectures": "slpn.Plus.v1",
            "tok2vec": {"@architectures": "slpn.Encoder.v1", "name": DEFAULT_ENCODER},
        },
    },
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_slpn_ner(
    nlp: Language, name: str, model: Model, target_precision: float, spans_prefix: str
) -> Any:
    return SlpnNer(
        nlp.vocab, model, name, target_precision=target_precision, spans_prefix=spans_prefix
    )
