from pathlib import Path
from typing import Annotated

from typer import Option

from ..data.records import ReadOptions
from ..errors import SlpnError
from ..progress import say
from . import options, targets


@options.reads_labels
def calibrate(
    model: options.Model,
    files: options.Files,
    output: options.OutputFolder,
    target_precision: options.TargetPrecision = None,
    target_recall: targets.TargetRecall = None,
    labels: targets.CoverLabels = None,
    train: Annotated[
        Path | None,
        Option(
            help="The model's training data, if it keeps no summary of it and the config is wrong."
        ),
    ] = None,
    predictions: Annotated[
        Path | None,
        Option(help="For a pipeline adopted from a file: that model's output for the same texts."),
    ] = None,
    component: Annotated[str | None, Option(help="Which of ours, if there are several.")] = None,
    gpu: options.Gpu = -1,
    *,
    reading: ReadOptions,
) -> None:
    """Fit the confidence and the promises on labelled text that the model did not train on."""
    dev = options.read_labels(files, reading)
    given = options.read_labels([predictions], reading, predictions=True) if predictions else None
    cover_labels = targets.cover_labels(labels, target_recall)
    from ..components import loading
    from ..training import calibrating

    loading.check_output_folder(output)
    loading.use_gpu(gpu)
    nlp = loading.load_pipeline(model)
    pipe = loading.find_component(nlp, component)
    if target_precision is not None:
        loading.set_target_precision(nlp, pipe, target_precision)
    if target_recall is not None:
        loading.set_target_recall(nlp, pipe, target_recall)
    elif pipe.calibration and pipe.calibration.cover:
        cover_labels = pipe.calibration.cover.labels
    if train is None and calibrating.needs_training_data(pipe):
        named = nlp.config["paths"].get("train")
        if not named or not Path(named).exists():
            raise SlpnError(
                f"{model} has not been finished yet. Give its training data as --train."
            )
        train = Path(named)
    if train is None and not pipe.trained_on:
        say(f"{model} keeps no record of its training text. Pass --train to keep that text out.")
    trained_on = [] if train is None else options.read_labels([train], reading)
    calibrating.calibrate(nlp, pipe, dev, trained_on, cover_labels=cover_labels, given=given)
    loading.save_pipeline(nlp, output)
    print(f"Saved the pipeline to {output}")
