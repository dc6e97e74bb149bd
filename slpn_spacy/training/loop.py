"""From records to a finished pipeline."""

import math
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any

from spacy import util
from spacy.language import Language
from spacy.training.loop import create_train_batches, train_while_improving
from thinc.api import Config, fix_random_seed

from ..components.loading import find_component
from ..data.records import Record, count_labels
from ..data.split import hold_out
from ..errors import SlpnError
from ..progress import say, track
from ..text.tokenizer import TOKENIZER
from . import variations  # noqa: F401
from .calibrating import calibrate, describe
from .examples import awkward_edges, private_blank, split_long, to_examples

ENCODER = "components.slpn_ner.model.tok2vec"
DEFAULT_METHOD = "slpn_plus"
DEFAULT_EPOCHS = 4
_FEWEST_STEPS = 300
_SMALLEST_BATCH = 8
_BATCHES_PER_EPOCH = 25
"""A small corpus gets smaller batches, down to _SMALLEST_BATCH, to have this many."""
_MARKUP_EDGES_ALLOWED = 0.02
_IN_STOCK_TRANSFORMER = {
    f"{ENCODER}.name": "components.transformer.model.name",
    f"{ENCODER}.layers": "components.transformer.model.transformer_config.num_hidden_layers",
}


def method_config(method: str, overrides: Mapping[str, Any]) -> Config:
    """The config of a method, given by its name or as the path of a .cfg file."""
    folder = resources.files("slpn_spacy.configs")
    configs = {file.name[:-4]: file for file in folder.iterdir() if file.name.endswith(".cfg")}
    if method not in configs and not method.endswith(".cfg"):
        raise SlpnError(f"There is no method {method!r}. Choose from {', '.join(sorted(configs))}.")
    text = configs.get(method, Path(method)).read_text(encoding="utf-8")
    config = Config().from_str(text, interpolate=False)
    config["nlp"].setdefault("tokenizer", TOKENIZER)
    moved = _IN_STOCK_TRANSFORMER if "transformer" in config.get("components", ()) else {}
    for name, value in overrides.items():
        try:
            util.set_dot_to_object(config, moved.get(name, name), value)
        except KeyError:
            raise SlpnError(f"Cannot set {name}: {method} has no such section.") from None
    return config


def train_pipeline(
    config: Config,
    train: Sequence[Record],
    dev: Sequence[Record] | None,
    *,
    epochs: int = DEFAULT_EPOCHS,
    steps: int | None = None,
) -> Language:
    """Train on all of `train` for a set number of steps, then calibrate on `dev`.

    The last weights are kept, so dev has chosen nothing before it sets the threshold.
    """
    blank = private_blank(config)
    train = split_long(train, blank)
    seen = {record.text for record in train}
    unseen = [record for record in dev or () if record.text not in seen]
    if dev is None or len(unseen) < len(dev) / 2:
        if dev is not None:
            say("Most of dev's texts are also in train, which would make the confidence too high.")
        train, held = hold_out(train, config["system"]["seed"])
        say(f"Holding {len(held):,} sentences out of training, to calibrate on.")
        dev = unseen + held
    _remark(train, dev, blank)
    plan_steps(config, len(train), epochs, steps)
    nlp = optimize(config, train)
    pipe = find_component(nlp)
    result = calibrate(nlp, pipe, dev, train)
    say(describe(pipe, result))
    nlp.meta["performance"] = {"ents_f": result.f1}
    return nlp


def plan_steps(config: Config, sentences: int, epochs: int, steps: int | None = None) -> None:
    """Set the config's batch size and number of steps for a corpus of this size."""
    batcher = config["training"]["batcher"]
    batcher["size"] = min(batcher["size"], max(_SMALLEST_BATCH, sentences // _BATCHES_PER_EPOCH))
    enough = max(_FEWEST_STEPS, epochs * math.ceil(sentences / batcher["size"]))
    config["training"]["max_steps"] = steps or enough


def optimize(config: Config, train: Sequence[Record]) -> Language:
    nlp, steps = training_steps(config, train)
    for _, info, _ in track(steps, "Training", config["training"]["max_steps"] + 1):
        if not all(map(math.isfinite, info["losses"].values())):
            raise SlpnError("Training diverged. Try a lower --learn-rate.")
    return nlp


def training_steps(config: Config, train: Sequence[Record]) -> tuple[Language, Iterator[Any]]:
    """A new pipeline, and spaCy's own training loop for it, without evaluations or checkpoints."""
    fix_random_seed(config["system"]["seed"])
    nlp = util.load_model_from_config(config, auto_fill=True)
    # With a vocabulary of their own, the training words stay out of the saved pipeline.
    examples = list(to_examples(train, private_blank(config)))
    nlp.initialize(lambda: examples)
    settings = util.registry.resolve(nlp.config.interpolate()["training"])
    return nlp, train_while_improving(
        nlp,
        settings["optimizer"],
        create_train_batches(nlp, lambda _: examples, settings["batcher"], 0),
        lambda: (0.0, {}),
        dropout=settings["dropout"],
        eval_frequency=settings["max_steps"],
        accumulate_gradient=1,
        patience=0,
        max_steps=settings["max_steps"],
        exclude=[],
        annotating_components=[],
        before_update=None,
    )


def _remark(train: Sequence[Record], dev: Sequence[Record], nlp: Language) -> None:
    labels = count_labels(train)
    if not labels:
        raise SlpnError("The training data has no entities, so there is nothing to learn.")
    if labels.keys().isdisjoint(count_labels(dev)):
        raise SlpnError("Dev has no entity with a label from train, so it cannot calibrate them.")
    if count := awkward_edges(train, nlp).in_tokens:
        say(
            f"{count:,} training entities start or end inside one of spaCy's tokens. Training "
            "splits those tokens, but in raw text the model can only mark whole ones."
        )
