import gzip

import pytest

from slpn_spacy import SlpnError
from slpn_spacy.bulk.sources import TextSource


def texts(path, **options):
    return [row.fields.get("text") for row in TextSource(path, **options)]


@pytest.mark.parametrize(
    "expected",
    [['"thin crust', "no olives", 'size 14"'], ['"very" good', '"open', 'a 9" pie', '"fine"']],
)
def test_quotation_marks_in_a_plain_tsv_are_text(expected, write):
    rows = "".join(f"{number}\t{text}\n" for number, text in enumerate(expected))
    assert texts(write("a.tsv", f"id\ttext\n{rows}")) == expected


def test_a_tsv_that_a_program_quoted_is_unquoted(write):
    path = write("a.tsv", 'id\ttext\n1\t"two\nlines"\n2\t"a 9"" pie"\n')
    assert texts(path) == ["two\nlines", 'a 9" pie']


@pytest.mark.parametrize(
    ("name", "content"), [("a.tsv", 'text\n"a\nb"\n'), ("a.csv", 'id,text\n1,"a\n2,b"\n')]
)
def test_ambiguous_quoting_names_the_line_and_the_option(name, content, write):
    path = write(name, content)
    with pytest.raises(SlpnError, match=r"line 2.*--quoting"):
        texts(path)
    assert texts(path, quoting="none") == ['"a', 'b"']
    assert len(texts(path, quoting="csv")) == 1


@pytest.mark.parametrize("depth", [500, 50_000])
def test_deep_json_is_one_bad_row(depth, write):
    deep = '{"text": "b", "m": ' + "[" * depth + "1e999" + "]" * depth + "}"
    rows = TextSource(write("a.jsonl", f'{{"text": "a"}}\n{deep}\n{{"text": "c"}}'))
    assert [row.error for row in rows] == [None, "the row is nested more than 100 deep", None]


def test_gzip_that_is_cut_short_is_an_error(write):
    content = gzip.compress(b"id,text\n1,a\n")
    assert texts(write("a.csv.gz", content)) == ["a"]
    with pytest.raises(SlpnError, match="damaged"):
        texts(write("b.csv.gz", content[:-6]))
