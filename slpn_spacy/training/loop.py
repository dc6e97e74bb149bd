"""From records to a finished pipeline."""

import math
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any

from spacy import util
from spacy.language import Language
from thinc.api import Config, fix_random_seed

from ..components.loading import components, find_component
from ..components.model import head_shim
from ..data.records import Record, count_labels
from ..errors import SlpnError
from ..text.tokenizer import TOKENIZER
from .calibrating import calibrate, check_cover_labels
from .choosing_dev import choose_dev
from .distilling import distil
from .examples import may_skip_markup, private_blank, split_long, to_examples
from .steps import run_steps, spacy_steps

ENCODER = "components.slpn_ner.model.tok2vec"
DEFAULT_METHOD = "slpn_plus"
DEFAULT_EPOCHS = 4
_FEWEST_STEPS = 400
_SMALLEST_BATCH = 8
_BATCHES_PER_EPOCH = 25
"""A small corpus gets smaller batches, down to _SMALLEST_BATCH, to have this many."""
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
    config.setdefault("nlp", {}).setdefault("tokenizer", TOKENIZER)
    moved = _IN_STOCK_TRANSFORMER if "transformer" in config.get("components", ()) else {}
    for name, value in overrides.items():
        try:
            util.set_dot_to_object(config, moved.get(name, name), value)
        except KeyError:
            raise SlpnError(f"Cannot set {name}: {method} has no such section.") from None
    return config


def seed_of(config: Config) -> int:
    return config.interpolate()["training"].get("seed") or 0


def train_pipeline(
    config: Config,
    train: Sequence[Record],
    dev: Sequence[Record] | None,
    *,
    epochs: int = DEFAULT_EPOCHS,
    steps: int | None = None,
    cover_labels: Sequence[str] | None = None,
    fast: bool = False,
) -> Language:
    """Train on all of `train` for a set number of steps, then calibrate on `dev`.

    The last weights are kept, so dev has chosen nothing before it sets the threshold.
    """
    if fast and util.dot_to_object(config, ENCODER)["@architectures"] != "slpn.Encoder.v1":
        raise SlpnError("--fast needs a method with its own encoder. Use --layers with this one.")
    blank = private_blank(config)
    train, dev = choose_dev(split_long(train, blank), dev, seed_of(config))
    check_cover_labels(cover_labels, count_labels(dev))
    plan_steps(config, len(train), epochs, steps)
    nlp = optimize(config, train)
    if fast:
        distil(nlp, train)
    outcomes = calibrate(nlp, find_component(nlp), dev, train, cover_labels=cover_labels)
    nlp.meta["performance"] = {"ents_f": outcomes.proposed.f1}
    return nlp


def plan_steps(config: Config, sentences: int, epochs: float, steps: int | None = None) -> None:
    """Set the config's batch size and number of steps for a corpus of this size."""
    batcher = config["training"]["batcher"]
    batcher["size"] = min(batcher["size"], max(_SMALLEST_BATCH, sentences // _BATCHES_PER_EPOCH))
    enough = max(_FEWEST_STEPS, round(epochs * math.ceil(sentences / batcher["size"])))
    config["training"]["max_steps"] = steps or enough


def optimize(config: Config, train: Sequence[Record]) -> Language:
    nlp, steps = training_steps(config, train)
    run_steps(steps, config["training"]["max_steps"])
    return nlp


def training_steps(config: Config, train: Sequence[Record]) -> tuple[Language, Iterator[Any]]:
    """A new pipeline, and the steps that will train it."""
    fix_random_seed(seed_of(config))
    nlp, blank = util.load_model_from_config(config, auto_fill=True), private_blank(config)
    examples = list(to_examples(train, blank))
    nlp.initialize(lambda: examples)
    for pipe in components(nlp):
        head_shim(pipe.model).cfg["cutting"]["skip_markup"] = may_skip_markup(train, blank)
    return nlp, spacy_steps(nlp, nlp.config, examples)
