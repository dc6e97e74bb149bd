"""Time every reader on 100,000 sentences, and the costliest inputs at two sizes.

`python -m scripts.readers` writes results/readers.json and the tables of docs/files.md.
"""

import csv
import io
import json
import random
import re
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from slpn_spacy.data.docbin import BareLanguage
from slpn_spacy.data.documents import joined
from slpn_spacy.data.formats import WRITERS
from slpn_spacy.data.formats.review_csv import queue_csv
from slpn_spacy.data.read import read_files
from slpn_spacy.data.records import Entity, Record, token_ranges

from .documents import markdown, update_documents
from .provenance import RESULTS
from .runs import save_json

_PATH = RESULTS / "readers.json"
_SAMPLE = Path("assets/sample/sample.conll")
_SENTENCES = 100_000
_SIZES = (100_000, 1_000_000)


def _words(record: Record) -> list[tuple[int, int, str, str]]:
    """Each token's start, end, text and tag."""
    tags = {i: f"I-{e.label}" for e in record.entities for i in range(*e.range)}
    tags |= {e.start: f"B-{e.label}" for e in record.entities}
    ranges = token_ranges(record.text, record.tokens or ()) or ()
    return [(a, b, record.text[a:b], tags.get(a, "O")) for a, b in ranges]


def _objects(record: Record) -> dict[str, Any]:
    text, words = record.text, _words(record)
    triples = [entity[:3] for entity in record.entities]
    spans = [{"start": a, "end": b, "label": label} for a, b, label in triples]
    regions = [{"start": a, "end": b, "text": text[a:b], "labels": [c]} for a, b, c in triples]
    pieces = [{"start": a, "end": b, "word": w, "entity": t} for a, b, w, t in words if t != "O"]
    points = [{"label": [c], "points": [{"start": a, "end": b - 1}]} for a, b, c in triples]
    starts, ends = ([word[edge] for word in words] for edge in (0, 1))
    by_token = [(starts.index(a), ends.index(b), label) for a, b, label in triples]
    result = [{"value": region} for region in regions]
    return {
        "spans": {"text": text, "spans": spans},
        "annotated": {"text": text, "spans": spans, "slpn_row": 1},
        "tags": {"tokens": record.tokens, "ner_tags": [word[3] for word in words]},
        "hf-pipeline": {"text": text, "entities": pieces},
        "label-studio": {"data": {"text": text}, "annotations": [{"result": result}]},
        "label-studio-min": {"text": text, "label": regions, "annotation_id": 1, "annotator": 1},
        "doccano": {"id": 1, "text": text, "label": triples},
        "prodigy": {"text": text, "spans": spans, "answer": "accept"},
        "ner-annotator": [text, {"entities": triples}],
        "dataturks": {"content": text, "annotation": points},
        "gliner": {"tokenized_text": record.tokens, "ner": by_token},
        "presidio": {"full_text": text, "spans": spans},
    }


def _lines(record: Record) -> dict[str, str]:
    words = list(enumerate(_words(record), 1))
    ids = {i: f"{e.label}[{id(e)}]" for e in record.entities for i in range(*e.range)}
    return {
        "columns": "".join(f"{w}\t{t}\n" for _, (_, _, w, t) in words),
        "hipe": "".join(f"{w}\t{t}\t_\n" for _, (_, _, w, t) in words),
        "conllu": "".join(
            f"{n}\t{w}\t_\tX\t_\t_\t0\tdep\t_\tNER={t}\n" for n, (_, _, w, t) in words
        ),
        "webanno": f"#Text={record.text}\n"
        + "".join(f"1-{n}\t{a}-{b}\t{w}\t{ids.get(a, '_')}\n" for n, (a, b, w, _) in words),
    }


def _many(items: Iterable[Any]) -> list[Any]:
    return list(islice(cycle(items), _SENTENCES))


def _files(sample: list[Record], folder: Path) -> Iterator[tuple[str, str, str | bytes]]:
    """Each format's name, suffix and content."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    heads = {"hipe": "TOKEN\tNE-COARSE-LIT\tMISC\n"}
    heads["webanno"] = "#FORMAT=WebAnno TSV 3.3\n#T_SP=custom.Span|label\n"
    lines, objects, records = [*map(_lines, sample)], [*map(_objects, sample)], _many(sample)
    for name in lines[0]:
        yield name, ".txt", heads.get(name, "") + "\n".join(_many(each[name] for each in lines))
    for name in objects[0]:
        yield name, ".jsonl", "\n".join(_many(json.dumps(each[name]) for each in objects))
    tagged = _many(each["tags"] for each in objects)
    csv.writer(table := io.StringIO()).writerows([tagged[0], *(row.values() for row in tagged)])
    yield "tags, CSV", ".csv", table.getvalue()
    pq.write_table(pa.Table.from_pylist(tagged), stream := io.BytesIO())
    yield "tags, Parquet", ".parquet", stream.getvalue()
    examples = _many({"text": e["spans"]["text"], "entities": e["spans"]["spans"]} for e in objects)
    yield "rasa", ".json", json.dumps({"rasa_nlu_data": {"common_examples": examples}})
    yield "review-csv", ".csv", re.sub(rb"(?m)^(\d+),,,", rb"\1,x,,", queue_csv(records))
    whole = joined(records, "\n")
    (folder / "file.txt").write_text(whole.text, encoding="utf-8")
    spans = (f"T1\t{c} {a} {b}\t{whole.text[a:b]}\n" for a, b, c, _ in whole.entities)
    yield "brat", ".ann", "".join(spans)
    yield "docbin", ".spacy", WRITERS[".spacy"](records, "en")


def _seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.process_time()
    result = work()
    return time.process_time() - started, result


def reading(folder: Path) -> dict[str, float]:
    sample = read_files([_SAMPLE])
    expected = sum(len(record.entities) for record in _many(sample))
    times = {}
    for name, suffix, content in _files(sample, folder):
        path = folder / f"file{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        times[name], records = _seconds(partial(read_files, [path]))
        if sum(len(record.entities) for record in records) != expected:
            raise SystemExit(f"{name} was misread.")
        del records
    return times


def growth(folder: Path, size: int) -> dict[str, float]:
    tokenizer, path = BareLanguage("en").tokenizer, folder / "emoji.jsonl"
    text, starts = "🎉 Osk is " * (size // 9), range(size // 9)
    spans = [{"start": 10 * n + 3, "end": 10 * n + 6, "label": "X", "text": "Osk"} for n in starts]
    path.write_text(json.dumps({"text": text, "spans": spans}), encoding="utf-8")
    dump = random.Random(0).randbytes(size // 3).hex(":")
    entities = [Entity(9 * n + 2, 9 * n + 5, "X") for n in starts[::10]]
    return {
        "Tokenizing a hex dump, s": _seconds(partial(tokenizer, dump))[0],
        "Tokenizing a run of symbols, s": _seconds(partial(tokenizer, "!" * size))[0],
        "Converting UTF-16 offsets, s": _seconds(partial(read_files, [path]))[0],
        "Review CSV with a span per 90 characters, MB": len(queue_csv([Record(text, entities)]))
        / 1e6,
    }


def reader_tables() -> dict[str, str]:
    results = json.loads(_PATH.read_bytes())
    times = [[name, f"{seconds:.1f}"] for name, seconds in results["reading"].items()]
    small, large = results["growth"]
    rows = [[name, f"{small[name]:.2f}", f"{large[name]:.2f}"] for name in small]
    return {
        "readers": markdown(["Format", "CPU seconds"], times),
        "reader-growth": markdown(["One text of", *(f"{n:,} characters" for n in _SIZES)], rows),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sizes = [growth(Path(scratch), size) for size in _SIZES]
        save_json(_PATH, {"reading": reading(Path(scratch)), "growth": sizes})
    update_documents(reader_tables())
