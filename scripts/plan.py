"""The runs behind docs/results.md."""

from collections.abc import Iterator, Sequence

from slpn_spacy.pipeline.component import DEFAULT_ENCODER
from slpn_spacy.pipeline.training import ENCODER

from .runs import METHODS, MIT_CORPORA, MODEL, Run

REPEATED = ("slpn_plus", "slpn", "softmax")
"""The methods that get every seed. The others get the first."""
VARIANTS: dict[str, dict[str, object]] = {
    "no_transmission": {f"{MODEL}.transmission": False},
    "no_sequence_loss": {f"{MODEL}.sequence_weight": 0.0},
    "four_layers": {f"{ENCODER}.layers": 4},
}
PAPER_ENCODER = "FacebookAI/roberta-base"
_PAPER_RATE = {"training.optimizer.learn_rate.peak": 5e-5, f"{MODEL}.lr_scale": 60.0}


def main_runs(dataset: str, method: str, seeds: Sequence[int], encoder: str) -> list[Run]:
    return [
        Run(dataset, method, seed, encoder) for seed in seeds[: None if method in REPEATED else 1]
    ]


def variant_run(name: str, encoder: str = DEFAULT_ENCODER) -> Run:
    return Run(MIT_CORPORA[0], "slpn_plus", 0, encoder, name, VARIANTS[name])


def paper_encoder_run(method: str) -> Run:
    """At the paper's rate for the encoder, and our usual one for the head."""
    return Run(MIT_CORPORA[0], method, 0, PAPER_ENCODER, overrides=_PAPER_RATE)


def all_runs(seeds: Sequence[int], encoder: str) -> Iterator[Run]:
    for method in METHODS:
        for dataset in MIT_CORPORA:
            yield from main_runs(dataset, method, seeds, encoder)
    yield from (variant_run(name, encoder) for name in VARIANTS)
    yield from map(paper_encoder_run, ("slpn", "slpn_plus"))
    yield Run("wnut17", "slpn_plus", encoder=encoder)
