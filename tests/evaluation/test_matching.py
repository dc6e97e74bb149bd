import random

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from nervaluate import Evaluator
from spacy.tokens import Doc

from slpn_spacy import SlpnError, evaluate

SPAN = st.tuples(st.integers(0, 12), st.integers(0, 4), st.sampled_from("AB"))
DOCUMENT = st.lists(SPAN, max_size=6, unique=True).map(
    lambda spans: [{"start": s, "end": s + n, "label": label} for s, n, label in sorted(spans)]
)


@given(st.lists(st.tuples(DOCUMENT, DOCUMENT), min_size=1, max_size=4))
def test_counts_equal_nervaluates_in_any_order(pairs):
    from slpn_spacy.data.records import Entity, Record
    from slpn_spacy.evaluation.matching import match, scheme_scores

    gold, predicted = map(list, zip(*pairs, strict=True))
    theirs = Evaluator(gold, predicted, tags=["A", "B"], loader="dict").evaluate()

    def records(documents):
        shuffled = [random.Random(0).sample(spans, len(spans)) for spans in documents]
        return [
            Record("", [Entity(s["start"], s["end"] + 1, s["label"]) for s in d]) for d in shuffled
        ]

    ours = match(records(gold), records(predicted))
    tables = [(ours.records.sum(axis=0), theirs["overall"])]
    tables += [(ours.labels[label], results) for label, results in theirs["entities"].items()]
    for counts, results in tables:
        assert scheme_scores(counts) == {name: vars(result) for name, result in results.items()}


GOLD = [["O", "O"], ["B-A", "L-A", "U-A", "O"]]
PREDICTED = [["O", "B-C"], ["B-A", "O", "B-A", "O"]]


def as_conll(tags):
    return "\n".join("".join(f"word\t{tag}\n" for tag in row) for row in tags)


def as_docs(tags):
    ents = [[tag.replace("L-", "I-").replace("U-", "B-") for tag in row] for row in tags]
    return [Doc(spacy.vocab.Vocab(), ["word"] * len(row), ents=row) for row in ents]


def as_spans(tags):
    return [
        [{"start": e.start, "end": e.end, "label": e.label_} for e in d.ents] for d in as_docs(tags)
    ]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        *((form, form) for form in (list, as_conll, as_docs, as_spans)),
        *((list, as_spans), (as_spans, as_conll), (as_conll, as_docs), (as_docs, list)),
    ],
)
def test_every_form_gives_the_same_counts(first, second):
    schemes = evaluate(first(GOLD), second(PREDICTED))["models"][0]["schemes"]
    counts = {
        name: [s["correct"], s["incorrect"], s["partial"], s["spurious"]]
        for name, s in schemes.items()
    }
    assert counts == {
        "strict": [1, 1, 0, 1],
        "exact": [1, 1, 0, 1],
        "partial": [1, 0, 1, 1],
        "ent_type": [2, 0, 0, 1],
    }


@pytest.mark.parametrize(("inclusive", "partial"), [(False, 0), (True, 1)])
def test_the_offset_convention(inclusive, partial):
    gold, predicted = ([[{"start": s, "end": s + 2, "label": "A"}]] for s in (0, 2))
    metrics = evaluate(gold, predicted, inclusive_end=inclusive)
    assert metrics["models"][0]["schemes"]["partial"]["partial"] == partial


def test_documents_that_do_not_line_up_are_named():
    with pytest.raises(SlpnError, match=r"Document 2 differs.*'b'.*'c'"):
        evaluate("a\tO\n\nb\tO\n", "a\tO\n\nc\tO\n")
    with pytest.raises(SlpnError, match=r"Document 2 .*without a partner"):
        evaluate(GOLD, PREDICTED[:1])


def test_texts_may_differ_in_whitespace(write):
    predicted = write("a.jsonl", [{"text": "In  Osk.", "label": [[4, 7, "A"]]}])
    assert evaluate("In O\nOsk B-A\n. O\n", predicted)["models"][0]["schemes"]["strict"]["f1"] == 1


def test_a_repeated_prediction_is_spurious():
    span = {"start": 0, "end": 1, "label": "A"}
    (entry,) = evaluate([[span]], [[span, span]])["models"]
    assert entry["schemes"]["strict"]["spurious"] == entry["error_kinds"]["spurious"]["count"] == 1
