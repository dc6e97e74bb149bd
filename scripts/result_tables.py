"""The tables of docs/results.md, from the stored runs."""

import json
import statistics
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from slpn_spacy.data.datasets import DATASETS
from slpn_spacy.data.records import MEASURES
from slpn_spacy.display.tables import dig, percent
from slpn_spacy.evaluation.paper import PARTITIONS

from .documents import markdown
from .plan import (
    PAPER_ENCODER_METHODS,
    SHARED,
    VARIANTS,
    main_runs,
    paper_encoder_run,
    random_start_runs,
    runs_in_turn,
    variant_runs,
)
from .runs import METHODS, MIT_CORPORA, RESULTS, Run

Result = dict[str, Any]

MEASURE_PATHS = {
    "F1": "paper.f1",
    "OOD AUROC": "paper.ood.vacuity.auroc",
    "OOD AUPR": "paper.ood.vacuity.aupr",
    "Error AUROC": "confidence.error.auroc",
    "Wrong-span AUROC": "confidence.wrong_span.auroc",
    "Calibration error, in domain": "confidence.in_domain.calibration_error",
    "Calibration error, all": "confidence.all.calibration_error",
    "Discovery F1": "discovery.f1",
}
_PATHS = MEASURE_PATHS | {
    "Average precision": "confidence.average_precision",
    "Strict F1, left-out entities included": "strict_f1",
    "Accepted, in domain": "confidence.in_domain.accepted_share",
    "Precision of the accepted, in domain": "confidence.in_domain.accepted_precision",
    "Accepted, all": "confidence.all.accepted_share",
    "Precision of the accepted, all": "confidence.all.accepted_precision",
    "Discovery F1, exact boundaries": "discovery.exact_f1",
    "Words flagged as unknown": "discovery.words_flagged",
    "Right reading among three alternatives": "alternatives.right_in_first_3",
    "Likely misses: recall": "missed.recall",
    "Likely misses: precision": "missed.precision",
}
_IN_TURN = ("OOD AUROC", "Discovery F1", "Discovery F1, exact boundaries")


def mean(results: Sequence[Result], path: str) -> float | None:
    values = [dig(result, *path.split(".")) for result in results]
    return None if not values or None in values else statistics.mean(values)


def spread(results: Sequence[Result], path: str) -> str:
    """The mean, with the standard deviation if there are several seeds."""
    center = mean(results, path)
    if center is None or len(results) == 1:
        return percent(center)
    deviation = statistics.stdev(dig(result, *path.split(".")) for result in results)
    return f"{percent(center)} ± {percent(deviation)}"


def _measures(heading: Sequence[str], rows: Mapping[Any, Sequence[Result]]) -> str:
    """A row per group of runs. Its key is the cells under `heading`."""
    cells = [
        [
            *names,
            str(len(results)),
            *(spread(results, path) for path in MEASURE_PATHS.values()),
            _commits(results),
        ]
        for names, results in rows.items()
        if results
    ]
    return markdown([*heading, "Seeds", *MEASURE_PATHS, "Commit"], cells)


def _commits(results: Sequence[Result]) -> str:
    return ", ".join(sorted({result["commit"] for result in results}))


def _title(dataset: str) -> str:
    return DATASETS[dataset].title.removeprefix("MIT ")


def _stored(*runs: Run) -> list[Result]:
    return [result for run in runs if (result := run.result())]


@cache
def _published(dataset: str) -> dict[str, Result]:
    methods = json.loads((RESULTS / "published.json").read_bytes())[dataset]
    return {method: {"paper": figures} for method, figures in methods.items()}


class ResultTables:
    def __init__(self, seeds: Sequence[int], encoder: str) -> None:
        self._seeds, self._encoder = seeds, encoder
        self._results = {
            (dataset, method): _stored(*main_runs(dataset, method, seeds, encoder))
            for dataset in MIT_CORPORA
            for method in METHODS
        }
        self._random_start = {
            (dataset, "slpn"): _stored(*random_start_runs(dataset, seeds, encoder))
            for dataset in MIT_CORPORA
        }

    def all(self) -> dict[str, str]:
        return {
            "headline": self._headline(),
            "default-model": self._default_model(),
            "methods": self._methods(),
            "paper-table-2": self._paper_task("weighted"),
            "paper-table-3": self._paper_sizes(),
            "paper-table-4": self._paper_task("ood"),
            "paper-table-5": self._paper_task("wrong_span"),
            "variants": self._variants(),
            "paper-encoder": self._paper_encoder(),
            "shared-encoder": self._shared_encoder(),
            "distilled": self._distilled(),
            "labels-in-turn": self._labels_in_turn(),
        }

    def _triple(self, method: str, path: str) -> str:
        return " / ".join(percent(mean(self._results[d, method], path)) for d in MIT_CORPORA)

    def _headline(self) -> str:
        def best(name: str) -> str:
            paths = [MEASURE_PATHS[name].replace("vacuity", measure) for measure in MEASURES]
            tops = [
                max(
                    mean([result], path) or 0 for result in _published(d).values() for path in paths
                )
                for d in MIT_CORPORA
            ]
            return " / ".join(map(percent, tops)) if all(tops) else ""

        names = ("F1", "OOD AUROC", "OOD AUPR", "Error AUROC", "Discovery F1")
        rows = [
            [name, best(name), self._triple("slpn_plus", MEASURE_PATHS[name])] for name in names
        ]
        in_turn = [
            dig(result, *MEASURE_PATHS["OOD AUROC"].split("."))
            for result in _stored(*runs_in_turn(self._encoder))
        ]
        if in_turn:
            name = f"OOD AUROC, each of {len(in_turn)} labels left out in turn"
            figures = f"mean {percent(statistics.mean(in_turn))}, worst {percent(min(in_turn))}"
            rows.insert(2, [name, "", figures])
        return markdown(
            ["Restaurant / Movie-Simple / Movie-Complex", "Best in the paper", "`slpn_plus`"], rows
        )

    def _default_model(self) -> str:
        columns = {_title(d): self._results[d, "slpn_plus"] for d in MIT_CORPORA}
        columns["wikigold"] = _stored(
            *main_runs("wikigold", "slpn_plus", self._seeds, self._encoder)
        )
        columns["WNUT17"] = _stored(Run("wnut17", "slpn_plus", encoder=self._encoder))
        rows = [["Seeds", *(str(len(results)) for results in columns.values())]]
        for name, path in _PATHS.items():
            rows.append([name, *(spread(results, path) for results in columns.values())])
        return markdown(["", *columns], [*rows, ["Commit", *map(_commits, columns.values())]])

    def _ours(self, dataset: str, method: str) -> Iterator[tuple[str, list[Result]]]:
        """The method's results, in each form that has some, with what to add to its name."""
        key = dataset, method
        forms = {"": self._results[key], ", random start": self._random_start.get(key, [])}
        return ((form, results) for form, results in forms.items() if results)

    def _methods(self) -> str:
        rows = {
            (_title(dataset), f"`{method}`{form}"): results
            for dataset, method in self._results
            for form, results in self._ours(dataset, method)
        }
        return _measures(["Corpus", "Method"], rows)

    def _beside_published(self) -> Iterator[tuple[list[str], list[Result]]]:
        for dataset, method in self._results:
            if method in _published(dataset):
                yield [_title(dataset), f"`{method}`, published"], [_published(dataset)[method]]
            for form, results in self._ours(dataset, method):
                yield [_title(dataset), f"`{method}`, ours{form}"], results

    def _paper_task(self, task: str) -> str:
        def pair(results: list[Result], measure: str) -> str:
            values = [mean(results, f"paper.{task}.{measure}.{kind}") for kind in ("auroc", "aupr")]
            return "-" if None in values else " / ".join(map(percent, values))

        rows = [
            [
                *names,
                *(pair(results, measure) for measure in MEASURES),
                percent(mean(results, MEASURE_PATHS["F1"])),
            ]
            for names, results in self._beside_published()
        ]
        return markdown(["Corpus", "Method", *map(str.capitalize, MEASURES), "F1"], rows)

    def _paper_sizes(self) -> str:
        rows = [
            [*names, *(f"{mean(results, f'paper.partitions.{part}'):,.0f}" for part in PARTITIONS)]
            for names, results in self._beside_published()
        ]
        return markdown(["Corpus", "Method", "Shared", "Predicted only", "Gold only"], rows)

    def _variants(self) -> str:
        rows = {
            (name.replace("_", " "),): _stored(*variant_runs(name, self._seeds, self._encoder))
            for name in VARIANTS
        }
        return _measures(["Restaurant"], rows)

    def _paper_encoder(self) -> str:
        rows = {
            (f"`{method}`", Path(run.encoder).name): _stored(run)
            for method in PAPER_ENCODER_METHODS
            for run in (Run(MIT_CORPORA[0], method, 0, self._encoder), paper_encoder_run(method))
        }
        return _measures(["Method", "Encoder"], rows)

    def _shared_encoder(self) -> str:
        runs = [Run(MIT_CORPORA[0], method, 0, self._encoder) for method in ("slpn_plus", SHARED)]
        return _measures(["Method"], {(f"`{run.method}`",): _stored(run) for run in runs})

    def _distilled(self) -> str:
        rows = {
            (name,): _stored(Run(MIT_CORPORA[0], "slpn_plus", 0, self._encoder, fast=fast))
            for name, fast in (("The default", False), ("`--fast`", True))
        }
        return _measures(["Restaurant"], rows)

    def _labels_in_turn(self) -> str:
        paths = {name: _PATHS[name] for name in _IN_TURN}
        rows = [
            [_title(run.dataset), run.hidden, *(spread(results, p) for p in paths.values())]
            for run in runs_in_turn(self._encoder)
            for results in [_stored(run)]
        ]
        return markdown(["Corpus", "Left out", *paths], rows)
