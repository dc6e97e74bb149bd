import json

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from slpn_spacy import SlpnError
from slpn_spacy.data.docbin import to_doc
from slpn_spacy.data.read import read_files
from slpn_spacy.data.records import Entity, ReadOptions, Record

TEXT = "Tova Brenk left Ålvik Sund"
EXPECTED = [
    [("Tova Brenk", "PER"), ("Ålvik", "geo-place"), ("Sund", "geo-place")],
    [("#osk", "ORG")],
]
WORDS = [TEXT.split(), ["#", "#osk", "O"]]
BIO = [["B-PER", "I-PER", "O", "B-geo-place", "B-geo-place"], ["O", "B-ORG", "O"]]
SPANS = [[(0, 10, "PER"), (16, 21, "geo-place"), (22, 26, "geo-place")], [(2, 6, "ORG")]]
TEXTS = [" ".join(words) for words in WORDS]


def columns(row, tags=BIO, between="\n", head=""):
    sentences = [
        "".join(
            row.format(word=w, tag=t, i=i, n=n, first=n if i == 1 else "") + "\n"
            for i, (w, t) in enumerate(zip(*pair, strict=True), 1)
        )
        for n, pair in enumerate(zip(WORDS, tags, strict=True), 1)
    ]
    return head + between.join(sentences)


def rows(make):
    return [make(text, spans) for text, spans in zip(TEXTS, SPANS, strict=True)]


def studio(text, spans):
    values = [{"start": s, "end": e, "text": text[s:e], "labels": [label]} for s, e, label in spans]
    result = [{"type": "labels", "value": value} for value in values]
    return {"data": {"text": text}, "annotations": [{"result": result}]}


def found(records):
    return [[(r.text[e.start : e.end], e.label) for e in r.entities] for r in records]


SAME = {
    "tabs.conll": columns("{word}\t{tag}"),
    "tag-first.bio": columns("{tag}\t{word}"),
    "spaces.txt": columns("{word}   {tag} ").rstrip("\n"),
    "aligned.txt": columns("{word}\t\t{tag}", between="\t\n\n"),
    "windows.conll": "\ufeff" + columns("{word}\t{tag}").replace("\n", "\r\n"),
    "chunks.txt": columns("{word} NN B-NP {tag}", head="-DOCSTART- -X- -X- O\n\n"),
    "extra.conll": columns(
        "{i}\t{word}\t{tag}\t0.5", between="\n# sent_id = 2\n", head="# a note\n"
    ),
    "comments.txt": columns("{word} {tag}", between="\n# second\n", head="#columns=2\n"),
    "numbered.tsv": columns("{n}\t{word}\t{tag}", between=""),
    "header.tsv": columns("{word}\t{tag}", head="Token\tNER tag\n"),
    "kaggle.csv": columns("{first},{word},NN,{tag}", between="", head="Sentence #,Word,POS,Tag\n"),
    "titled.csv": columns(
        '{n};"{word}";{tag}', between=";;\n", head="My data;;\nsent_id;word;label\n"
    ),
    "spaced.csv": columns("{n}, {word}, {tag}", between="", head="sentence, word, tag\n"),
    "bare.csv": columns("{word},{tag}", between=",\n"),
    "iob1.conll": columns(
        "{word} {tag}", [["I-PER", "I-PER", "O", "I-geo-place", "B-geo-place"], ["O", "I-ORG", "O"]]
    ),
    "bioes.conll": columns(
        "{word} {tag}", [["B-PER", "E-PER", "O", "S-geo-place", "S-geo-place"], ["O", "S-ORG", "O"]]
    ),
    "biluo.conll": columns(
        "{word} {tag}", [["B-PER", "L-PER", "O", "U-geo-place", "U-geo-place"], ["O", "U-ORG", "O"]]
    ),
    "tags.jsonl": [{"tokens": w, "ner_tags": t} for w, t in zip(WORDS, BIO, strict=True)],
    "doccano.jsonl": rows(lambda text, spans: {"text": text, "label": spans}),
    "pairs.json": json.dumps(rows(lambda text, spans: [text, {"entities": spans}])),
    "prodigy.txt": rows(
        lambda text, spans: {
            "text": text,
            "answer": "accept",
            "spans": [{"start": s, "end": e, "label": label} for s, e, label in spans],
        }
    ),
    "studio.json": json.dumps(rows(studio), indent=2),
}


@pytest.mark.parametrize("name", SAME)
def test_every_form_gives_the_same_records(name, write):
    records = read_files([write(name, SAME[name])])
    assert found(records) == EXPECTED
    assert [record.text for record in records] == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.conll", "a\tO\nb\tO\nc\nd\tO\n", "a.conll, line 3.*no tag"),
        ("a.conll", "a\tO\nb\tB-\n", "line 2: malformed tag 'B-'"),
        ("a.conll", "a\tB-X\nb\t0\nc\tO\n", "line 2: malformed tag '0'"),
        ("a.conll", "a O\nb O\nPort Elm B-X\n", "line 3.*tabs"),
        ("a.conll", "a B-X B-Y\nb O O\n", "--tag-column"),
        ("a.txt", "only some\nplain words\n", "no column of tags"),
        ("a.conll", "é\tO\n".encode("latin-1"), "not UTF-8.*--encoding"),
        ("a.conll", "a\tO\n".encode("utf-16"), "not UTF-8.*--encoding"),
        ("a.conll", "\n", "no sentences"),
        ("a.spacy", "junk", "not a DocBin"),
        ("a.jsonl", '{"text": "a", "spans": []}\n{"text"\n', "line 2: broken JSON"),
        ("a.jsonl", [{"text": "a"}], "no list of 'spans'"),
        ("a.jsonl", [{"tokens": ["a"], "tags": [1]}], "numbers.*--tag-names"),
        ("a.jsonl", [{"tokens": ["a", "b"], "tags": ["O"]}], "2 tokens but 1 tags"),
        ("a.jsonl", [{"text": "ab", "label": [[0, 7, "X"]]}], "offset 7.*length is 2"),
        (
            "a.jsonl",
            [{"text": "a b c", "label": [[0, 3, "X"], [2, 5, "Y"]]}],
            "'a b'.*'b c'.*--keep-longest",
        ),
        (
            "a.jsonl",
            [{"text": "a b", "spans": [{"start": 0, "end": 1, "label": "X", "text": "b"}]}],
            "quotes",
        ),
    ],
)
def test_refusals_name_the_cause(name, content, message, write):
    with pytest.raises(SlpnError, match=message):
        read_files([write(name, content)])


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("Ann\tNAME\nLee\tNAME\nat\tO\nx\tE-MAIL\n", {}, [("Ann Lee", "NAME"), ("x", "E-MAIL")]),
        ('"\tO\nPort Elm\tB-LOC\n"\tO\n', {}, [("Port Elm", "LOC")]),
        ('""""\tB-X\n","\tI-X\n', {}, [('" ,', "X")]),
        ("é\tB-X\n".encode("cp1252"), {"encoding": "cp1252"}, [("é", "X")]),
        ("a B-X B-Y\nb O O\n", {"tag_column": 2}, [("a", "X")]),
        ([{"tokens": ["a", "b"], "tags": [1, 0]}], {"tag_names": ["O", "B-X"]}, [("a", "X")]),
        (
            [{"text": "a b cd", "label": [[0, 3, "X"], [2, 6, "Y"]]}],
            {"keep_longest": True},
            [("b cd", "Y")],
        ),
        (
            [{"text": "😀 Osk", "spans": [{"start": 3, "end": 6, "label": "X", "text": "Osk"}]}],
            {},
            [("Osk", "X")],
        ),
    ],
)
def test_special_cases(content, options, expected, write):
    assert found(read_files([write("file", content)], ReadOptions(**options))) == [expected]


def test_what_is_skipped_or_trimmed_is_counted(write):
    options = ReadOptions()
    content = [{"text": "a b", "label": [[0, 2, "X"]]}, {"text": "c", "answer": "reject"}]
    assert found(read_files([write("a.jsonl", content)], options)) == [[("a", "X")]]
    assert sorted(options.notes.values()) == [1, 1]


@pytest.mark.parametrize(
    "span",
    [
        {
            "text": "Osk",
            "start_pos": 3,
            "end_pos": 6,
            "labels": [{"value": "X", "confidence": 0.5}],
        },
        {"entity_group": "X", "score": 0.5, "word": "osk", "start": 3, "end": 6},
    ],
)
def test_predictions_of_flair_and_hugging_face(span, write):
    path = write("a.jsonl", [{"text": "in Osk", "labels": [], "entities": [span]}])
    (record,) = read_files([path], ReadOptions(predictions=True))
    assert record.entities == [(3, 6, "X", {"confidence": 0.5})]


def test_a_binary_prodigy_answer_says_nothing_of_the_other_words(write):
    row = {"text": "Osk or Elm", "spans": [[0, 3, "X"]], "answer": "accept", "_view_id": "ner"}
    (record,) = read_files([write("a.jsonl", [row])])
    assert [token.ent_iob_ for token in to_doc(record, spacy.blank("en"))] == ["B", "", ""]


def test_tokens_are_kept_and_split_where_a_span_cuts_them():
    nlp = spacy.blank("en")
    assert [t.text for t in to_doc(Record("Port Elm #x", tokens=["Port Elm", "#x"]), nlp)] == [
        "Port Elm",
        "#x",
    ]
    assert [t.text for t in to_doc(Record("to Oskville", [Entity(3, 6, "X")]), nlp)] == [
        "to",
        "Osk",
        "ville",
    ]


WORD = st.text(st.characters(categories=["L", "N", "P", "S"], exclude_characters='"'), min_size=1)


@given(st.lists(st.lists(st.tuples(WORD, st.sampled_from(["O", "S-A"])), min_size=1), min_size=1))
def test_columns_round_trip(tmp_path_factory, sentences):
    path = tmp_path_factory.mktemp("round") / "a.conll"
    path.write_bytes("\n".join("".join(f"{w}\t{t}\n" for w, t in s) for s in sentences).encode())
    records = read_files([path])
    assert [record.tokens for record in records] == [[w for w, _ in s] for s in sentences]
    assert found(records) == [[(w, "A") for w, t in s if t != "O"] for s in sentences]
