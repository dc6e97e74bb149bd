"""What a reader of the metrics wants to know first, in words."""

from collections.abc import Iterator
from typing import NamedTuple

from .tables import Metrics, dig, percent


class Answer(NamedTuple):
    question: str
    headline: str
    detail: str
    label: str | None = None
    """The label whose errors bear it out."""


def answers(model: Metrics, metrics: Metrics) -> list[Answer]:
    found = (_quality(model), _worst_label(model, metrics), _acceptance(model, metrics))
    return [answer for answer in found if answer]


def remarks(metrics: Metrics) -> Iterator[str]:
    """On all of the models."""
    if metrics["unknown_labels"]:
        yield (
            f"Never learned: {', '.join(metrics['unknown_labels'])}. Those entities count as "
            "errors everywhere but in the paper's F1 and the in-domain figures."
        )
    for difference in metrics["differences"]:
        low, high = difference["f1_intervals"]["strict"]
        names = [difference["first"], difference["second"]][:: 1 if low > 0 else -1]
        if low > 0 or high < 0:
            gap = 100 * abs(difference["f1"]["strict"])
            yield f"{names[0]} is ahead of {names[1]} by {gap:.1f} points of strict F1."
        else:
            yield f"This data does not show a difference in F1 between {names[1]} and {names[0]}."


def _quality(model: Metrics) -> Answer:
    strict = model["schemes"]["strict"]
    return Answer("How good is it?", f"F1 {percent(strict['f1'])}", _finds(strict))


def _finds(strict: Metrics) -> str:
    return (
        f"It finds {strict['recall']:.0%} of the {strict['possible']:,} entities exactly, and "
        f"{strict['precision']:.0%} of its {strict['actual']:,} predictions are right."
    )


def _worst_label(model: Metrics, metrics: Metrics) -> Answer | None:
    """Of those that the model learned and the gold data has."""
    learned = {
        label: schemes["strict"]
        for label, schemes in model["labels"].items()
        if schemes["strict"]["possible"] and label not in metrics["unknown_labels"]
    }
    if not learned:
        return None
    label = min(learned, key=lambda label: (learned[label]["f1"], -learned[label]["possible"]))
    headline = f"{label}, F1 {percent(learned[label]['f1'])}"
    return Answer("Which label is worst?", headline, _finds(learned[label]), label)


def _acceptance(model: Metrics, metrics: Metrics) -> Answer:
    question, target = "What can be accepted?", metrics["target_precision"]
    overall, threshold = (dig(model, "confidence", key) for key in ("all", "threshold"))
    if overall is None:
        return Answer(question, "Nothing", "It gives no confidence.")
    if not overall["accepted_share"]:
        detail = (
            f"It promises {100 * target:g}% precision at no threshold."
            if threshold is None
            else f"No entity here reaches its threshold of {threshold:.4g}."
        )
        if overall["best_threshold"] is not None:
            detail += (
                f" With hindsight, a confidence of {overall['best_threshold']:.4g} would reach the "
                f"target on this data, for {overall['best_coverage']:.0%} of its entities."
            )
        return Answer(question, "Nothing", detail)
    precision = overall["accepted_precision"]
    detail = (
        f"That accepts {overall['accepted_share']:.0%} of its entities, and {precision:.1%} of "
        f"those are right, which {'meets' if precision >= target else 'misses'} the target of "
        f"{100 * target:g}%."
    )
    known = dig(model, "confidence", "in_domain", "accepted_precision")
    if metrics["unknown_labels"] and known is not None:
        detail += f" In texts with only known labels, {known:.1%} are."
    return Answer(question, f"Confidence ≥ {threshold:.4g}", detail)
