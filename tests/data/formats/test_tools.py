"""Files as each tool writes them. The texts are invented."""

import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from slpn_spacy import SlpnError
from slpn_spacy.data.documents import by_document
from slpn_spacy.data.read import read_files
from slpn_spacy.data.records import ReadOptions

TEXT = "Tova Brenk left Osk"
WORDS, TAGS = TEXT.split(), ["B-PER", "I-PER", "O", "B-LOC"]
TRIPLES = [[0, 10, "PER"], [16, 19, "LOC"]]
SPANS = [{"start": s, "end": e, "label": label} for s, e, label in TRIPLES]
REGIONS = [{"start": s, "end": e, "text": TEXT[s:e], "labels": [label]} for s, e, label in TRIPLES]
STALE = [{"start": 11, "end": 15, "label": "STALE"}]
STALE_REGIONS = [{"start": 11, "end": 15, "text": "left", "labels": ["STALE"]}]
WEBANNO = "#FORMAT=WebAnno TSV 3.3\n"
NAMED_ENTITY = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value\n"


def table(row, tags=TAGS, head=""):
    pairs = enumerate(zip(WORDS, tags, strict=True), 1)
    return head + "".join(row.format(i=i, w=w, t=t) + "\n" for i, (w, t) in pairs)


def result(regions, **more):
    return {"result": [{"to_name": "body", "type": "labels", "value": r} for r in regions], **more}


def piece(tag, word, start, key="entity"):
    end = start + len(word.removeprefix("##"))
    return {key: tag, "word": word, "start": start, "end": end, "score": 0.5 + start / 100}


def quoted(value):
    return '"' + json.dumps(value).replace('"', '""') + '"'


def found(records):
    return [(r.text[e.start : e.end], e.label) for r in records for e in r.entities]


PIECES = [
    *(piece("B-PER", "To", 0), piece("B-PER", "##va", 2), piece("I-PER", "Brenk", 5)),
    piece("I-LOC", "Osk", 16),
]
SAME = {
    "bmes.txt": table("{w} {t}", ["B-PER", "M-PER", "O", "S-LOC"]),
    "letter-last.txt": table("{w} {t}", ["PER-B", "PER-I", "O", "LOC-B"]),
    "letter-last-dash.txt": table("{i}\t{w}\t{t}", ["PER_B", "PER_I", "-", "LOC_B"]),
    "links.tsv": table("{i}\t{w}\t{t}").replace("B-LOC", "B-LOC\tQ1\tA town"),
    "webanno-2.tsv": table("1-{i}\t{w}\t{t}\t", head=f"#id=1\n#text={TEXT}\n"),
    "zero.txt": table("{w} {t}", ["B-PER", "I-PER", "0", "B-LOC"]).replace("0\n", "0\n.\t0\n"),
    "other.csv": "Word,Tag\nTova,PER\nBrenk,PER\nleft,Other\nOsk,LOC\n.,Other\n.,Other\n",
    "blank-tokens.txt": table("{w}\t{t}").replace("left\tO", " \tO\nleft\tO\n\tO"),
    "blank-middle.txt": table("{i}\t{w}\t{t}") + "5\t \tO\n",
    "named-sentences.txt": table("s1\t{w}\t{t}") + table("s2\t{w}\tO"),
    "misc.conllu": table("{i}\t{w}\t_\tX\t_\t_\t0\tdep\t_\tLang=en|NE={t}").replace("|NE=O", ""),
    "extra.conllu": table("{i}\t{w}\t_\tX\t_\t_\t0\tdep\t_\t_\t{t}"),
    "plus.conllup": table("{i}\t{w}\t{t}", head="# global.columns = ID FORM NE\n"),
    "numbered.conllup": table(
        "{i}\t{w}\t{t}", ["1:PER", "1", "*", "2:LOC"], "# global.columns = ID FORM X:CLASS\n"
    ),
    "hipe.tsv": table("{w}\t{t}\tB-other\t_", head="TOKEN\tNE-COARSE-LIT\tNE-FINE-LIT\tMISC\n"),
    "webanno.tsv": f"{WEBANNO}{NAMED_ENTITY}\n\n#Text=🎉 Tova Brenk left x\\_Osk\n"
    "1-1\t0-2\t🎉\t_\t_\n1-2\t3-7\tTova\t*[1]\tPER[1]\n1-3\t8-13\tBrenk\t*[1]\tPER[1]\n"
    "1-4\t14-18\tleft\t_\t_\n1-5\t19-24\tx\\_Osk\t_\t_\n1-5.1\t21-24\tOsk\tQ1\tLOC\n",
    "pandas.csv": f'id,tokens,ner_tags\n0,"{WORDS}","{TAGS}"\n,,\n,,\n',
    "numpy.csv": f"tokens;tags\n{WORDS};{TAGS}\n".replace(",", ""),
    "pos-beside.jsonl": [{"words": WORDS, "tags": ["N", "N", "V", "N"], "bio": TAGS}],
    "pieces.jsonl": [{"text": TEXT, "output": PIECES}],
    "pieces.csv": f'text,output\n{TEXT},"{PIECES}"\n'.replace("0.5}", "np.float32(0.5)}"),
    "groups.jsonl": [
        {
            "text": TEXT,
            "entities": [
                piece("PER", "To", 0, "entity_group"),
                piece("PER", "##va Brenk", 2, "entity_group"),
                piece("LOC", " Osk", 15, "entity_group"),
            ],
        }
    ],
    "studio.json": [
        {
            "data": {"text": "a title", "body": TEXT},
            "annotations": [result([], was_cancelled=True), result([*REGIONS, {"choices": ["x"]}])],
            "predictions": [result(STALE_REGIONS)],
        }
    ],
    "studio-old.json": [{"data": {"t": TEXT}, "completions": [result(REGIONS)]}],
    "studio-storage.json": [result(REGIONS, task={"data": {"text": TEXT}})],
    "studio-min.json": [
        {"body": TEXT, "label": STALE_REGIONS, "id": 1, "ner": REGIONS, "annotation_id": 4},
        {"body": "unread", "label": [], "id": 2, "annotation_id": None, "annotator": None},
    ],
    "studio.csv": f"annotation_id,annotator,id,ner,body\n1,1,1,{quoted(REGIONS)},{TEXT}\n,,2,,x\n",
    "studio-spaces.csv": "id,text,ner\n1, Tova Brenk Osk,"
    + quoted(
        [{"start": 1, "end": 11, "labels": ["PER"]}, {"start": 12, "end": 15, "labels": ["LOC"]}]
    ),
    "doccano.jsonl": [{"id": 1, "text": TEXT, "spans": STALE, "label": TRIPLES, "Comments": []}],
    "doccano-emoji.jsonl": [
        {"id": 1, "text": f"🎉\r\n🎉\r\n{TEXT}", "label": [[6, 16, "PER"], [22, 25, "LOC"]]}
    ],
    "doccano-imported.jsonl": [
        {"id": 1, "text": f"🎉 {TEXT}.", "label": [[2, 12, "PER"], [18, 21, "LOC"]], "Comments": []}
    ],
    "doccano-graphemes.jsonl": [
        {"id": 1, "text": f"👩‍🚒 {TEXT}", "label": [[2, 12, "PER"], [18, 21, "LOC"]]}
    ],
    "prodigy.jsonl": [
        {"text": TEXT, "_input_hash": 7, "spans": SPANS[:1], "answer": "accept"},
        {"text": TEXT, "_input_hash": 7, "spans": STALE, "answer": "reject"},
        {"text": TEXT, "_input_hash": 7, "spans": [*SPANS, {**STALE[0], "answer": "reject"}]},
    ],
    "annotator.json": [{"classes": [], "annotations": [None, [TEXT, {"entities": TRIPLES}]]}],
    "dataturks.json": [
        {
            "content": TEXT,
            "annotation": [
                {"label": [label], "points": [{"start": s, "end": e - 1, "text": TEXT[s:e]}]}
                for s, e, label in TRIPLES
            ],
        },
        {"content": "unread", "annotation": None},
    ],
    "gliner.json": [{"tokenized_text": WORDS, "ner": [[0, 1, "PER"], [3, 3, "LOC"]]}],
    "presidio.json": [
        {
            "full_text": TEXT,
            "spans": [
                {"start_position": s, "end_position": e, "entity_type": t} for s, e, t in TRIPLES
            ],
        }
    ],
    "empty-beside.jsonl": [{"text": TEXT, "spans": [], "entities": TRIPLES}],
    "rasa.json": [{"rasa_nlu_data": {"common_examples": [{"text": TEXT, "entities": SPANS}]}}],
    "rasa.yml": 'version: "3.1"\nnlu:\n- intent: go\n  examples: |\n    - [Tova Brenk](PER:t) left '
    '[Osk]{"entity": "LOC"}\n- lookup: x\n  examples: |\n    - [a](B)\n',
    "rasa.md": "## intent:go\n- [Tova Brenk](PER) left [Osk](LOC) <!-- [a](B) -->\n## lookup:x\n",
    "zipped.conll.gz": gzip.compress(table("{w}\t{t}").encode()),
}


@pytest.mark.parametrize("name", SAME)
def test_each_tool_gives_the_same_entities(name, write):
    records = read_files([write(name, SAME[name])])
    assert found(records) == [("Tova Brenk", "PER"), ("Osk", "LOC")]
    assert len(records) == (2 if name == "named-sentences.txt" else 1)


def test_brat_is_read_by_either_name_and_once(write, tmp_path):
    text = write("a.txt", "Tova\nBrenk left Osk")
    spans = write(
        "a.ann", "T1\tPER 0 4;5 10\tTova Brenk\nT2\tLOC 16 19\tOsk\nR1\tIn Arg1:T1 Arg2:T2"
    )
    for paths in ([text], [spans], [spans, text], [tmp_path]):
        assert found(read_files(paths)) == [("Tova\nBrenk", "PER"), ("Osk", "LOC")]


def test_parquet_names_its_numbered_tags(tmp_path):
    feature = {"feature": {"names": ["O", "B-PER", "I-PER"]}}
    metadata = {"huggingface": json.dumps({"info": {"features": {"ner_tags": feature}}})}
    columns = {"tokens": [WORDS], "pos_tags": [[5, 5, 6, 5]], "ner_tags": [[1, 2, 0, -100]]}
    pq.write_table(pa.table(columns, metadata=metadata), tmp_path / "a.parquet")
    (record,) = read_files([tmp_path / "a.parquet"])
    assert (found([record]), record.unannotated) == ([("Tova Brenk", "PER")], [(16, 19)])


def test_label_studios_conll_keeps_a_label_with_a_space(write):
    path = write("a.conll", table("{w} -X- _ {t}").replace("LOC", "Big City"))
    assert found(read_files([path])) == [("Tova Brenk", "PER"), ("Osk", "Big City")]


@pytest.mark.parametrize(
    "spans", [[[0, 9, "PER"], [16, 18, "LOC"]], [[0, 2, "PER"], [3, 4, "LOC"]]]
)
def test_inclusive_ends_and_token_offsets_are_refused_until_confirmed(spans, write):
    path = write("a.jsonl", [{"text": TEXT, "entities": spans}] * 3)
    with pytest.raises(SlpnError, match=r"6 of its 6 spans cut a word.*--input-format spans"):
        read_files([path])
    assert len(found(read_files([path], ReadOptions(input_format="spans")))) == 6


def test_pieces_get_their_mean_score(write):
    path = write("a.jsonl", SAME["pieces.jsonl"])
    (record,) = read_files([path], ReadOptions(predictions=True))
    assert record.entities[0].scores["confidence"] == pytest.approx((0.5 + 0.52 + 0.55) / 3)


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("1\tHi\tO\t-\n\n1\tOsk\tB-X\t-\n2\tis\tO\t-\n", ["Hi", "Osk is"]),
        ("1\tOsk\tB-X\n2\tis\tO\n1\tOh\tO\n2\tno\tO\n", ["Osk is", "Oh no"]),
        ("# text = Osk, a tag\n1\tOsk\tB\n2\t,\tO\n3\ta\tO\n4\ttag\tO\n", ["Osk, a tag"]),
        ("林 B-X\n禾 E-X\n住 O\n3 O\n", ["林禾住3"]),
        ("O\tB-X\ns\tI-X\n \tO\na\tO\n", ["Os a"]),
        (
            "1-2\tdel\t_\t_\t_\t_\t_\t_\t_\t_\n1\tde\t_\t_\t_\t_\t0\t_\t_\tNER=O\n"
            "2\tel\t_\t_\t_\t_\t0\t_\t_\tNER=O\n2.1\tgap\t_\t_\t_\t_\t_\t_\t_\t_\n"
            "3\tOsk\t_\t_\t_\t_\t0\t_\t_\tSpaceAfter=No|NER=B-X\n4\t.\t_\t_\t_\t_\t0\t_\t_\t_\n",
            ["del Osk."],
        ),
        (
            "TOKEN\tNE-COARSE-LIT\tMISC\nSt\tB-X\tNoSpaceAfter\n.\tI-X\tEndOfSentence\n"
            "Osk\tI-X\tEndOfSentence\n#\tO\t_\n",
            ["St. Osk", "#"],
        ),
    ],
)
def test_sentences_and_their_spacing(content, texts, write):
    assert [record.text for record in read_files([write("a", content)])] == texts


@pytest.mark.parametrize(
    "content",
    [
        "a B-X\n\nb O\n\n-DOCSTART- O\n\nc O\n",
        "# newdoc id = 1\n1\ta\tB-X\n\n1\tb\tO\n\n# newdoc id = 2\n1\tc\tO\n",
        "doc_id,sentence,word,tag\nx,1,a,B-X\n,2,b,O\ny,2,c,O\n",
        "TOKEN\tNE-COARSE-LIT\n# hipe2022:document_id = 1\na\tB-X\n\nb\tO\n# document_id = 2\nc\tO",
        "# global.columns = FORM NE\n# newdoc\na\tB-X\n\nb\tO\n\n# newdoc\nc\tO\n",
        [{"text": text, "spans": [], "document": name} for text, name in ("a1", "b1", "c2")],
        [{"tokens": [text], "tags": ["O"], "doc_id": name} for text, name in ("a1", "b1", "c2")],
    ],
)
def test_documents_are_kept_and_differ_between_files(content, write):
    documents = by_document(read_files([write("a", content), write("b", content)]))
    assert [[record.text for record in parts] for parts in documents] == [["a", "b"], ["c"]] * 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tO\nb\tB-X,B-Y\n", "line 2: malformed tag"),
        ("a\tO\nb\tB-X|I-Y\n", "line 2: malformed tag"),
        ("Tova NAME\nin O\nPort Elm\n", "line 3: 'Elm' is unlike"),
        ("Word,Tag\nTova,NNP\nleft,VBD\n", "no word is tagged O"),
        ("word,label,gold\nTova,O,B-PER\n", "line 2 seems to hold annotations"),
        (table("{i}\t{w}\t_\tX\t_\t_\t0\tdep\t_\t_"), "no entity tags"),
        (f"{WEBANNO}#T_SP=a.B|x\n#T_SP=a.C|y\n#Text=a\n1-1\t0-1\ta\tP\tQ\n", "--tag-column"),
        (f"{WEBANNO}{NAMED_ENTITY}#Text=a\n1-1\t0-1\ta\t*\tP[1]|Q[2]\n", "--keep-longest"),
        ('{"text": "a", "spans": [], "m": ' + "[" * 5000 + "]" * 5000 + "}", "nested too deeply"),
        ([{"words": 3}], "no known format.*--input-format"),
        ([{"id": 1, "text": TEXT, "label": TRIPLES, "answer": "accept"}], "doccano or prodigy"),
        ([{"text": TEXT, "spans": STALE, "entities": TRIPLES}], "different spans"),
        ([{"text": TEXT, "spans": [], "meta": {"ner": TRIPLES}}], "seems to hold annotations"),
        ([{"text": TEXT, "spans": [[0, 4, "B-PER"]]}], "does not look like a label"),
        ([{"id": 1, "text": "🎉林禾住在", "label": [[2, 4, "X"]]}], "--input-format doccano"),
        ([{"data": {"text": TEXT}, "predictions": [result(REGIONS)]}], "no finished annotation"),
        ([{"data": {"text": TEXT}, "annotations": [result(REGIONS), result([])]}], "differ"),
        ([{"data": {"text": "s3://b/" + "a" * 30}, "annotations": [result(REGIONS)]}], "address"),
        ([{"data": {"text": TEXT}, "annotations": [result([{"htmllabels": ["X"]}])]}], "HyperText"),
        ([{"text": f" {TEXT}", "entities": PIECES}], "the word from 0 to 2"),
        ([{"tokenized_text": WORDS, "ner": [[3, 4, "X"]]}], "inclusive"),
        ([{"content": TEXT, "annotation": [3]}], "not laid out as the format dataturks"),
    ],
)
def test_refusals_name_the_cause(content, message, write):
    with pytest.raises(SlpnError, match=message):
        read_files([write("a", content)])


def test_a_malformed_alternative_is_refused(write):
    path = write("a", [{"text": TEXT, "spans": [{**SPANS[0], "alternatives": [{"start": 0}]}]}])
    with pytest.raises(SlpnError, match="the alternative"):
        read_files([path], ReadOptions(predictions=True))


def test_the_named_format_settles_a_file_and_leaves_other_kinds_alone(write):
    both = write("a", [{"id": 1, "text": "🎉林禾住在", "label": [[2, 4, "X"]], "answer": "accept"}])
    records = read_files([both, write("b", "Osk\tB-Y\n")], ReadOptions(input_format="doccano"))
    assert found(records) == [("林禾", "X"), ("Osk", "Y")]
