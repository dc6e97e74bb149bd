"""The metrics as tables of text, for the terminal and the report alike."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..data.records import MEASURES

Metrics = Mapping[str, Any]
_COUNTS = ("correct", "incorrect", "partial", "missed", "spurious", "possible", "actual")
_RATES = ("precision", "recall", "f1")
_SCHEME_NAMES = {"strict": "strict", "exact": "exact", "partial": "partial", "ent_type": "type"}
_TASKS = {"ood": "OOD", "wrong_span": "Wrong span", "weighted": "Weighted"}


class Table(NamedTuple):
    title: str
    note: str
    header: list[str]
    rows: list[list[str]]


def percent(value: float | None) -> str:
    return "-" if value is None else f"{100 * value:.1f}"


def dig(metrics: Any, *path: str) -> Any:
    """The value at a path of keys, or None if any step is missing."""
    for key in path:
        metrics = None if metrics is None else metrics.get(key)
    return metrics


def comparison_tables(metrics: Metrics) -> Iterator[Table]:
    """The models side by side."""
    models = metrics["models"]
    rows = [
        [f"{name.capitalize()} F1", *(_with_interval(m["schemes"][s]["f1"], m, s) for m in models)]
        for s, name in _SCHEME_NAMES.items()
    ]
    target = f"{metrics['target_precision'] * 100:g}%"
    measures: dict[str, tuple[str, ...]] = {
        "F1 as the paper counts it": ("paper", "f1"),
        "OOD AUROC of vacuity": ("paper", "ood", "vacuity", "auroc"),
        "OOD AUPR of vacuity": ("paper", "ood", "vacuity", "aupr"),
        "Average precision by confidence": ("confidence", "average_precision"),
        "Error AUROC of confidence": ("confidence", "error", "auroc"),
        "Wrong-span AUROC, predicted only": ("confidence", "wrong_span", "auroc"),
    }
    subsets = (
        {"in_domain": ", in domain", "all": ", all"} if metrics["unknown_labels"] else {"all": ""}
    )
    for key, name in {
        "calibration_error": "Calibration error",
        "accepted_share": "Accepted without review",
        "accepted_precision": "Precision of the accepted",
        "best_coverage": f"Best coverage at {target}",
    }.items():
        measures |= {
            name + suffix: ("confidence", subset, key) for subset, suffix in subsets.items()
        }
    measures |= {
        "Discovery F1": ("discovery", "f1"),
        "Discovery F1, exact boundaries": ("discovery", "exact_f1"),
        "Words flagged as unknown": ("discovery", "words_flagged"),
        "Errors in the top 10% of documents": ("review", "top_10%", "uncertainty"),
    }
    for name, path in measures.items():
        if any(dig(model, *path) is not None for model in models):
            rows.append([name, *(percent(dig(model, *path)) for model in models)])
    note = "Percent, with 95% bootstrap intervals over documents."
    if metrics["unknown_labels"]:
        note += f" In domain: documents without {', '.join(metrics['unknown_labels'])}."
    yield Table("Overview", note, ["", *(model["name"] for model in models)], rows)
    if metrics["differences"]:
        yield Table(
            "Differences in F1",
            "Paired 95% intervals. One that spans zero does not show a difference.",
            ["", *_SCHEME_NAMES.values()],
            [
                [f"{d['first']} minus {d['second']}"]
                + [_with_interval(d["f1"][scheme], d, scheme) for scheme in _SCHEME_NAMES]
                for d in metrics["differences"]
            ],
        )


def model_tables(model: Metrics) -> Iterator[Table]:
    yield Table(
        "Matching schemes",
        "Possible counts gold entities, and actual counts predictions.",
        ["", *_COUNTS, "P", "R", "F1"],
        [[name, *_scheme_cells(model["schemes"][s])] for s, name in _SCHEME_NAMES.items()],
    )
    yield Table(
        "F1 by label",
        "Each label is matched on its own.",
        ["", "gold", "predicted", *_SCHEME_NAMES.values()],
        [
            [label, *(f"{schemes['strict'][count]:,}" for count in ("possible", "actual"))]
            + [percent(schemes[scheme]["f1"]) for scheme in _SCHEME_NAMES]
            for label, schemes in model["labels"].items()
        ],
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
    kinds = model["error_kinds"]
    yield Table(
        "Kinds of error",
        "How well each score tells the kind from correct entities (AUROC).",
        ["", *(kind.replace("_", " ") for kind in kinds)],
        [["count", *(f"{kind['count']:,}" for kind in kinds.values())]]
        + [
            [score, *(percent(kind["auroc"][score]) for kind in kinds.values())]
            for score in kinds["spurious"]["auroc"]
        ],
    )


def label_counts_table(model: Metrics) -> Table:
    return Table(
        "Counts by label",
        "",
        ["", *_COUNTS, "P", "R", "F1"],
        [
            [f"{label}, {name}", *_scheme_cells(schemes[scheme])]
            for label, schemes in model["labels"].items()
            for scheme, name in _SCHEME_NAMES.items()
        ],
    )


def _scheme_cells(scores: Metrics) -> list[str]:
    return [*(f"{scores[count]:,}" for count in _COUNTS), *(percent(scores[r]) for r in _RATES)]


def _with_interval(value: float, entry: Metrics, scheme: str) -> str:
    low, high = entry["f1_intervals"][scheme]
    return f"{percent(value)} ({percent(low)} to {percent(high)})"
