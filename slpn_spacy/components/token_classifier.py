"""The `slpn_token_classifier` component: a Hugging Face model that sets `doc.ents`."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab
from thinc.api import Model, Shim
from torch import nn

from ..data.doc_scores import remove_records, set_source_score
from ..data.records import ReadOptions
from ..data.tagged import TagParser
from ..errors import SlpnError
from ..text.spans import Spans
from ..text.words import Cutting, Words
from .encoder import BLOCK_WORDS, EncoderShim
from .shim import ModuleShim
from .storage import FrozenPipe
from .streaming import batch_by_words

_WINDOW = 256
Found = list[tuple[int, int, str, float]]
"""A Doc's entities: their tokens, label and score."""


class _ClassifierShim(ModuleShim):
    """`cfg` holds the model's `config`, each tag's `roles` and `labels`, and the `int8` choice."""

    def build(self) -> nn.Module:
        from ..encoders.classifier import build_classifier

        return build_classifier(self.cfg["config"])


class TokenClassifier(FrozenPipe):
    """Reads a sentence at a time, and tags each word by its first piece."""

    def __init__(self, vocab: Vocab, name: str, checkpoint: str) -> None:
        self.encoder, self.classifier = (
            EncoderShim(checkpoint, None, _WINDOW, "auto"),
            _ClassifierShim(),
        )
        shims: list[Shim] = [self.encoder, self.classifier]
        super().__init__(vocab, Model("slpn_token_classifier", _forward, shims=shims), name)

    def fetch(self) -> None:
        from ..encoders.classifier import fetch_classifier

        tags, weights = fetch_classifier(self.encoder.name)
        if all(re.fullmatch(r"LABEL_\d+", tag) for tag in tags):
            raise SlpnError(
                f"{self.encoder.name} does not name its tags. Put names such as O and B-PER under "
                "id2label in its config.json."
            )
        parser = TagParser(tags, ReadOptions(), trusted=True)
        roles, labels = zip(*(parser.parse(tag, self.encoder.name) for tag in tags), strict=True)
        self.encoder.fetch()
        self.set_labels(sorted(set(filter(None, labels))))
        settings = {"config": self.encoder.cfg["config"], "roles": roles, "labels": labels}
        self.classifier.reset(settings | {"int8": False}, weights)

    def predict(self, docs: Iterable[Doc], *, int8: bool | None = None) -> list[Found]:
        if not self.classifier.cfg:
            raise SlpnError("slpn_token_classifier has no weights. Make it with `slpn adopt`.")
        int8 = self.classifier.cfg["int8"] if int8 is None else int8
        return [found for batch in batch_by_words(docs) for found in self._find(batch, int8=int8)]

    @torch.inference_mode()
    def _find(self, docs: Sequence[Doc], *, int8: bool) -> list[Found]:
        words = Words(docs, cutting=Cutting(**self.encoder.cfg["cutting"]))
        found: list[Found] = [[] for _ in docs]
        if not len(words):
            return found
        blocks = words.blocks(BLOCK_WORDS)
        vectors = (self.encoder.encode(words, b, int8=int8, first_piece=True).last for b in blocks)
        best = torch.cat([self.classifier.module(block) for block in vectors]).softmax(1).max(1)
        tags = best.indices.cpu().numpy()
        roles, labels = (np.array(self.classifier.cfg[name])[tags] for name in ("roles", "labels"))
        opens = words.flags([segment.sentence_start for segment in words.segments] + words.walls)
        opens |= (roles == "B") | (roles == "S")
        opens[1:] |= (labels[1:] != labels[:-1]) | (roles[:-1] == "E") | (roles[:-1] == "S")
        spans = Spans.from_runs(labels != "", opens)
        scores = spans.mean(best.values.double().cpu().numpy()).tolist()
        rows = zip(*words.places(spans), labels[spans.starts].tolist(), scores, strict=True)
        for owner, place, label, score in rows:
            found[owner].append((*place, label, score))
        return found

    def set_annotations(self, docs: Iterable[Doc], found: Sequence[Found]) -> None:
        """Entities that are already there stay."""
        for doc, entities in zip(docs, found, strict=True):
            remove_records(doc, component=self.name)
            kept = {(entity.start, entity.end, entity.label_): entity for entity in doc.ents}
            taken = {token for start, end, _ in kept for token in range(start, end)}
            for start, end, label, score in entities:
                if (start, end, label) in kept or taken.isdisjoint(range(start, end)):
                    entity = kept.setdefault((start, end, label), Span(doc, start, end, label))
                    set_source_score(entity, self.name, score)
            doc.set_ents(list(kept.values()), default="outside")


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[Any, Callable]:
    raise SlpnError("This model only holds the weights. Call the component.")


@Language.factory(
    "slpn_token_classifier",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config={"checkpoint": ""},
)
def make_token_classifier(nlp: Language, name: str, checkpoint: str) -> Any:
    return TokenClassifier(nlp.vocab, name, checkpoint)
