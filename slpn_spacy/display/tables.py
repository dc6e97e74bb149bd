"""The metrics as tables of text, for the terminal and the report alike."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

Metrics = Mapping[str, Any]
SCHEME_NAMES = {"strict": "strict", "exact": "exact", "partial": "partial", "ent_type": "type"}


class Count(str):
    """A cell that counts errors. `filters` picks them out of the report's examples."""

    filters: dict[str, str]

    def __new__(cls, count: int, **filters: str | None) -> "Count":
        cell = super().__new__(cls, f"{count:,}" if count else "")
        cell.filters = {name: value for name, value in filters.items() if value is not None}
        return cell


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
        for s, name in SCHEME_NAMES.items()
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
        "Right reading among 3 alternatives": ("alternatives", "right_in_first_3"),
        "Missed entities offered as likely": ("missed", "recall"),
        "Precision of the likely misses": ("missed", "precision"),
        "Entities that the cover holds whole": ("hiding", "cover", "held"),
        "Words that the cover hides": ("hiding", "cover", "words_hidden"),
        "Documents that the cover leaves no leak in": ("hiding", "cover", "documents_without_leak"),
        "Discovery F1": ("discovery", "f1"),
        "Discovery F1, exact boundaries": ("discovery", "exact_f1"),
        "Words flagged as unknown": ("discovery", "words_flagged"),
        "Errors in the first tenth of the queue": ("review", "top_10%", "uncertainty"),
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
            ["", *SCHEME_NAMES.values()],
            [
                [f"{d['first']} minus {d['second']}"]
                + [_with_interval(d["f1"][scheme], d, scheme) for scheme in SCHEME_NAMES]
                for d in metrics["differences"]
            ],
        )


def _with_interval(value: float, entry: Metrics, scheme: str) -> str:
    low, high = entry["f1_intervals"][scheme]
    return f"{percent(value)} ({percent(low)} to {percent(high)})"
