"""The tables of docs/speed.md, from results/speed.json."""

import json
from collections.abc import Callable
from typing import Any

from slpn_spacy.display.tables import percent

from .documents import markdown
from .runs import RESULTS

_STOCK = "spaCy transformer + ner"


def _inference(systems: dict[str, Any]) -> str:
    stock = systems[_STOCK]
    header = [
        "",
        "F1",
        "Queries, words/s",
        "Articles, words/s",
        "One query, ms",
        "Load, s",
        "Peak MB",
    ]
    rows = [
        [
            name,
            percent(row.get("f1")),
            *(f"{row[k]:,.0f} ({row[k] / stock[k]:.1f}×)" for k in ("queries", "articles")),
            f"{row['one_query']:.1f} ({stock['one_query'] / row['one_query']:.1f}×)",
            f"{row['load_seconds']:.1f}",
            f"{row['peak_megabytes']:,.0f}",
        ]
        for name, row in systems.items()
    ]
    return markdown(header, rows)


def _headline(results: dict[str, Any]) -> str:
    ours, stock = (results["inference"][name] for name in ("slpn_plus", _STOCK))
    return (
        f"On {results['machine']}, it tags {ours['queries']:,.0f} words a second with every score: "
        f"{ours['queries'] / stock['queries']:.1f} times the stock `ner` over the same encoder, at "
        f"an F1 of {percent(ours['f1'])} against {percent(stock['f1'])}.\n"
    )


def _training(rates: dict[str, float]) -> str:
    rows = ([name, f"{rate:,.0f} ({rate / rates[_STOCK]:.1f}×)"] for name, rate in rates.items())
    return markdown(["", "Words/s"], rows)


def _long_documents(sizes: dict[str, Any]) -> str:
    rows = (
        [f"{int(n):,}", f"{r['text']:,.0f}", f"{r['peak_megabytes']:,.0f}"]
        for n, r in sizes.items()
    )
    return markdown(["Characters", "Words/s", "Peak MB"], rows)


def _methods(rates: dict[str, float]) -> str:
    return markdown(
        ["Method", "Words/s"], ([f"`{m}`", f"{rate:,.0f}"] for m, rate in rates.items())
    )


def _memory(readings: dict[str, float]) -> str:
    return markdown(
        ["Queries", "Peak MB"], ([f"{int(n):,}", f"{mb:,.0f}"] for n, mb in readings.items())
    )


def _commands(figures: dict[str, float]) -> str:
    annotate, pipe = figures["annotate_words_per_second"], figures["pipe_words_per_second"]
    scoring = f"{figures['evaluate_seconds']:.0f} s and {figures['evaluate_megabytes']:,.0f} MB"
    rows = [
        ["`slpn annotate`, once the model is loaded", f"{annotate:,.0f} words/s"],
        ["As a share of `nlp.pipe` on the same texts", f"{annotate / pipe:.0%}"],
        ["A billion words at that rate, on one such machine", f"{1e9 / annotate / 3600:.0f} hours"],
        ["`slpn evaluate` on 100,000 sentences from files", scoring],
    ]
    return markdown(["", "Measured"], rows)


def speed_tables() -> dict[str, str]:
    results = json.loads((RESULTS / "speed.json").read_bytes())
    makers: list[Callable[[Any], str]] = [
        _inference,
        _training,
        _long_documents,
        _methods,
        _memory,
        _commands,
    ]
    parts = {maker.__name__[1:]: maker for maker in makers}
    tables = {
        f"speed-{p.replace('_', '-')}": make(results[p])
        for p, make in parts.items()
        if p in results
    }
    if "inference" in results:
        tables["speed-headline"] = _headline(results)
    return tables | {
        "speed-machine": f"Measured on {results['machine']}, with {results['encoder']}.\n"
    }
