"""The evaluation report: one HTML page that needs nothing else."""

from itertools import chain

from ..evaluation.comparison import Comparison
from ..evaluation.verdicts import ERROR_KINDS
from .answers import answers, remarks
from .marks import label_colours
from .mistakes import confusions_table, error_counts, examples
from .model_tables import errors_table, kind_name, label_counts_table, labels_table, measure_tables
from .pages import fill
from .plots import comparison_plots, hiding_plots, histograms
from .tables import comparison_tables


def report(comparison: Comparison) -> str:
    metrics = comparison.metrics
    colours = label_colours(chain(comparison.gold, *(model.records for model in comparison.models)))
    models = [
        {
            "name": model.name,
            "answers": answers(entry, metrics),
            "tables": [labels_table(entry), errors_table(entry), confusions_table(model)],
            "measures": [*measure_tables(entry), label_counts_table(entry)],
            "plots": list(histograms(model)),
            "counts": error_counts(model),
            "mistakes": examples(model, comparison.gold, colours),
        }
        for model, entry in zip(comparison.models, metrics["models"], strict=True)
    ]
    plots = comparison_plots(comparison.models, metrics["target_precision"])
    return fill(
        "report.html",
        documents=metrics["documents"],
        remarks=list(remarks(metrics)),
        tables=list(comparison_tables(metrics)),
        plots=[*plots, *hiding_plots(metrics["models"])],
        kinds={kind: kind_name(kind) for kind in ERROR_KINDS},
        models=models,
    )
