"""The runs behind docs/results.md."""

from collections.abc import Iterator, Sequence

from slpn_spacy.training.loop import ENCODER

from .runs import METHODS, MIT_CORPORA, MODEL, Run

REPEATED = ("slpn_plus", "slpn", "softmax", "pn")
"""The methods that get every seed. The others get the first."""
_TRANSMITS: dict[str, object] = {f"{MODEL}.transmission": True}
VARIANTS: dict[str, dict[str, object]] = {
    "transmission": _TRANSMITS,
    "no_transmission": {},
    "no_sequence_loss": _TRANSMITS | {f"{MODEL}.sequence_weight": 0.0},
    "four_layers": _TRANSMITS | {f"{ENCODER}.layers": 4},
}
"""`slpn_plus` with transmission, and then with one change each, tried on Restaurant."""
LABELS_IN_TURN = {
    "mit_restaurant": (
        *("Amenity", "Cuisine", "Dish", "Hours", "Location", "Price", "Rating", "Restaurant_Name"),
    ),
    "wikigold": ("LOC", "MISC", "ORG", "PER"),
}
SHARED = "slpn_plus_shared"
PAPER_ENCODER = "FacebookAI/roberta-base"
PAPER_ENCODER_METHODS = ("slpn", "slpn_plus")
_PAPER_RATE = {"training.optimizer.learn_rate.peak": 5e-5, f"{MODEL}.lr_scale": 60.0}


def main_runs(dataset: str, method: str, seeds: Sequence[int], encoder: str) -> list[Run]:
    return [
        Run(dataset, method, seed, encoder) for seed in seeds[: None if method in REPEATED else 1]
    ]


def variant_runs(name: str, seeds: Sequence[int], encoder: str) -> list[Run]:
    return [Run(MIT_CORPORA[0], "slpn_plus", seed, encoder, name, VARIANTS[name]) for seed in seeds]


def random_start_runs(dataset: str, seeds: Sequence[int], encoder: str) -> list[Run]:
    """`slpn` with its attention started as in the authors' code."""
    change = {f"{MODEL}.quiet_start": False}
    return [Run(dataset, "slpn", seed, encoder, "random_start", change) for seed in seeds]


def paper_encoder_run(method: str) -> Run:
    """At the paper's rate for the encoder, and our usual one for the head."""
    return Run(MIT_CORPORA[0], method, 0, PAPER_ENCODER, overrides=_PAPER_RATE)


def runs_in_turn(encoder: str) -> list[Run]:
    return [
        Run(dataset, "slpn_plus", encoder=encoder, hidden=label)
        for dataset, labels in LABELS_IN_TURN.items()
        for label in labels
    ]


def all_runs(seeds: Sequence[int], encoder: str) -> Iterator[Run]:
    yield from main_runs("wikigold", "slpn_plus", seeds, encoder)
    yield Run("wikigold", "softmax", encoder=encoder)
    for method in METHODS:
        for dataset in MIT_CORPORA:
            yield from main_runs(dataset, method, seeds, encoder)
    for dataset in MIT_CORPORA:
        yield from random_start_runs(dataset, seeds, encoder)
    for name in VARIANTS:
        yield from variant_runs(name, seeds, encoder)
    yield from map(paper_encoder_run, PAPER_ENCODER_METHODS)
    yield from runs_in_turn(encoder)
    yield Run(MIT_CORPORA[0], SHARED, encoder=encoder)
    yield Run(MIT_CORPORA[0], "slpn_plus", encoder=encoder, fast=True)
    yield Run("wnut17", "slpn_plus", encoder=encoder)
