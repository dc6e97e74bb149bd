"""Loading and saving whole pipelines."""

from pathlib import Path

import spacy
from spacy.language import Language
from thinc.api import require_gpu, set_gpu_allocator

from .. import outputs
from ..data.long_runs import limit_long_runs
from ..errors import SlpnError
from ..scoring.drift import Profile
from ..scoring.promises import check_target
from .base import ScoringPipe

_PIPELINE_FILES = {"config.cfg", "meta.json", "tokenizer", "vocab"}


def use_gpu(gpu: int) -> None:
    """Call before a pipeline is made. A negative number means the CPU."""
    if gpu >= 0:
        try:
            require_gpu(gpu)
        except (ValueError, RuntimeError) as error:
            raise SlpnError(
                f"Cannot use GPU {gpu}: {error}. It needs CuPy and a CUDA build of PyTorch. "
                "Use -1 for the CPU."
            ) from None
        set_gpu_allocator("pytorch")


def load_pipeline(model: str) -> Language:
    """Any spaCy pipeline, by folder or package name."""
    if not Path(model).exists() and not spacy.util.is_package(model):
        raise SlpnError(f"{model} is neither a pipeline's folder nor an installed package.")
    try:
        nlp = spacy.load(model)
    except SlpnError:
        raise
    except (Exception, SystemExit) as error:
        raise SlpnError(
            f"Cannot load {model}: it is damaged, or not a spaCy pipeline. Copy, install or train "
            f"it again. The cause: {str(error).strip()[:300]}"
        ) from None
    limit_long_runs(nlp.tokenizer)
    return nlp


def components(nlp: Language) -> list[ScoringPipe]:
    return [pipe for _, pipe in nlp.pipeline if isinstance(pipe, ScoringPipe)]


def find_component(nlp: Language, name: str | None = None) -> ScoringPipe:
    pipes = [pipe for pipe in components(nlp) if name in (None, pipe.name)]
    if len(pipes) != 1:
        names = ", ".join(pipe.name for pipe in components(nlp))
        raise SlpnError(
            f"Choose one of the pipeline's scoring components with --component: {names}."
            if names
            else "The pipeline has no slpn_ner or slpn_scorer. Run `slpn train` or `slpn adopt`."
        )
    return pipes[0]


def set_target_precision(nlp: Language, pipe: ScoringPipe, precision: float) -> None:
    """On the component, and in the config that will be saved."""
    pipe.target_precision = check_target(precision)
    nlp.get_pipe_config(pipe.name)["target_precision"] = precision


def set_target_recall(nlp: Language, pipe: ScoringPipe, recall: float | None) -> None:
    pipe.target_recall = None if recall is None else check_target(recall, "recall")
    nlp.get_pipe_config(pipe.name)["target_recall"] = recall


def check_output_folder(folder: Path) -> None:
    """It must be writable, and may hold an earlier pipeline and nothing else."""
    outputs.check_output_folder(folder, _pipeline_files(folder))


def save_pipeline(nlp: Language, folder: Path) -> None:
    outputs.write_folder(folder, nlp.to_disk, _pipeline_files(folder))


def _pipeline_files(folder: Path) -> set[str]:
    if not ((folder / "config.cfg").is_file() and (folder / "meta.json").is_file()):
        return set()
    names = spacy.util.get_model_meta(folder).get("components", ())
    return {*_PIPELINE_FILES, *names, *(f"{name}.json" for name in names)}


def drift_profile(nlp: Language) -> Profile | None:
    """That of the last component to score, whose confidences the output has."""
    return next((pipe.profile for pipe in reversed(components(nlp))), None)
