import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from slpn_spacy import SlpnError
from slpn_spacy.data.datasets import Dataset, digest, fetch
from slpn_spacy.data.read import read_files

CONTENT = "B-X\tosk\nO\tgrill\n"


@pytest.fixture
def toy(tmp_path, write, monkeypatch):
    """A dataset whose first address is wrong, and whose second serves `served/`."""
    monkeypatch.delenv("SLPN_DATA", raising=False)
    monkeypatch.setenv("FLAIR_CACHE_ROOT", str(tmp_path / "flair"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    files = {"a.bio": digest(read_files([write("original", CONTENT)]))}
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        urls = [f"http://127.0.0.1:{server.server_port}/{folder}" for folder in ("gone", "served")]
        yield Dataset("toy", "Toy", "", "none", files, urls, "ner_toy", ["train.txt"])
        server.shutdown()


@pytest.mark.parametrize(
    ("place", "content"),
    [
        ("served/a.bio", CONTENT + "\n"),
        ("local/toy/a.bio", CONTENT),
        ("flair/datasets/ner_toy/train.txt", "osk B-X\ngrill O\n"),
    ],
)
def test_each_source_is_used_and_then_kept(place, content, toy, write, tmp_path, monkeypatch):
    write(place, content)
    if place.startswith("local"):
        monkeypatch.setenv("SLPN_DATA", str(tmp_path / "local"))
    (path,) = fetch(toy, tmp_path / "assets")
    assert path.read_text() == content
    (tmp_path / place).unlink()
    assert fetch(replace(toy, urls=()), tmp_path / "assets") == [path]


def test_other_content_is_never_substituted(toy, write, tmp_path):
    write("served/a.bio", "B-Y\tosk\n")
    with pytest.raises(SlpnError, match=r"(?s)not the published corpus.*SLPN_DATA.*make demo"):
        fetch(toy, tmp_path / "assets")
    assert not list((tmp_path / "assets").iterdir())
