import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..data.records import ReadOptions, Record, count_labels
from ..errors import SlpnError
from ..outputs import check_output_file, refuse_existing, write_text
from . import options

_JSON_SIGNATURE, _HTML_SIGNATURE = b'\n  "unknown_labels": [', b"<title>Entity recognition on "


@options.reads_labels
def evaluate(
    gold: Annotated[Path, Argument(help="An annotation file.", show_default=False)],
    model: Annotated[
        list[str] | None, Option(help="Any spaCy pipeline. Repeat to compare.")
    ] = None,
    predictions: Annotated[
        list[Path] | None, Option(help="A model's output for the same texts. Repeat to compare.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Write JSON here.")] = None,
    html: Annotated[Path | None, Option(help="Write the report here.")] = None,
    leave_out: Annotated[
        str | None,
        Option(help="The labels that were never learned; by default, those no --model knows."),
    ] = None,
    target_precision: options.TargetPrecision = None,
    gpu: options.Gpu = -1,
    overwrite: options.Overwrite = False,
    *,
    reading: ReadOptions,
) -> None:
    """Score models against gold annotations, and compare them."""
    if not model and not predictions:
        raise SlpnError("Give something to evaluate: --model, --predictions, or several of them.")
    if output and html and output.resolve() == html.resolve():
        raise SlpnError(f"--output and --html both name {html}. Give each its own file.")
    for path, signature in ((output, _JSON_SIGNATURE), (html, _HTML_SIGNATURE)):
        if path:
            check_output_file(path, [gold, *(predictions or ())])
            if not overwrite:
                refuse_existing(path, signature=signature)
    truth = options.read_labels([gold], reading)
    labels = set(count_labels(truth))
    unknown = set(options.comma_list(leave_out or "")) - {"none"}
    if strays := unknown - labels:
        raise SlpnError(f"--leave-out names {min(strays)!r}, but {gold} has {sorted(labels)}.")
    files = [options.read_labels([path], reading, predictions=True) for path in predictions or ()]
    outputs: dict[str, list[Record]] = {}
    thresholds: dict[str, float] = {}
    known: set[str] = set()
    for name in model or ():
        from ..components import given_spans, loading, predict

        loading.use_gpu(gpu)
        nlp = loading.load_pipeline(name)
        pipes = list(loading.components(nlp))
        for pipe in pipes:
            target_precision = (
                pipe.target_precision if target_precision is None else target_precision
            )
            loading.set_target_precision(nlp, pipe, target_precision)
        known |= predict.known_labels(nlp)
        name = _distinct(name, outputs)
        given = files[0] if files and given_spans.needs_given_spans(nlp) else None
        outputs[name] = predict.predict_records(nlp, truth, given)
        if len(pipes) == 1:
            thresholds[name] = pipes[0].threshold
    for path, records in zip(predictions or (), files, strict=True):
        outputs[_distinct(str(path), outputs)] = records
    if leave_out is None and known:
        unknown = (
            labels - known - {e.label for rs in outputs.values() for r in rs for e in r.entities}
        )
    from ..display.terminal import print_tables
    from ..evaluation.comparison import compare

    target = 0.9 if target_precision is None else target_precision
    comparison = compare(
        truth, outputs, unknown_labels=unknown, target_precision=target, thresholds=thresholds
    )
    if output:
        write_text(output, json.dumps(comparison.metrics, indent=2, allow_nan=False) + "\n")
    if html:
        from ..display.report import report

        write_text(html, report(comparison))
    print_tables(comparison.metrics)


def _distinct(name: str, taken: dict[str, list[Record]]) -> str:
    return f"{name} ({len(taken) + 1})" if name in taken else name
