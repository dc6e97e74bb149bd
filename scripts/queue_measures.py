"""How many of a pipeline's errors lie in the first tenth of the words of a queue."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from spacy.language import Language

from slpn_spacy.components.predict import predict_records
from slpn_spacy.components.tagging import tag_docs
from slpn_spacy.data.records import Record
from slpn_spacy.evaluation.queue import errors_found, errors_within
from slpn_spacy.evaluation.verdicts import judge
from slpn_spacy.review.passages import passages
from slpn_spacy.review.selection import Budget, most_doubtful
from slpn_spacy.text.passages import Cut

READ = 0.1
_COMMON_LABELS = {"person": "PER", "location": "LOC", "group": "ORG", "corporation": "ORG"}
_COMMON_LABELS |= {"product": "MISC", "creative-work": "MISC"}


class Queue:
    """A pipeline's predictions and errors. WNUT17's gold labels become wikigold's."""

    def __init__(self, nlp: Language, gold: Sequence[Record]) -> None:
        self._nlp = nlp
        self._predicted = predict_records(nlp, gold)
        self.errors = judge(list(map(_renamed, gold)), self._predicted, ()).errors
        self.expected = sum(record.uncertainty or 0 for record in self._predicted)

    def found(self, most_words: int) -> dict[str, float]:
        """By `slpn review`, and by an order that knows the errors. 1 is what chance finds."""
        each = [list(passages(record, {}, most_words)) for record in self._predicted]
        flat = [passage for row in each for passage in row]
        held, words = self._counts([[passage.cut for passage in row] for row in each])
        chosen = set(map(id, most_doubtful(flat, Budget(words=READ * words.sum()))))
        found = sum(
            count for passage, count in zip(flat, held, strict=True) if id(passage) in chosen
        )
        best = errors_found(held, words, held / words, READ)
        return {"queue": self._lift(found), "best": self._lift(best)}

    def least_confident(self, most_words: int) -> dict[str, float]:
        """By the probability of a passage's likeliest tags: as it is, and for each word."""
        cuts = [[p.cut for p in passages(record, {}, most_words)] for record in self._predicted]
        pipe = self._nlp.get_pipe("slpn_ner")
        doubts = []
        for record, row in zip(self._predicted, cuts, strict=True):
            doc = self._nlp.make_doc(record.text)
            words, tags = tag_docs(pipe.model, [doc], pipe.name, None, int8=True)  # type: ignore[attr-defined]
            starts = np.array([doc[index].idx for index in words.tokens])
            doubt = -np.log(tags.top_probability) if tags else np.empty(0)
            doubts += [doubt[(cut.start <= starts) & (starts < cut.end)].sum() for cut in row]
        held, lengths = self._counts(cuts)
        orders = {"plain": np.array(doubts), "per_word": np.array(doubts) / lengths}
        return {
            name: self._lift(errors_found(held, lengths, order, READ))
            for name, order in orders.items()
        }

    def _counts(self, cuts: Sequence[Sequence[Cut]]) -> tuple[np.ndarray, np.ndarray]:
        words = np.array([cut.words for row in cuts for cut in row])
        return np.concatenate(errors_within(self.errors, cuts)), words

    def _lift(self, found: float) -> float:
        return float(found / (READ * len(self.errors)))


def _renamed(record: Record) -> Record:
    entities = [e._replace(label=_COMMON_LABELS.get(e.label, e.label)) for e in record.entities]
    return replace(record, entities=entities)
