"""The evaluation report: one HTML page that needs nothing else."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from ..data.records import Record
from ..evaluation.comparison import Comparison, Judged
from ..evaluation.verdicts import CORRECT, MISSED, Verdict
from .excerpts import excerpt
from .marks import marked
from .pages import fill
from .plots import comparison_plots, histograms
from .tables import Metrics, Table, comparison_tables, dig, label_counts_table, model_tables

_MISTAKES_PER_FILTER = 5
_MOST_MISTAKES = 400
_NOTHING = "(nothing)"


def report(comparison: Comparison) -> str:
    metrics = comparison.metrics
    models = [
        {
            "name": model.name,
            "tables": [*model_tables(entry), _confusions(model)],
            "counts": label_counts_table(entry),
            "plots": list(histograms(model)),
            "mistakes": _mistakes(model, comparison.gold),
        }
        for model, entry in zip(comparison.models, metrics["models"], strict=True)
    ]
    return fill(
        "report.html",
        documents=metrics["documents"],
        summary=list(_summary(metrics)),
        tables=list(comparison_tables(metrics)),
        plots=list(comparison_plots(comparison.models, metrics["target_precision"])),
        models=models,
    )


def _summary(metrics: Metrics) -> Iterator[str]:
    for model in metrics["models"]:
        strict = model["schemes"]["strict"]
        yield (
            f"{model['name']} finds {strict['recall']:.0%} of the {strict['possible']:,} entities "
            f"exactly, and {strict['precision']:.0%} of what it predicts is right "
            f"(F1 {100 * strict['f1']:.1f}). {_acceptance(model, metrics)}"
        )
    if metrics["unknown_labels"]:
        yield (
            f"The labels {', '.join(metrics['unknown_labels'])} were never learned. Their entities "
            "count as errors everywhere but in the paper's F1 and the in-domain figures."
        )
    for difference in metrics["differences"]:
        low, high = difference["f1_intervals"]["strict"]
        names = [difference["first"], difference["second"]][:: 1 if low > 0 else -1]
        if low > 0 or high < 0:
            gap = 100 * abs(difference["f1"]["strict"])
            yield f"{names[0]} is ahead of {names[1]} by {gap:.1f} points of strict F1."
        else:
            yield f"This data does not show a difference in F1 between {names[1]} and {names[0]}."


def _acceptance(model: Metrics, metrics: Metrics) -> str:
    overall, target = dig(model, "confidence", "all"), f"{metrics['target_precision'] * 100:g}%"
    if overall is None:
        return "It gives no confidence, so nothing says which entities can be accepted."
    if not overall["accepted_share"]:
        return (
            f"It has no threshold that accepts entities at {target} precision. With hindsight, "
            f"the best one for this data would accept {overall['best_coverage']:.0%} of them."
        )
    sentence = (
        f"At a target precision of {target}, {overall['accepted_share']:.0%} of its entities are "
        f"accepted without review, and {overall['accepted_precision']:.1%} of those are right"
    )
    known = dig(model, "confidence", "in_domain", "accepted_precision")
    if metrics["unknown_labels"] and known is not None:
        return f"{sentence} ({known:.1%} in documents with only known labels)."
    return f"{sentence}."


def _confusions(model: Judged) -> Table:
    counts = Counter((v.gold_label or _NOTHING, v.entity.label) for v in model.verdicts.predictions)
    counts.update((verdict.entity.label, _NOTHING) for verdict in model.verdicts.missed)
    gold, predicted = (
        sorted({pair[side] for pair in counts}, key=lambda label: (label == _NOTHING, label))
        for side in (0, 1)
    )
    return Table(
        "Label confusions",
        "Rows are gold labels, and columns the labels of the predictions that overlap them.",
        ["", *predicted],
        [
            [row, *(f"{counts[row, c]:,}" if counts[row, c] else "" for c in predicted)]
            for row in gold
        ],
    )


def _mistakes(model: Judged, gold: Sequence[Record]) -> list[dict[str, Any]]:
    """The most confident few of each label and kind, so that no filter comes up empty."""
    wrong = [verdict for verdict in model.verdicts.predictions if verdict.kind != CORRECT]
    wrong.sort(key=lambda verdict: -(verdict.entity.scores.get("confidence") or 0))
    seen: dict[tuple[str, str], int] = defaultdict(int)
    chosen: list[Verdict] = []
    for verdict in wrong + model.verdicts.missed:
        seen[verdict.entity.label, verdict.kind] += 1
        if seen[verdict.entity.label, verdict.kind] <= _MISTAKES_PER_FILTER:
            chosen.append(verdict)
    return [
        {
            "document": document + 1,
            "text": gold[document].text[entity.start : entity.end],
            "label": entity.label,
            "kind": kind.replace("_", " "),
            "confidence": None if kind == MISSED else entity.scores.get("confidence"),
            "gold": marked(excerpt(gold[document], entity)),
            "predicted": marked(excerpt(model.records[document], entity)),
        }
        for document, entity, kind, *_ in chosen[:_MOST_MISTAKES]
    ]
