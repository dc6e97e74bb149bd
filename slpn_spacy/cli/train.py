from pathlib import Path
from typing import Annotated

from typer import Option

from ..data.records import ReadOptions
from ..data.summary import summarise
from ..errors import SlpnError
from . import options, targets

_METHODS = "slpn_plus (the default), slpn_plus_shared, slpn, pn, slpn_no_softplus, ener, dropout"


@options.reads_labels
def train(
    files: options.Files,
    output: options.OutputFolder,
    dev: Annotated[
        Path | None, Option(help="Data to calibrate on. Without it, some of train is held out.")
    ] = None,
    method: Annotated[str | None, Option(help=f"{_METHODS}, softmax or a .cfg.")] = None,
    encoder: Annotated[
        str | None, Option(help="A Hugging Face name or folder; all-MiniLM-L6-v2 by default.")
    ] = None,
    layers: Annotated[
        int | None, Option(min=1, help="Keep only this many of the encoder's layers, for speed.")
    ] = None,
    fast: Annotated[
        bool, Option("--fast", help="Then distil the encoder into half of its layers.")
    ] = False,
    start: Annotated[
        str | None, Option("--from", help="A trained pipeline to go on from. It takes new labels.")
    ] = None,
    epochs: Annotated[int, Option(min=1, help="A small corpus gets more, to 400 steps.")] = 4,
    steps: Annotated[int | None, Option(min=1, help="Train this long, not by epochs.")] = None,
    learn_rate: Annotated[
        float | None, Option(min=0, help="The encoder's peak rate; 0.0002 by default.")
    ] = None,
    target_precision: options.TargetPrecision = None,
    target_recall: targets.TargetRecall = None,
    labels: targets.CoverLabels = None,
    seed: Annotated[int | None, Option(min=0, max=2**32 - 1, help="0, or the config's.")] = None,
    gpu: options.Gpu = -1,
    lang: Annotated[str | None, Option(help="spaCy's language code: en, or the config's.")] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Train a finished pipeline on every label in the files."""
    if start is not None and (method or encoder or layers or fast or lang):
        raise SlpnError("--from keeps the model's method, encoder, layers and language.")
    cover_labels = targets.cover_labels(labels, target_recall)
    groups = [files] if start is None else [[path] for path in files]
    parts = [options.read_labels(paths, reading) for paths in groups]
    dev_records = None if dev is None else options.read_labels([dev], reading)
    print(summarise([record for part in parts for record in part]), flush=True)
    from ..components import loading
    from ..training.loop import DEFAULT_METHOD, ENCODER, method_config, train_pipeline
    from ..training.resuming import resume_pipeline

    loading.check_output_folder(output)
    loading.use_gpu(gpu)
    settings = {
        "nlp.lang": lang,
        "system.seed": seed,
        "training.seed": seed,
        f"{ENCODER}.name": encoder,
        f"{ENCODER}.layers": layers,
        "training.optimizer.learn_rate.peak": learn_rate,
        "components.slpn_ner.target_precision": target_precision,
        "components.slpn_ner.target_recall": target_recall,
    }
    overrides = {name: value for name, value in settings.items() if value is not None}
    config = method_config(method or DEFAULT_METHOD, overrides)
    if start is None:
        nlp = train_pipeline(
            config,
            parts[0],
            dev_records,
            epochs=epochs,
            steps=steps,
            cover_labels=cover_labels,
            fast=fast,
        )
    else:
        nlp = loading.load_pipeline(start)
        pipe = loading.find_component(nlp)
        if learn_rate is None and (peak := _peak_rate(nlp.config)):
            config["training"]["optimizer"]["learn_rate"]["peak"] = peak
        if target_precision is not None:
            loading.set_target_precision(nlp, pipe, target_precision)
        if target_recall is not None:
            loading.set_target_recall(nlp, pipe, target_recall)
        elif pipe.calibration and pipe.calibration.cover:
            cover_labels = pipe.calibration.cover.labels
        resume_pipeline(
            nlp, config, parts, dev_records, epochs=epochs, steps=steps, cover_labels=cover_labels
        )
    loading.save_pipeline(nlp, output)
    print(f"Saved the pipeline to {output}")


def _peak_rate(config: dict) -> float | None:
    """The rate that a pipeline was trained at, which suits its encoder."""
    rate = config["training"]["optimizer"].get("learn_rate")
    return rate.get("peak") if isinstance(rate, dict) else None
