"""Loading and saving whole pipelines."""

from pathlib import Path

import spacy
from spacy.language import Language
from thinc.api import require_gpu, set_gpu_allocator

from ..errors import SlpnError
from ..outputs import staged
from ..scoring.precision import check_target
from .ner import SlpnNer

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
        return spacy.load(model)
    except SlpnError:
        raise
    except (Exception, SystemExit) as error:
        raise SlpnError(
            f"Cannot load {model}: it is damaged, or not a spaCy pipeline. Copy, install or train "
            f"it again. The cause: {str(error).strip()[:300]}"
        ) from None


def components(nlp: Language) -> list[SlpnNer]:
    return [pipe for _, pipe in nlp.pipeline if isinstance(pipe, SlpnNer)]


def find_component(nlp: Language, name: str | None = None) -> SlpnNer:
    pipes = [pipe for pipe in components(nlp) if name in (None, pipe.name)]
    if len(pipes) != 1:
        names = ", ".join(pipe.name for pipe in components(nlp))
        raise SlpnError(
            f"Choose one of the pipeline's slpn_ner components with --component: {names}."
            if names
            else "The pipeline has no slpn_ner component. Train one with `slpn train`."
        )
    return pipes[0]


def set_target_precision(nlp: Language, pipe: SlpnNer, precision: float) -> None:
    """On the component, and in the config that will be saved."""
    pipe.target_precision = check_target(precision)
    nlp.get_pipe_config(pipe.name)["target_precision"] = precision


def check_output_folder(folder: Path) -> None:
    """Saving replaces the folder, so it may hold an earlier pipeline and nothing else."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise SlpnError(f"{folder} is a file. Give a folder for the pipeline.")
    allowed = {".DS_Store"}
    if (folder / "config.cfg").is_file() and (folder / "meta.json").is_file():
        allowed |= _PIPELINE_FILES | set(spacy.util.get_model_meta(folder).get("components", ()))
    if others := sorted({path.name for path in folder.iterdir()} - allowed):
        raise SlpnError(
            f"{folder} holds {others[0]}, which is no part of a pipeline and would be lost. "
            "Choose a new or empty folder."
        )


def save_pipeline(nlp: Language, folder: Path) -> None:
    check_output_folder(folder)
    with staged(folder) as new:
        nlp.to_disk(new)
