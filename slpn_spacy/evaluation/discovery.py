"""Whether a model's unknown spans find the entities of labels that it never learned."""

from collections.abc import Collection, Sequence
from typing import Any

from ..data.records import Record
from .overlap import overlapping
from .ranking import harmonic_mean, share


def discovery_metrics(
    gold: Sequence[Record], predicted: Sequence[Record], unknown: Collection[str]
) -> dict[str, Any] | None:
    """None for a model that flags nothing."""
    if not any(record.unknown for record in predicted):
        return None
    flagged = hits = exact = hidden = found = words = flagged_words = 0
    for truth, guess in zip(gold, predicted, strict=True):
        spans = guess.unknown or ()
        targets = [entity for entity in truth.entities if entity.label in unknown]
        overlaps = list(overlapping(spans, targets))
        flagged += len(spans)
        hits += sum(map(bool, overlaps))
        exact += len({span.range for span in spans} & {target.range for target in targets})
        hidden += len(targets)
        found += len({index for near in overlaps for index in near})
        words += len(truth.text.split())
        flagged_words += sum(len(truth.text[span.start : span.end].split()) for span in spans)
    precision, recall = share(hits, flagged), share(found, hidden)
    return {
        "spans": flagged,
        "precision": precision if hidden else None,
        "recall": recall,
        "f1": harmonic_mean(precision, recall) if hidden else None,
        "exact_f1": share(2 * exact, flagged + hidden) if hidden else None,
        "words_flagged": share(flagged_words, words),
    }
