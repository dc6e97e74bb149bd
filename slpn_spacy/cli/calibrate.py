from pathlib import Path
from typing import Annotated

from typer import Option

from ..errors import SlpnError
from ..progress import say
from . import options


def calibrate(
    model: options.Model,
    files: options.Files,
    output: options.OutputFolder,
    target_precision: options.TargetPrecision = None,
    train: Annotated[
        Path | None,
        Option(help="After `spacy train`: its training data, if not where the config says."),
    ] = None,
    component: Annotated[str | None, Option(help="Which slpn_ner, if there are several.")] = None,
    gpu: options.Gpu = -1,
    encoding: options.Encoding = "utf-8",
    tag_names: options.TagNames = "",
    tag_column: options.TagColumn = None,
    keep_longest: options.KeepLongest = False,
) -> None:
    """Fit the confidence and the threshold on labelled text that the model did not train on."""
    read = options.Reader(encoding, tag_names, tag_column, keep_longest)
    dev = read(files)
    from ..components import loading
    from ..training import calibrating

    loading.check_output_folder(output)
    loading.use_gpu(gpu)
    nlp = loading.load_pipeline(model)
    pipe = loading.find_component(nlp, component)
    if target_precision is not None:
        loading.set_target_precision(nlp, pipe, target_precision)
    if train is None and calibrating.needs_training_data(pipe):
        named = nlp.config["paths"].get("train")
        if not named or not Path(named).exists():
            raise SlpnError(
                f"{model} has not been finished yet. Give its training data as --train."
            )
        train = Path(named)
    result = calibrating.calibrate(nlp, pipe, dev, [] if train is None else read([train]))
    say(calibrating.describe(pipe, result))
    loading.save_pipeline(nlp, output)
    print(f"Saved the pipeline to {output}")
