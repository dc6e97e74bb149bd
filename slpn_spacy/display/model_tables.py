"""The tables of one model's metrics."""

from collections.abc import Iterator

from ..data.records import MEASURES
from ..evaluation.verdicts import MISSED
from .tables import SCHEME_NAMES, Count, Metrics, Table, percent

_COUNTS = ("correct", "incorrect", "partial", "missed", "spurious", "possible", "actual")
_RATES = ("precision", "recall", "f1")
_TASKS = {"ood": "OOD", "wrong_span": "Wrong span", "weighted": "Weighted"}


def labels_table(model: Metrics) -> Table:
    return Table(
        "F1 by label",
        "Each label is matched on its own.",
        ["", "gold", "predicted", *SCHEME_NAMES.values()],
        [
            [label, *(f"{schemes['strict'][count]:,}" for count in ("possible", "actual"))]
            + [percent(schemes[scheme]["f1"]) for scheme in SCHEME_NAMES]
            for label, schemes in model["labels"].items()
        ],
    )


def measure_tables(model: Metrics) -> Iterator[Table]:
    yield Table(
        "Matching schemes",
        "As nervaluate counts them: it pairs a true entity with one prediction at most. Possible "
        "counts gold entities, and actual counts predictions.",
        ["", *_COUNTS, "P", "R", "F1"],
        [[name, *_scheme_cells(model["schemes"][s])] for s, name in SCHEME_NAMES.items()],
    )
    paper = model["paper"]
    if paper["ood"]:
        sizes = ", ".join(
            f"{n:,} {name.replace('_', ' ')}" for name, n in paper["partitions"].items()
        )
        reasons = {
            f" No {name} figures, as {result['reason']}."
            for task, name in list(_TASKS.items())[:2]
            for result in paper[task].values()
            if "reason" in result
        }
        yield Table(
            "The paper's three partitions",
            f"AUROC / AUPR. Spans: {sizes}.{''.join(sorted(reasons))}",
            ["", *_TASKS.values()],
            [
                [measure]
                + [
                    " / ".join(percent(paper[t][measure][k]) for k in ("auroc", "aupr"))
                    for t in _TASKS
                ]
                for measure in MEASURES
                if measure in paper["ood"]
            ],
        )
    kinds = {name: kind for name, kind in model["error_kinds"].items() if name != MISSED}
    if scores := kinds["spurious"]["auroc"]:
        yield Table(
            "Scores against kinds of error",
            "How well each score tells the kind from correct entities (AUROC).",
            ["", *map(kind_name, kinds)],
            [
                [score, *(percent(kind["auroc"][score]) for kind in kinds.values())]
                for score in scores
            ],
        )


def kind_name(kind: str) -> str:
    return kind.replace("_", " ")


def errors_table(model: Metrics) -> Table:
    """A row for each label and a column for each kind of error, with totals."""
    kinds = model["error_kinds"]
    rows = []
    for label in [*sorted({label for kind in kinds.values() for label in kind["labels"]}), None]:
        counts = [
            k["count"] if label is None else k["labels"].get(label, 0) for k in kinds.values()
        ]
        cells = [
            Count(count, label=label, kind=kind)
            for kind, count in zip([*kinds, None], [*counts, sum(counts)], strict=True)
        ]
        rows.append([label or "All labels", *cells])
    return Table(
        "Errors",
        "A wrong prediction counts once, under the label that it was given. Unknown: it lies on an "
        "entity of a label that was never learned. Spurious: it lies on none. Missed: a true "
        "entity that no prediction touches.",
        ["", *map(kind_name, kinds), "total"],
        rows,
    )


def label_counts_table(model: Metrics) -> Table:
    return Table(
        "Counts by label",
        "",
        ["", *_COUNTS, "P", "R", "F1"],
        [
            [f"{label}, {name}", *_scheme_cells(schemes[scheme])]
            for label, schemes in model["labels"].items()
            for scheme, name in SCHEME_NAMES.items()
        ],
    )


def _scheme_cells(scores: Metrics) -> list[str]:
    return [*(f"{scores[count]:,}" for count in _COUNTS), *(percent(scores[r]) for r in _RATES)]
