"""The steps of spaCy's training loop."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from spacy import util
from spacy.language import Language
from spacy.training import Example
from spacy.training.loop import create_train_batches, train_while_improving
from thinc.api import Config

from ..errors import SlpnError
from ..progress import track
from . import variations  # noqa: F401


def spacy_steps(
    nlp: Language, config: Config, examples: Sequence[Example], frozen: Sequence[str] = ()
) -> Iterator[Any]:
    """spaCy's own training loop, without evaluations or checkpoints."""
    settings = util.registry.resolve(config.interpolate()["training"])
    return train_while_improving(
        nlp,
        settings["optimizer"],
        create_train_batches(nlp, lambda _: examples, settings["batcher"], 0),
        lambda: (0.0, {}),
        dropout=settings["dropout"],
        eval_frequency=settings["max_steps"],
        accumulate_gradient=1,
        patience=0,
        max_steps=settings["max_steps"],
        exclude=list(frozen),
        annotating_components=[name for name in frozen if hasattr(nlp.get_pipe(name), "listeners")],
        before_update=None,
    )


def run_steps(steps: Iterator[Any], count: int, task: str = "Training") -> None:
    for _, info, _ in track(steps, task, count + 1):
        if not all(map(math.isfinite, info["losses"].values())):
            raise SlpnError("Training diverged. Try a lower --learn-rate.")
