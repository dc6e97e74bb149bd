"""The tables of docs/speed.md, from results/speed.json."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from slpn_spacy.display.tables import percent

from .documents import markdown
from .runs import MIT_CORPORA, RESULTS, Run

STOCK = "spaCy transformer + ner"
_SPEEDS = ["Queries, words/s", "Articles, words/s", "One query, ms"]


def _speeds(row: dict[str, float], stock: dict[str, float]) -> list[str]:
    return [
        *(f"{row[k]:,.0f} ({row[k] / stock[k]:.1f}×)" for k in ("queries", "articles")),
        f"{row['one_query']:.1f} ({stock['one_query'] / row['one_query']:.1f}×)",
    ]


def _f1(results: dict[str, Any]) -> dict[str, float]:
    """The peers', and that of our stored runs on the same split."""
    ours = Run(MIT_CORPORA[0], "slpn_plus", encoder=results["encoder"])
    runs = {"slpn_plus": ours, "slpn_plus --fast": replace(ours, fast=True)}
    stored = {name: result["paper"]["f1"] for name, run in runs.items() if (result := run.result())}
    return results.get("accuracy", {}) | stored


def _inference(systems: dict[str, Any], f1: dict[str, float]) -> str:
    rows = [
        [
            name,
            percent(f1.get(name)),
            *_speeds(row, systems[STOCK]),
            f"{row['load_seconds']:.1f}",
            f"{row['peak_megabytes']:,.0f}",
        ]
        for name, row in systems.items()
    ]
    return markdown(["", "F1", *_SPEEDS, "Load, s", "Peak MB"], rows)


def _avx2(systems: dict[str, Any]) -> str:
    rows = ([name, *_speeds(row, systems[STOCK])] for name, row in systems.items())
    return markdown(["", *_SPEEDS], rows)


def _encoders(encoders: dict[str, Any]) -> str:
    rows = (
        [f"{name}, {precision}", *_speeds(systems[precision], systems[STOCK])]
        for name, systems in encoders.items()
        for precision in ("int8", "float32")
    )
    return markdown(["`slpn_plus` over", *_SPEEDS], rows)


def _costs(costs: dict[str, float]) -> str:
    rows = (
        [name, f"{cost:.0f} ({cost / costs['The default']:.2f}×)"] for name, cost in costs.items()
    )
    return markdown(["", "CPU per word, µs"], rows)


def _headline(results: dict[str, Any]) -> str:
    names, f1 = ("slpn_plus", "slpn_plus --fast", STOCK), _f1(results)
    ours, fast, stock = (results["inference"][name]["queries"] for name in names)
    own_f1, fast_f1, stock_f1 = (percent(f1.get(name)) for name in names)
    machine = results["machines"]["inference"]
    return (
        f"On {machine}, it tags {ours:,.0f} words a second with every score. That is "
        f"{ours / stock:.1f} times the stock `ner` over the same encoder, at an F1 of {own_f1} "
        f"against {stock_f1}. `slpn train --fast` gives {fast / stock:.1f} times, at {fast_f1}.\n"
    )


def _training(rates: dict[str, float]) -> str:
    rows = ([name, f"{rate:,.0f} ({rate / rates[STOCK]:.1f}×)"] for name, rate in rates.items())
    return markdown(["", "Words/s"], rows)


def _long_documents(sizes: dict[str, Any]) -> str:
    rows = (
        [f"{int(n):,}", f"{r['text']:,.0f}", f"{r['peak_megabytes']:,.0f}"]
        for n, r in sizes.items()
    )
    return markdown(["Characters", "Words/s", "Peak MB"], rows)


def _commands(timings: list[list[Any]]) -> str:
    rows = (
        [f"`{command}`", f"{count:,}", f"{seconds:.1f}", f"{megabytes:,.0f}"]
        for command, count, seconds, megabytes in timings
    )
    return markdown(["Command", "Rows", "Seconds", "Peak MB"], rows)


def _machines(results: dict[str, Any]) -> str:
    parts = defaultdict(list)
    for part, machine in results["machines"].items():
        parts[machine].append(f"`{part}`")
    rows = ([machine, results["encoder"], ", ".join(names)] for machine, names in parts.items())
    return markdown(["Machine", "Encoder", "`--part`"], rows)


def speed_tables() -> dict[str, str]:
    results = json.loads((RESULTS / "speed.json").read_bytes())
    makers: list[Callable[[Any], str]] = [
        _training,
        _long_documents,
        _avx2,
        _encoders,
        _costs,
        _commands,
    ]
    parts = {maker.__name__[1:]: maker for maker in makers}
    tables = {
        f"speed-{p.replace('_', '-')}": make(results[p])
        for p, make in parts.items()
        if p in results
    }
    if "inference" in results:
        tables["speed-inference"] = _inference(results["inference"], _f1(results))
        tables["speed-headline"] = _headline(results)
    return tables | {"speed-machine": _machines(results)}
