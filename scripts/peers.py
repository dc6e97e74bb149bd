"""What `slpn_ner` is timed against."""

from pathlib import Path
from typing import Any

from spacy.cli.init_config import init_config
from thinc.api import Config

from slpn_spacy.components.encoder import own_encoder
from slpn_spacy.components.loading import find_component, save_pipeline
from slpn_spacy.components.model import head_shim
from slpn_spacy.outputs import staged
from slpn_spacy.training.loop import DEFAULT_EPOCHS, optimize, plan_steps

from .runs import Run

_CNN_RATE = 0.002


def stock_config(run: Run, *, transformer: bool, steps: int | None = None) -> Config:
    """What `spacy init config` writes for `ner`, with our batch size and rate schedule."""
    config = init_config(pipeline=["ner"], gpu=transformer, silent=True)
    ours = run.config()["training"]
    config["system"]["gpu_allocator"] = None
    config["training"]["batcher"] = {
        "@batchers": "slpn.batch_by_length.v1",
        "size": ours["batcher"]["size"],
    }
    config["training"]["optimizer"]["learn_rate"] = ours["optimizer"]["learn_rate"]
    if transformer:
        config["components"]["transformer"]["model"]["name"] = run.encoder
    else:
        config["training"]["optimizer"]["learn_rate"]["peak"] = _CNN_RATE
    plan_steps(config, len(run.split.train), DEFAULT_EPOCHS, steps)
    return config


def stock_pipeline(run: Run, *, transformer: bool, trained: bool = False) -> Path:
    """Its speed does not depend on its weights, so by default it barely trains."""
    name = Path(run.encoder).name if transformer else "cnn"
    folder = Path("training/benchmark") / f"{name}-{'trained' if trained else 'stock'}"
    if not folder.exists():
        config = stock_config(run, transformer=transformer, steps=None if trained else 1)
        save_pipeline(optimize(config, run.split.train[: None if trained else 64]), folder)
    return folder


def hugging_face_model(run: Run) -> Path:
    """The `softmax` run's weights as a token classifier, its E and S tags read as I and B."""
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    folder = Path("training/benchmark") / f"{Path(run.encoder).name}-transformers"
    if not folder.exists():
        pipe = find_component(Run(run.dataset, "softmax", encoder=run.encoder).pipeline())
        encoder: Any = own_encoder(pipe.model.get_ref("tok2vec"))
        config = encoder.module.config
        tags = ["O", *(f"{role}-{label}" for role in "BIIB" for label in pipe.labels)]
        config.id2label = dict(enumerate(tags))
        model = AutoModelForTokenClassification.from_config(config)
        model.base_model.load_state_dict(encoder.weights, strict=False)
        model.classifier.load_state_dict(head_shim(pipe.model).module.output.state_dict())
        with staged(folder) as new:
            model.save_pretrained(new)
            AutoTokenizer.from_pretrained(run.encoder).save_pretrained(new)
    return folder
