import numpy as np
import pytest

from slpn_spacy.data.records import Entity, Record
from slpn_spacy.evaluation.comparison import compare
from slpn_spacy.evaluation.confidence import calibration_error
from slpn_spacy.evaluation.paper import weighted

TEXT = "a b c d e f g h"


def span(word, label, words=1, **scores):
    return Entity(2 * word, 2 * (word + words) - 1, label, scores)


GOLD = Record(TEXT, [span(0, "A"), span(1, "A"), span(2, "NEW"), span(3, "A", 2), span(6, "NEW")])
PREDICTED = Record(
    TEXT,
    [
        span(0, "A", vacuity=0.1, confidence=0.9, needs_review=False),
        span(1, "B", vacuity=0.2, confidence=0.95, needs_review=False),
        span(2, "A", vacuity=0.5, confidence=0.3, needs_review=True),
        span(3, "A", vacuity=0.7, confidence=0.4, needs_review=True),
        span(7, "A", vacuity=0.3, confidence=0.2, needs_review=True),
    ],
    queries=[span(3, "", 2, vacuity=0.6), span(6, "", vacuity=0.9)],
    unknown=[span(4, "?"), span(5, "?", 2), span(7, "?")],
)


@pytest.fixture(scope="module")
def entry():
    return compare([GOLD], {"model": [PREDICTED]}, unknown_labels=["NEW"]).metrics["models"][0]


def test_equation_12():
    assert weighted(75.13, 51.34, 3872, 1063) == pytest.approx(70.01, abs=0.005)


def test_three_partitions(entry):
    paper = entry["paper"]
    assert paper["partitions"] == {"shared": 3, "predicted_only": 2, "gold_only": 2}
    assert paper["f1"] == pytest.approx(2 * 1 / (3 + 4))
    assert paper["ood"]["vacuity"] == pytest.approx({"auroc": 5 / 6, "aupr": (1 + 2 / 3) / 2})
    assert paper["wrong_span"]["vacuity"]["auroc"] == pytest.approx(6 / 10)
    assert paper["weighted"]["vacuity"]["auroc"] == pytest.approx(3 / 5 * 5 / 6 + 2 / 5 * 6 / 10)


def test_the_users_measures(entry):
    assert entry["confidence"]["error"]["auroc"] == 3 / 4
    assert entry["confidence"]["wrong_span"]["auroc"] == pytest.approx(5 / 6)
    overall = entry["confidence"]["all"]
    assert (overall["accepted_share"], overall["accepted_precision"]) == (0.4, 0.5)
    assert {
        kind: (v["count"], v["auroc"]["confidence"]) for kind, v in entry["error_kinds"].items()
    } == {
        "wrong_type": (1, 0),
        "wrong_boundary": (1, 1),
        "spurious": (1, 1),
        "unknown": (1, 1),
    }
    assert entry["discovery"] == pytest.approx(
        {
            "spans": 3,
            "precision": 1 / 3,
            "recall": 0.5,
            "f1": 0.4,
            "exact_f1": 0,
            "words_flagged": 0.5,
        }
    )


def test_a_task_with_one_class_has_a_reason():
    result = compare([GOLD], {"model": [PREDICTED]}).metrics["models"][0]["paper"]["weighted"][
        "vacuity"
    ]
    assert result["auroc"] is None and "one class" in result["reason"]


def test_calibration_error_uses_equal_counts_and_ignores_order():
    confidence = np.repeat(np.arange(10) / 10 + 0.05, 2)
    assert calibration_error(confidence, confidence > 0.5) == pytest.approx(0.25)
    assert calibration_error(np.full(20, 0.5), np.arange(20) < 10) == 0


def test_paired_intervals_see_a_small_steady_difference():
    gold = [Record("a", [span(0, "A")])] * 400
    better, worse = (
        gold[:right] + [Record("a", [span(0, "B")])] * (400 - right) for right in (210, 200)
    )
    metrics = compare(gold, {"better": better, "worse": worse}).metrics
    assert metrics["models"][1]["f1_intervals"]["strict"] == pytest.approx(
        [0.451, 0.549], abs=0.008
    )
    assert metrics["differences"][0]["f1_intervals"]["strict"] == pytest.approx(
        [0.01, 0.04], abs=0.005
    )


def test_review_queue_shares():
    gold = [Record("a", [span(0, "A")])] * 10
    predicted = [
        Record("a", [] if i in (0, 5) else gold[i].entities, uncertainty=-i) for i in range(10)
    ]
    assert compare(gold, {"model": predicted}).metrics["models"][0]["review"][
        "top_20%"
    ] == pytest.approx(
        {"uncertainty": 0.5, "random": 0.2, "longest_first": 0.2, "best_possible": 1}
    )
