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
    assert entry["confidence"]["average_precision"] == 1 / 2
    assert entry["confidence"]["threshold"] == 0.9
    overall = entry["confidence"]["all"]
    assert (overall["accepted_share"], overall["accepted_precision"]) == (0.4, 0.5)
    assert {
        kind: (v["count"], v["auroc"]["confidence"]) for kind, v in entry["error_kinds"].items()
    } == {
        "wrong_type": (1, 0),
        "wrong_boundary": (1, 1),
        "spurious": (1, 1),
        "unknown": (1, 1),
        "missed": (1, None),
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


def test_intervals_resample_whole_documents():
    gold = [Record("a", [span(0, "A")], document=str(i // 100)) for i in range(400)]
    guess = gold[:200] + [Record("a", [span(0, "B")])] * 200
    assert compare(gold, {"m": guess}).metrics["models"][0]["f1_intervals"]["strict"] == [0, 1]


def reading(word, label, words=1):
    return dict(zip(("start", "end", "label"), span(word, label, words), strict=False))


@pytest.mark.parametrize("indent", [0, 3])
def test_alternatives_and_likely_misses(indent):
    def moved(start, end, label, **_):
        return {"start": start + indent, "end": end + indent, "label": label}

    def guess(word, label, *readings, **scores):
        scores["alternatives"] = [moved(**each) for each in readings]
        return Entity(**moved(**reading(word, label)), scores=scores)

    gold = Record(TEXT, [span(0, "A"), span(1, "A", 2), span(4, "A"), span(5, "A"), span(6, "A")])
    entities = [
        guess(0, "B", *(reading(0, label) for label in "CDEA")),
        guess(1, "A", reading(1, "B"), reading(1, "A", 2)),
        guess(3, "A"),
    ]
    missed = [guess(word, label, confidence=0.5) for word, label in ((4, "A"), (5, "B"), (7, "A"))]
    predicted = Record(" " * indent + TEXT, entities, missed=[*missed, missed[-1]])
    entry = compare([gold], {"m": [predicted]}).metrics["models"][0]
    assert entry["alternatives"] == {"wrong_entities": 2, "right_in_first_3": 0.5}
    assert entry["missed"] == {
        "spans": 4,
        "missed_entities": 3,
        "recall": 1 / 3,
        "precision": 1 / 4,
        "overlap_recall": 2 / 3,
        "overlap_precision": 2 / 4,
        "calibration_error": 0.25,
    }


def test_an_entity_is_held_only_if_every_word_of_it_is_hidden():
    names = [span(0, "A", 2), span(4, "B", 2)]
    gold = [Record(TEXT, names, document="x"), Record(TEXT, document="x"), Record(TEXT)]
    scores = [(*span(i, "").range, s) for i, s in enumerate([0.9, 0.8, 0.5, 0, 0.9, 0.25, 0, 0])]
    entities = [span(0, "B"), span(1, "B"), span(4, "B")]
    first = Record(TEXT, entities, cover=[span(0, "", 6)], cover_scores=scores)
    predicted = [first, *[Record(TEXT, cover=[])] * 2]
    hiding = compare(gold, {"m": predicted}).metrics["models"][0]["hiding"]
    assert hiding["entities"] == {
        "held": 0.5,
        "words_hidden": 3 / 24,
        "documents_without_leak": 0.5,
        "held_by_label": {"A": 1, "B": 0},
    }
    assert [hiding["cover"][key] for key in ("held", "words_hidden")] == [1, 6 / 24]
    assert hiding["curve"]["held"] == [0.5, 1]
    assert hiding["curve"]["words_hidden"] == pytest.approx([3 / 24, 5 / 24])


def test_review_queue_shares():
    gold = [Record("a", [span(0, "A")])] * 10
    predicted = [
        Record("a", [] if i in (0, 5) else gold[i].entities, uncertainty=1 - i / 10)
        for i in range(10)
    ]
    assert compare(gold, {"model": predicted}).metrics["models"][0]["review"][
        "top_20%"
    ] == pytest.approx({"uncertainty": 0.5, "random": 0.2, "best_possible": 1})
