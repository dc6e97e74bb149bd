"""Unknown spans grouped by meaning, so that a missing label stands out."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..data.moving import near
from ..data.records import Entity, Record
from ..scoring.novelty import unpack_signature
from .passages import Passage

_PHRASES_HELD = 20_000
_GROUPS = 14
_PHRASES_PER_GROUP = 4


@dataclass
class Phrase:
    text: str
    example: Passage
    signatures: Floats
    count: int = 1


def phrase_text(record: Record, span: Entity) -> str:
    return " ".join(record.text[span.start : span.end].casefold().split())


class UnknownPhrases:
    """Counts the phrases of unknown spans. When there are too many, it forgets the rarer half."""

    def __init__(self) -> None:
        self._phrases: dict[str, Phrase] = {}

    def add(self, passage: Passage) -> None:
        start, end = passage.cut[:2]
        for span in near(passage.source.unknown or (), start, end):
            shown = Entity(max(span.start, start), min(span.end, end), span.label)
            if shown.start >= shown.end or not span.scores.get("signature"):
                continue
            text = phrase_text(passage.source, shown)
            signature = unpack_signature(span.scores["signature"])
            if text not in self._phrases:
                self._phrases[text] = Phrase(text, passage.detached(), signature)
            else:
                self._phrases[text].count += 1
                self._phrases[text].signatures += signature
        if len(self._phrases) > _PHRASES_HELD:
            self._phrases = {phrase.text: phrase for phrase in self._ranked()[: _PHRASES_HELD // 2]}

    def groups(self) -> list[list[Phrase]]:
        """The largest group first, and in each the commonest phrase."""
        phrases = self._ranked()
        if len(phrases) <= _PHRASES_PER_GROUP:
            return [phrases] if phrases else []
        from sklearn.cluster import KMeans
        from sklearn.preprocessing import normalize

        vectors = normalize([phrase.signatures for phrase in phrases])
        distinct = len(np.unique(vectors, axis=0))
        model = KMeans(min(_GROUPS, -(-distinct // _PHRASES_PER_GROUP)), n_init=10, random_state=0)
        labels = model.fit_predict(vectors, sample_weight=np.sqrt([p.count for p in phrases]))
        members = defaultdict(list)
        for phrase, label in zip(phrases, labels, strict=True):
            members[label].append(phrase)
        return sorted(members.values(), key=lambda group: -sum(phrase.count for phrase in group))

    def _ranked(self) -> list[Phrase]:
        return sorted(self._phrases.values(), key=lambda phrase: -phrase.count)
