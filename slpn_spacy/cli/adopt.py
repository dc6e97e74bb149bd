from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..data.records import ReadOptions
from ..errors import SlpnError
from . import options, targets


@options.reads_labels
def adopt(
    source: Annotated[
        str,
        Argument(
            help="A spaCy pipeline, a Hugging Face token classifier, or a file of predictions for "
            "the labelled texts.",
            show_default=False,
        ),
    ],
    files: options.Files,
    output: options.OutputFolder,
    rename: Annotated[
        str, Option(help="Give the source's labels your names: PERSON=PER,GPE=LOC")
    ] = "",
    correct: Annotated[
        bool, Option("--correct", help="Mend entities where the evidence is strong.")
    ] = False,
    target_precision: options.TargetPrecision = None,
    target_recall: targets.TargetRecall = None,
    labels: targets.CoverLabels = None,
    encoder: Annotated[
        str | None, Option(help="The encoder that checks the source; all-MiniLM-L6-v2 by default.")
    ] = None,
    seed: options.Seed = 0,
    gpu: options.Gpu = -1,
    lang: options.Lang = "en",
    *,
    reading: ReadOptions,
) -> None:
    """Give the model that you already have a calibrated confidence, from some labelled text."""
    labelled = options.read_labels(files, reading)
    is_file = Path(source).is_file()
    given = options.read_labels([Path(source)], reading, predictions=True) if is_file else None
    cover_labels = targets.cover_labels(labels, target_recall)
    from ..components import loading
    from ..training import adopting, label_sets, sources

    settings = adopting.Adoption(
        rename=label_sets.parse_rename(options.comma_list(rename)),
        correct=correct,
        target_precision=0.9 if target_precision is None else target_precision,
        target_recall=target_recall,
        cover_labels=cover_labels,
        encoder=encoder or adopting.DEFAULT_ENCODER,
        seed=seed,
    )
    if output.exists() and Path(source).exists() and output.samefile(source):
        raise SlpnError(f"{output} is the source itself. Choose a new folder.")
    loading.check_output_folder(output)
    loading.use_gpu(gpu)
    nlp = sources.source_pipeline(source, lang)
    adopting.adopt(nlp, labelled, given, settings)
    loading.save_pipeline(nlp, output)
    print(f"Saved the pipeline to {output}")
