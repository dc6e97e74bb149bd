from pathlib import Path
from typing import Annotated

from typer import Option

from ..data.summary import summarise
from . import options


def train(
    files: options.Files,
    output: options.OutputFolder,
    dev: Annotated[
        Path | None, Option(help="Data to calibrate on. Without it, some of train is held out.")
    ] = None,
    method: Annotated[
        str, Option(help="slpn_plus, slpn, pn, slpn_no_softplus, ener, dropout, softmax or a .cfg.")
    ] = "slpn_plus",
    encoder: Annotated[
        str | None, Option(help="A Hugging Face name or folder; all-MiniLM-L6-v2 by default.")
    ] = None,
    layers: Annotated[
        int | None, Option(min=1, help="Keep only this many of the encoder's layers, for speed.")
    ] = None,
    epochs: Annotated[int, Option(min=1, help="A small corpus gets more, to 300 steps.")] = 4,
    steps: Annotated[int | None, Option(min=1, help="Train this long, not by epochs.")] = None,
    learn_rate: Annotated[
        float | None, Option(min=0, help="The encoder's peak rate; 0.0002 by default.")
    ] = None,
    target_precision: options.TargetPrecision = None,
    seed: options.Seed = 0,
    gpu: options.Gpu = -1,
    lang: options.Lang = "en",
    encoding: options.Encoding = "utf-8",
    tag_names: options.TagNames = "",
    tag_column: options.TagColumn = None,
    keep_longest: options.KeepLongest = False,
) -> None:
    """Train a finished pipeline on every label in the files."""
    read = options.Reader(encoding, tag_names, tag_column, keep_longest)
    records, dev_records = read(files), None if dev is None else read([dev])
    print(summarise(records), flush=True)
    from ..components.loading import check_output_folder, save_pipeline, use_gpu
    from ..training.loop import ENCODER, method_config, train_pipeline

    check_output_folder(output)
    use_gpu(gpu)
    settings = {
        "nlp.lang": lang,
        "system.seed": seed,
        f"{ENCODER}.name": encoder,
        f"{ENCODER}.layers": layers,
        "training.optimizer.learn_rate.peak": learn_rate,
        "components.slpn_ner.target_precision": target_precision,
    }
    config = method_config(method, {k: v for k, v in settings.items() if v is not None})
    save_pipeline(train_pipeline(config, records, dev_records, epochs=epochs, steps=steps), output)
    print(f"Saved the pipeline to {output}")
