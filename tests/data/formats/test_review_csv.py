import csv
import io
import random

import pytest

from slpn_spacy import SlpnError
from slpn_spacy.data.formats.review_csv import queue_csv
from slpn_spacy.data.read import read_files
from slpn_spacy.data.records import Entity, Record

QUEUE = [
    Record("=Osk opens\r\non May 5, in Elm", [Entity(1, 4, "LOC"), Entity(15, 20, "DATE")]),
    Record("word " * 8000 + "Brill", [Entity(40_000, 40_005, "LOC")]),
    Record("nothing"),
]


@pytest.fixture
def rows():
    return list(csv.DictReader(io.StringIO(queue_csv(QUEUE).decode("utf-8-sig"), newline="")))


@pytest.fixture
def saved(rows, write):
    """The records, once a spreadsheet has sorted the rows and saved them with semicolons."""

    def saved():
        output = io.StringIO()
        writer = csv.DictWriter(output, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(random.Random(0).sample(rows, len(rows)))
        return read_files([write("queue.csv", output.getvalue())])

    return saved


def spans(record):
    return [(record.text[e.start : e.end], e.label) for e in record.entities]


def test_checked_passages_survive_sorting_and_dates(rows, saved):
    for row in rows:
        row["checked"] = "x" if row["text"] else ""
    rows[2]["span"] = "5-May"
    assert [(r.text, spans(r), r.unannotated) for r in saved()] == [
        (r.text, spans(r), ()) for r in QUEUE
    ]


def test_nothing_is_gold_until_a_person_touches_it(rows, saved):
    with pytest.raises(SlpnError, match="column `checked`"):
        saved()
    rows[1]["label"] = "ORG"
    rows.append({"passage": "1", "span": "Elm", "label": "LOC"})
    (record,) = saved()
    assert spans(record) == [("Osk", "ORG"), ("Elm", "LOC")]
    assert [record.text[a:b] for a, b in record.unannotated] == ["=", "opens\r\non May 5, in"]


def test_a_retyped_span_with_its_old_offsets_is_refused(rows, saved):
    rows[2] |= {"span": "5", "checked": "x"}
    with pytest.raises(SlpnError, match="clear its start and end"):
        saved()


def test_cells_are_safe_and_short_and_the_text_stands_once(rows):
    cells = [cell for row in rows for cell in row.values()]
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@")) or len(cell) > 16_000]
    many = Record("Osk " * 5000, [Entity(4 * n, 4 * n + 3, "LOC") for n in range(5000)])
    assert len(queue_csv([many])) < 5000 * 200


def test_the_csv_of_the_first_release_opens_sorted_and_extended(write):
    content = (
        "document,text,span,label,start,end,confidence,needs_review,source,fields\n"
        "2,'=late,,,,,,,a,{}\n1,Osk or Elm,Osk,LOC,0,3,0.5,True,a,{}\n"
        "3,to Brill,Brill,,3,8,0.5,True,a,{}\n,Osk or Elm ,Elm,LOC,,,,,,\n"
    )
    assert [(r.text, spans(r)) for r in read_files([write("old.csv", content)])] == [
        ("Osk or Elm", [("Osk", "LOC"), ("Elm", "LOC")]),
        ("=late", []),
        ("to Brill", []),
    ]
