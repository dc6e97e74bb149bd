"""One pass over what `slpn annotate` wrote."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..data.annotated import annotated_rows
from ..progress import track
from .groups import UnknownPhrases
from .passages import Passage, passages


class Collection:
    """Gives the passages, and takes note of the whole as they go by."""

    def __init__(self, path: Path, most_words: int) -> None:
        self._path, self._most_words = path, most_words
        self.texts = self.words = 0
        self.errors = 0.0
        self.labels: set[str] = set()
        self.unknown = UnknownPhrases()

    def __iter__(self) -> Iterator[Passage]:
        for row in track(annotated_rows(self._path), "Reading"):
            record = row.record()
            self.texts += 1
            for span in (*record.entities, *(record.missed or ())):
                self.labels.add(span.label)
                self.labels.update(
                    other["label"] for other in span.scores.get("alternatives") or ()
                )
            for passage in passages(record, row.metadata, self._most_words):
                self.words += passage.cut.words
                self.errors += passage.errors
                self.unknown.add(passage)
                yield passage

    def summary(self, queue: Sequence[Passage]) -> str:
        words, errors = sum(p.cut.words for p in queue), sum(p.errors for p in queue)
        return (
            f"{len(queue):,} passages from {self.texts:,} texts: {words:,} of the {self.words:,} "
            f"words, with about {errors:,.0f} of the {self.errors:,.0f} errors expected."
        )
