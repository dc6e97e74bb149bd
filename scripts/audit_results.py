"""`python -m scripts.audit_results`: `slpn audit` against cleanlab, on planted mistakes."""

import json
import time
from collections.abc import Mapping, Sequence
from statistics import mean
from typing import Annotated, Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from typer import Option

from slpn_spacy.cli.app import new_app, run
from slpn_spacy.components.ner import DEFAULT_ENCODER
from slpn_spacy.data.records import Record
from slpn_spacy.display.tables import percent
from slpn_spacy.review.audit.evidence import WEIGHTS, features
from slpn_spacy.review.audit.findings import suspects
from slpn_spacy.review.audit.fixes import mentions_of, propose
from slpn_spacy.review.audit.mentions import Corpus
from slpn_spacy.review.audit.probed import Probed, probe
from slpn_spacy.scoring.tags import TagSet
from slpn_spacy.scoring.truth import Truth

from .documents import markdown, update_documents
from .planting import KINDS, SPURIOUS, plant
from .provenance import RESULTS, commit
from .runs import corpus, save_json

_STORED = RESULTS / "audit.json"
_NAMES = {"wikigold": "wikigold", "mit_restaurant": "Restaurant", "wnut17": "WNUT17"}
_FITTED_ON, _FITTING_SEED, _SEEDS = ("wikigold", "mit_restaurant"), 0, (1, 2, 3)
_PLANTED_SHARE, _TOP = 0.05, 50
_METHODS = {
    "audit": "`slpn audit`",
    "cleanlab": "cleanlab",
    "cleanlab_labels": "cleanlab, on labels",
}

app = new_app(__doc__)


def _fit() -> None:
    """Each corpus weighs the same. A fix is right if it restores its record's labels."""
    rows, right, weights = [], [], []
    for name in _FITTED_ON:
        spoiled, _ = plant(corpus(name), _PLANTED_SHARE, _FITTING_SEED, (*KINDS, SPURIOUS))
        truth, labels, scores = probe(spoiled, DEFAULT_ENCODER, "en", _FITTING_SEED)
        given, clean = Corpus(truth), Corpus(Truth.of(truth.words, corpus(name), labels))
        true = {entity[:3] for entity in clean.entities}
        lost = {given.owners[start] for start, _, _ in true - {e[:3] for e in given.entities}}
        fixes = propose(given, scores, labels)
        mends = [
            true.isdisjoint(entity[:3] for entity in fix.old)
            and (fix.new[:3] in true if fix.new else given.owners[fix.range[0]] not in lost)
            for fix in fixes
        ]
        rows.append(features(fixes, mentions_of(given, fixes)))
        right += mends
        weights += [500 / sum(mends)] * len(mends)
    model = LogisticRegression(fit_intercept=False, max_iter=1000)
    model.fit(np.concatenate(rows), right, weights)
    print(json.dumps(dict(zip(WEIGHTS, model.coef_[0].round(2).tolist(), strict=True)), indent=4))


def _cleanlab(probed: Probed) -> dict[str, np.ndarray]:
    """Each record's doubt: from the BIOES tags, and from their labels alone."""
    from cleanlab.token_classification.rank import get_label_quality_scores

    truth, tag_set = probed.truth, TagSet(len(probed.labels))
    tags, probabilities = truth.tags(tag_set.n_labels).clip(min=0), np.exp(probed.scores)
    merged = np.column_stack([probabilities[:, 0], tag_set.by_role(probabilities).sum(axis=1)])
    classes = np.where(tags > 0, 1 + tag_set.labels(tags), 0)
    doubts, bounds = {}, truth.words.bounds[1:-1]
    for name, given, predicted in (
        ("cleanlab", tags, probabilities),
        ("cleanlab_labels", classes, merged),
    ):
        sentences = [part.tolist() for part in np.split(given, bounds)]
        doubts[name] = 1 - get_label_quality_scores(sentences, np.split(predicted, bounds))[0]
    return doubts


def _measure(clean: Sequence[Record], seed: int) -> dict[str, Any]:
    spoiled, planted = plant(clean, _PLANTED_SHARE, seed)
    started = time.process_time()
    probed = probe(spoiled, DEFAULT_ENCODER, "en", seed)
    passages = suspects(spoiled, probed)
    seconds = time.process_time() - started
    numbers = {record.origin: index for index, record in enumerate(spoiled)}
    doubt, mended = np.zeros(len(clean)), np.zeros(len(clean), dtype=bool)
    for passage in reversed(passages):
        index, first = numbers[passage.source.origin], passage.findings[0]
        doubt[index] = passage.errors
        mended[index] = first[:3] in [entity[:3] for entity in clean[index].entities]
    is_planted = np.isin(np.arange(len(clean)), list(planted))
    result: dict[str, Any] = {"planted": len(planted), "seconds": seconds}
    for name, scores in {"audit": doubt, **_cleanlab(probed)}.items():
        order = np.argsort(-scores, kind="stable")
        result[name] = _ranking(order, planted)
        result[name]["average_precision"] = average_precision_score(is_planted, scores)
    read = np.argsort(-doubt)[: len(planted)]
    result["right_fix"] = mended[read][is_planted[read]].mean()
    return result


def _ranking(order: np.ndarray, planted: Mapping[int, str]) -> dict[str, Any]:
    kinds = [planted.get(index) for index in order[: len(planted)].tolist()]
    found = {kind: kinds.count(kind) / list(planted.values()).count(kind) for kind in KINDS}
    return {"top": mean(kind is not None for kind in kinds[:_TOP]), **found}


def audit_tables() -> dict[str, str]:
    stored = json.loads(_STORED.read_bytes())
    measures = ("top", "average_precision", *KINDS)
    rankings = [
        [
            _NAMES[name],
            title,
            *(percent(mean(r[method][key] for r in stored[name])) for key in measures),
        ]
        for name in _NAMES
        for method, title in _METHODS.items()
    ]
    runs = [
        [
            title,
            f"{stored[name][0]['planted']:,}",
            percent(mean(result["right_fix"] for result in stored[name])),
            f"{mean(result['seconds'] for result in stored[name]):.0f}",
        ]
        for name, title in _NAMES.items()
    ]
    header = ["Corpus", "Ranking", f"Top {_TOP}", "Average precision", *map(str.capitalize, KINDS)]
    return {
        "audit-ranking": markdown(header, rankings),
        "audit-runs": markdown(
            ["Corpus", "Mistakes", "First suggestion right", "CPU seconds"], runs
        ),
    }


@app.command()
def main(
    fit: Annotated[bool, Option("--fit", help="Print the weights of the evidence.")] = False,
) -> None:
    if fit:
        _fit()
        return
    results = {name: [_measure(corpus(name), seed) for seed in _SEEDS] for name in _NAMES}
    save_json(_STORED, {"commit": commit(), **results})
    update_documents(audit_tables())


if __name__ == "__main__":
    run(app)
