"""`python -m scripts.drift_results`: how often the drift check raises an alarm, rightly or not."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from typer import Option

from slpn_spacy.cli.app import new_app, run
from slpn_spacy.components.loading import drift_profile
from slpn_spacy.data.datasets import DATASETS
from slpn_spacy.data.docbin import to_record
from slpn_spacy.data.records import Record, count_labels
from slpn_spacy.data.split import shuffled
from slpn_spacy.progress import track
from slpn_spacy.scoring.drift import Profile

from .documents import markdown, update_documents
from .forms import typed
from .provenance import RESULTS, commit
from .runs import Run, corpus, save_json

_STORED = RESULTS / "drift.json"
_FEW, _MANY, _DRAWS = 200, 200_000, 1000
_OTHER_SENTENCES = 1000
"""Of another corpus, the most to draw from."""

app = new_app(__doc__)


def _held_out(dataset: str) -> list[Record]:
    """The test sentences, less those that are in test only for having a left-out label."""
    ours = Run(dataset, "slpn_plus")
    test = ours.split.test
    if dataset == "wikigold":
        articles = {record.document for record in test}
        return [typed(record) for record in corpus(dataset) if record.document in articles]
    return [record for record in test if count_labels([record]).keys().isdisjoint(ours.left_out)]


def alarm_rate(profile: Profile, annotated: Sequence[Record], rows: int) -> float:
    """Over draws of that many rows, with replacement. A draw's tally is the sum of its rows'."""
    each, empty = np.array([profile.tally([r]).now for r in annotated]), profile.tally()
    chances = np.full(len(each), 1 / len(each))
    times = np.random.default_rng(0).multinomial(rows, chances, _DRAWS)
    tallies = (replace(empty, now=sums.tolist()) for sums in np.tensordot(times, each, 1))
    return sum(bool(tally.changes()) for tally in tallies) / _DRAWS


def _measure(dataset: str) -> dict[str, Any]:
    nlp = Run(dataset, "slpn_plus").pipeline()
    profile = drift_profile(nlp)
    assert profile is not None

    def annotated(records: Sequence[Record]) -> list[Record]:
        docs = nlp.pipe(record.text for record in records)
        return [to_record(doc) for doc in track(docs, dataset, len(records))]

    others = {
        name: annotated(shuffled(_held_out(name), 0)[:_OTHER_SENTENCES])
        for name in DATASETS
        if name != dataset
    }
    own = annotated(_held_out(dataset))
    return {
        "commit": commit(),
        "sentences": len(own),
        "false_alarms": [alarm_rate(profile, own, rows) for rows in (_FEW, _MANY)],
        "alarms": {name: alarm_rate(profile, rows, _FEW) for name, rows in others.items()},
    }


def drift_tables() -> dict[str, str]:
    stored = json.loads(_STORED.read_bytes())
    found = {DATASETS[name].title: stored[name] for name in DATASETS if name in stored}
    false_alarms = (
        [title, f"{each['sentences']:,}", *(f"{rate:.1%}" for rate in each["false_alarms"])]
        for title, each in found.items()
    )
    alarms = (
        [title, *(f"{each['alarms'][n]:.1%}" if n in each["alarms"] else "" for n in DATASETS)]
        for title, each in found.items()
    )
    return {
        "false-alarms": markdown(
            ["Pipeline", "Test sentences", f"{_FEW} rows", f"{_MANY:,} rows"], false_alarms
        ),
        "true-alarms": markdown(["Pipeline", *(d.title for d in DATASETS.values())], alarms),
    }


@app.command()
def main(
    dataset: Annotated[
        list[str] | None, Option(help="Measure only this corpus's pipeline, and keep the rest.")
    ] = None,
) -> None:
    stored = json.loads(_STORED.read_bytes()) if dataset and _STORED.exists() else {}
    save_json(_STORED, stored | {name: _measure(name) for name in dataset or DATASETS})
    update_documents(drift_tables())


if __name__ == "__main__":
    run(app)
