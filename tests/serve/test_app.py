import json
import logging
import math
import re
import socket
import urllib.error
import urllib.request
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

from slpn_spacy.serve.logs import private_logs

from ..support import QUERY, read_jsonl
from .support import HeldModel, await_queue, metric, post

SECRET = "zq" + "secret"


def leaves(value, near, path=()):
    if isinstance(value, dict | list) and value:
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {k: v for key, item in items for k, v in leaves(item, near, (*path, key)).items()}
    if isinstance(value, float):
        value = pytest.approx(value, rel=1e-3, abs=1e-4) if near else value
    return {} if path[-1] == "signature" else {path: value}


def test_rows_are_those_of_annotate(serving, slpn, model, texts, write, tmp_path):
    texts = [*texts[:40], "", "😀 thai\r\nfood\u2028\0", "half \ud83d"]
    output = tmp_path / "out.jsonl"
    slpn("annotate", model, write("in.jsonl", [{"text": t} for t in texts]), "-o", output)
    client = serving()
    rows = post(client, *texts).json()["results"]
    assert leaves(rows, near=False) == leaves(read_jsonl(output), near=True)
    assert ["slpn_error" in row for row in rows] == [False] * (len(texts) - 1) + [True]
    assert post(client).json() == {"results": []}


def test_concurrent_clients_get_the_answers_of_pipe_and_are_counted(serving, nlp, texts):
    client, docs = serving(), list(nlp.pipe(texts[:64]))
    with ThreadPoolExecutor(32) as pool:
        rows = list(pool.map(lambda doc: post(client, doc.text).json()["results"][0], docs))
    for row, doc in zip(rows, docs, strict=True):
        found = [(s["start"], s["end"], s["label"], s["confidence"]) for s in row["spans"]]
        assert found == [
            (e.start_char, e.end_char, e.label_, pytest.approx(e._.confidence, abs=1e-4))
            for e in doc.ents
        ]
    entities = [entity for doc in docs for entity in doc.ents]
    label, doubted = entities[0].label_, sum(entity._.needs_review for entity in entities)
    assert metric(client, "slpn_requests_total", path="/annotate", status="200") == len(docs)
    assert metric(client, "slpn_request_seconds_count", path="/annotate") == len(docs)
    assert metric(client, "slpn_texts_total") == len(docs)
    assert metric(client, "slpn_entities_total", label=label) == sum(
        entity.label_ == label for entity in entities
    )
    assert metric(client, "slpn_needs_review_share") == pytest.approx(doubted / len(entities))


def test_malformed_bodies_are_refused_and_not_quoted(serving):
    client = serving()
    broken = [b"", b'{"texts": ["%b' % SECRET.encode(), b'{"texts": ["\xff"]}', b"[" * 100_000]
    shapes = [[SECRET], {"text": SECRET}, {"texts": SECRET}, {"texts": [SECRET, None]}, None]
    for status, bodies in {400: broken, 422: map(json.dumps, shapes)}.items():
        for body in bodies:
            response = client.post("/annotate", content=body)
            assert response.status_code == status
            assert '{"texts": [' in response.json()["detail"]
            assert SECRET not in response.text
    assert client.post("/annotate", content=b'\xef\xbb\xbf{"texts": ["a"]}').status_code == 200


def test_limits_on_a_request(serving):
    client = serving(body=1000, texts=3)
    fitting = b'{"texts": ["a", "b", "c"]}'.ljust(1000)
    assert client.post("/annotate", content=fitting).status_code == 200
    for body in (fitting + b" ", iter([fitting, b" "]), iter([fitting] * 50)):
        response = client.post("/annotate", content=body)
        assert (response.status_code, "1,000 bytes" in response.text) == (413, True)
    response = post(client, *"abcd")
    assert (response.status_code, "limit of 3" in response.text) == (413, True)


def test_a_client_that_sends_before_it_reads_gets_its_413(serving):
    url = str(serving(body=1000).base_url.join("/annotate"))
    with pytest.raises(urllib.error.HTTPError, match="413") as refusal:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, b" " * 20_000_000)
    refusal.value.close()


@pytest.mark.parametrize(
    ("start", "status"),
    [
        (b"Content-Length: 1001\r\n\r\n", b"413"),
        (b"Transfer-Encoding: chunked\r\n\r\n3e9\r\n%b\r\n" % (b" " * 1001), b"413"),
        (b"Content-Length: 20\r\n\r\n{", b"408"),
    ],
    ids=["declared", "chunked", "stalled"],
)
def test_a_refusal_does_not_wait_for_the_body(serving, monkeypatch, start, status):
    monkeypatch.setattr("slpn_spacy.serve.reading.BODY_SECONDS", 0.5)
    with socket.create_connection(("127.0.0.1", serving(body=1000).base_url.port), 10) as client:
        client.sendall(b"POST /annotate HTTP/1.1\r\nHost: a\r\n" + start)
        assert client.recv(100).split()[1] == status


def test_a_full_queue_refuses_and_a_client_that_leaves_frees_its_place(serving):
    client = serving(model := HeldModel(), queue=2)
    with ThreadPoolExecutor(1) as pool:
        held = pool.submit(post, client, "hold")
        assert model.holding.wait(30)
        with socket.create_connection(("127.0.0.1", client.base_url.port), 10) as leaver:
            body = b'{"texts": ["gone"]}'
            head = b"POST /annotate HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n" % len(body)
            leaver.sendall(head + body)
            await_queue(client, 2)
            refused = post(client, "one too many")
            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
            assert client.get("/health").json() == {"status": "ok"}
        await_queue(client, 1)
        model.release.set()
        assert held.result().json() == {"results": ["hold"]}
    assert post(client, "next").json() == {"results": ["next"]}
    assert model.batches == [["hold"], ["next"]]


def test_a_bad_text_fails_alone_and_reaches_no_log_or_metric(
    serving, annotator, monkeypatch, caplog, capfd
):
    pipe = annotator.nlp.get_pipe("slpn_ner")
    predict = pipe.predict

    def failing(docs):
        if bad := [doc.text for doc in docs if SECRET in doc.text]:
            warnings.warn(bad[0], stacklevel=1)
            logging.getLogger("spacy").warning("Cannot read %s", bad[0])
            raise KeyError(bad[0])
        return predict(docs)

    def crashing(rows):
        if rows[0].fields["text"] == f"crash {SECRET}":
            raise RuntimeError(SECRET) from ValueError(SECRET)
        return annotator.lines(rows)

    monkeypatch.setattr(pipe, "predict", failing)
    monkeypatch.setattr(annotator.nlp, "max_length", 100)
    caplog.set_level(logging.DEBUG)
    with private_logs():
        client = serving(crashing)
        rows = post(client, QUERY, SECRET, "a " * 51, QUERY, params={"q": SECRET}).json()["results"]
        assert client.request(SECRET, f"/{SECRET}?{SECRET}").status_code == 404
        assert post(client, f"crash {SECRET}", headers={"Connection": "close"}).status_code == 500
        assert client.get("/health").status_code == 200
    assert ["slpn_error" in row for row in rows] == [False, True, True, False]
    assert rows[0]["spans"]
    assert metric(client, "slpn_failed_texts_total") == 2
    assert metric(client, "slpn_requests_total", status="500") == 1
    assert all(f"{kind} " in caplog.text for kind in ("KeyError", "RuntimeError", "UserWarning"))
    assert SECRET not in caplog.text + "".join(capfd.readouterr()) + client.get("/metrics").text


def test_new_words_do_not_stay_in_the_vocabulary(serving, annotator, monkeypatch):
    monkeypatch.setattr("slpn_spacy.bulk.worker._WARM_UP_CHARACTERS", 0)
    client, before = serving(), len(annotator.nlp.vocab.strings)
    assert post(client, *(f"thai food in town{n}x" for n in range(200))).status_code == 200
    assert len(annotator.nlp.vocab.strings) == before


def test_the_docs_need_no_network_and_describe_the_rows(serving):
    client = serving()
    page = client.get("/docs").text
    assert "//" not in page
    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert [client.get(asset).status_code for asset in assets] == [200] * 3
    operation = client.get("/openapi.json").json()["paths"]["/annotate"]["post"]
    request, answer = (
        part["content"]["application/json"]["schema"]
        for part in (operation["requestBody"], operation["responses"]["200"])
    )
    (row,) = client.post("/annotate", json=request["examples"][0]).json()["results"]
    fields = answer["properties"]["results"]["items"]["properties"]
    assert set(fields) == {*row, "slpn_error"}
    assert set(fields["spans"]["items"]["properties"]) == set(row["spans"][0])


def test_drift_is_of_recent_text(serving, split, monkeypatch):
    monkeypatch.setattr("slpn_spacy.serve.recent_drift.WINDOW_WORDS", 500)
    client, familiar = serving(), [record.text for record in split.dev]
    assert math.isnan(metric(client, "slpn_drift"))
    readings = []
    for texts in (familiar, ["Shares of ACME Corp. fell 12% on Monday."] * 80, familiar):
        for _ in range(3):
            post(client, *texts)
        readings.append(metric(client, "slpn_drift"))
    assert readings == [0, 1, 0]
    assert metric(client, "slpn_drift_signal", signal="entities per word") < 1
