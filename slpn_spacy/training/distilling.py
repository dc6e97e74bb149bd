"""Halving a trained encoder, and teaching the half to give the whole one's vectors."""

from collections.abc import Sequence
from copy import copy

from spacy.language import Language

from ..components.encoder import own_encoder
from ..components.loading import find_component
from ..components.ner import SlpnNer
from ..data.records import Record
from ..encoders.transformer import layer_of
from .examples import private_blank, to_examples
from .steps import run_steps, spacy_steps


def distil(nlp: Language, train: Sequence[Record]) -> None:
    """The lower layers and the head go on learning from the labels too, for as many steps again."""
    from ..encoders.pretrained import with_layers

    pipe = find_component(nlp)
    student = own_encoder(pipe.model.get_ref("tok2vec"))
    assert student is not None and isinstance(pipe, SlpnNer)
    pipe.teacher = copy(student)
    layers = max(1, student.module.config.num_hidden_layers // 2)
    weights = {n: w.clone() for n, w in student.weights.items() if (layer_of(n) or 0) < layers}
    student.reset(student.cfg | {"config": with_layers(student.cfg["config"], layers)}, weights)
    student.layers = nlp.get_pipe_config(pipe.name)["model"]["tok2vec"]["layers"] = layers
    examples = list(to_examples(train, private_blank(nlp.config)))
    steps = spacy_steps(nlp, nlp.config, examples)
    run_steps(steps, nlp.config["training"]["max_steps"], "Distilling")
    pipe.teacher = None
