"""Fitting the probe so that every labelled word is scored by a member that never saw it."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..arrays import Floats, Ints
from ..components.encoder import BLOCK_WORDS, EncoderShim
from ..errors import SlpnError
from ..heads.probe import Probe, ProbeInput
from ..progress import track
from ..scoring.calibrator import document_folds
from ..scoring.memory import Memory
from ..scoring.novelty import Novelty
from ..scoring.tags import OUTSIDE, TagSet
from ..scoring.truth import Truth
from ..text.words import Words


def frozen_encoder(name: str) -> EncoderShim:
    encoder = EncoderShim(name, probe_layers(name), 192, "auto")
    encoder.fetch()
    return encoder


def probe_layers(name: str) -> int:
    """The lower two thirds. Those above say less about what kind of thing a word is."""
    from ..encoders.pretrained import fetch_encoder, load_config
    from ..encoders.transformer import middle_layer

    try:
        return middle_layer(load_config(name, None).num_hidden_layers)
    except Exception:
        fetch_encoder(name, None)  # Its message names the cause.
        raise


@torch.no_grad()
def frozen_vectors(encoder: EncoderShim, words: Words) -> Tensor:
    blocks = list(words.blocks(BLOCK_WORDS))
    parts = track(blocks, "Reading the text", len(blocks))
    return torch.cat([encoder.encode(words, block, int8=True).last.cpu() for block in parts])


@dataclass(frozen=True)
class CrossFit:
    probe: Probe
    sizes: dict[str, int]
    folds: Ints
    """Of each word. The folds are runs of whole documents, or of sentences if there is one."""
    scores: Floats
    """`(words, tags)` log probabilities, each from the member that did not learn its fold."""


def cross_fit(
    truth: Truth, vectors: Tensor, hints: Floats, n_labels: int, seed: int = 0
) -> CrossFit:
    words, gold = truth.words, truth.tags(n_labels)
    breaks = words.flags([segment.start for segment in words.segments])
    several = len(np.unique(truth.documents)) > 1
    folds = np.unique(
        document_folds(truth.documents if several else breaks.cumsum()), return_inverse=True
    )[1]
    if len(np.unique(folds[gold > OUTSIDE])) < 2:
        raise SlpnError(
            "The labelled entities are too few, or all in one part of the text. Each part is "
            "scored by what the others teach, so give some hundreds, spread over the text."
        )
    inputs = ProbeInput(vectors, torch.from_numpy(hints), torch.from_numpy(breaks))
    sizes = {"width": vectors.shape[1], "n_hints": hints.shape[1], "n_labels": n_labels}
    sizes["n_members"] = int(folds.max()) + 1
    with torch.random.fork_rng([]), torch.enable_grad():
        torch.manual_seed(seed)
        probe = Probe(**sizes)
        steps = probe.fit(inputs, torch.from_numpy(gold), torch.from_numpy(folds))
        for _ in track(steps, "Fitting the probe", probe.steps(len(words))):
            pass
    with torch.no_grad():
        blocks = torch.arange(len(words)).split(BLOCK_WORDS)
        parts = [probe(inputs, rows)[folds[rows.numpy()], rows - rows[0]] for rows in blocks]
    return CrossFit(probe, sizes, folds, torch.cat(parts).double().numpy())


def cross_fit_memory(
    truth: Truth, vectors: Tensor, folds: Ints, n_labels: int
) -> tuple[Memory, Novelty]:
    """The memory of all the words, and each word's novelty to a memory of the other folds."""
    gold, keys = truth.tags(n_labels), truth.words.keys
    classes = np.where(gold > OUTSIDE, 1 + TagSet(n_labels).labels(gold), gold)
    parts = []
    for fold in range(folds.max() + 1):
        own = folds == fold
        parts.append(
            Memory.fit(vectors[~own], classes[~own], keys[~own]).novelty(vectors[own], keys[own])
        )
    order = folds.argsort(kind="stable").argsort()
    return Memory.fit(vectors, classes, keys), Novelty(
        *(part[order] for part in Novelty.join(parts))
    )
