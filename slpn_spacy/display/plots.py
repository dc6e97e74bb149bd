"""The report's plots, as SVG images that live inside the page."""

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve, roc_curve

from ..evaluation.comparison import Judged
from ..evaluation.confidence import precision_by_coverage, reliability
from ..evaluation.paper import PARTITIONS
from ..evaluation.verdicts import score_column

_POINTS = 300
_DASHES = ("-", "--", "-.", ":")

Line = tuple[str, np.ndarray, np.ndarray]


class Plot(NamedTuple):
    caption: str
    source: str


def comparison_plots(models: Sequence[Judged], target: float) -> Iterator[Plot]:
    """One line per model that has a confidence."""
    lines: dict[str, list[Line]] = {"reliability": [], "coverage": [], "roc": [], "pr": []}
    for model in models:
        if "confidence" not in model.verdicts.scores:
            continue
        scored = ~np.isnan(model.verdicts.scores["confidence"])
        confidence, correct = (
            model.verdicts.scores["confidence"][scored],
            model.verdicts.correct[scored],
        )
        claimed, observed, _ = reliability(confidence, correct)
        lines["reliability"].append((model.name, claimed, observed))
        lines["coverage"].append((model.name, *precision_by_coverage(confidence, correct)))
        if correct.any() and not correct.all():
            false_alarms, hits, _ = roc_curve(~correct, -confidence)
            lines["roc"].append((model.name, false_alarms, hits))
            precision, recall, _ = precision_recall_curve(~correct, -confidence)
            lines["pr"].append((model.name, recall, precision))
    plots = {
        "reliability": (
            "Reliability: on the diagonal, confidence is right",
            "Confidence",
            "Precision",
        ),
        "coverage": ("Precision against coverage, with the target", "Share accepted", "Precision"),
        "roc": ("ROC of finding errors by confidence", "Correct ones flagged", "Errors flagged"),
        "pr": ("Precision and recall of finding errors", "Errors flagged", "Flags that are errors"),
    }
    guides = {"reliability": [0.0, 1.0], "coverage": [target, target], "roc": [0.0, 1.0]}
    for key, (caption, x_name, y_name) in plots.items():
        if not lines[key]:
            continue
        axes = _axes(x_name, y_name)
        if key in guides:
            axes.plot([0, 1], guides[key], color="#999", linewidth=0.8)
        for index, (name, x, y) in enumerate(lines[key]):
            kept = np.unique(np.linspace(0, len(x) - 1, _POINTS).astype(int))
            marker = "o" if key == "reliability" or len(x) == 1 else ""
            axes.plot(
                x[kept], y[kept], marker + _DASHES[index % 4], markersize=3, label=_short(name)
            )
        yield _finish(axes, caption)


def hiding_plots(models: Sequence[Mapping[str, Any]]) -> Iterator[Plot]:
    """Recall against the words hidden, for the entries of the metrics that have the curve."""
    scored = [model for model in models if model["hiding"]["curve"]]
    if not scored:
        return
    axes = _axes("Share of words hidden", "True entities held whole")
    for index, model in enumerate(scored):
        name, hiding, colour = _short(model["name"]), model["hiding"], f"C{index}"
        curve = hiding["curve"]
        axes.plot(curve["words_hidden"], curve["held"], _DASHES[index % 4], c=colour, label=name)
        for key, marker in (("entities", "o"), ("cover", "s")):
            if point := hiding[key]:
                label = f" its {key}"
                axes.plot(point["words_hidden"], point["held"], marker, c=colour, label=label)
    axes.set_ylim(min(model["hiding"]["entities"]["held"] for model in scored) - 0.1, 1.01)
    yield _finish(axes, "Recall against the share of words hidden")


def histograms(model: Judged) -> Iterator[Plot]:
    """How each score spreads within each of the paper's partitions."""
    spans = model.partitions
    groups = {name.replace("_", " "): spans.partition == i for i, name in enumerate(PARTITIONS)}
    groups = {name: chosen & ~spans.ood for name, chosen in groups.items()}
    groups["left-out label"] = spans.ood
    for score in ("confidence", "vacuity", "entropy"):
        values = score_column(spans.entities, score)
        if np.isnan(values).all():
            continue
        if score == "vacuity":
            values = np.log10(values.clip(min=1e-30))
        axes = _axes(
            "log10 vacuity" if score == "vacuity" else score.capitalize(), "Share of spans"
        )
        edges = np.histogram_bin_edges(values[~np.isnan(values)], 20)
        for index, (name, chosen) in enumerate(groups.items()):
            counts, _ = np.histogram(values[chosen & ~np.isnan(values)], edges)
            if counts.any():
                axes.stairs(
                    counts / counts.sum(),
                    edges,
                    label=name,
                    ls=_DASHES[index],
                    lw=1.5,
                    color=f"C{index}",
                )
        yield _finish(axes, f"{score.capitalize()} by partition")


def _short(name: str) -> str:
    # Matplotlib hides a label that starts with an underscore, and reads $...$ as maths.
    return " " + (name if len(name) <= 34 else "…" + name[-33:]).replace("$", r"\$")


def _axes(x_name: str, y_name: str) -> Axes:
    axes = Figure(figsize=(4.2, 3.3), layout="constrained").subplots()
    axes.set(xlabel=x_name, ylabel=y_name)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _finish(axes: Axes, caption: str) -> Plot:
    axes.legend(fontsize=8, frameon=False)
    svg = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "slpn"}):
        axes.figure.savefig(svg, format="svg", metadata={"Date": None})  # type: ignore[union-attr]
    return Plot(caption, "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode())
