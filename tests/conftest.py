import json
from pathlib import Path

import pytest
from hypothesis import settings

from slpn_spacy.data.read import read_files
from slpn_spacy.data.split import split_records

from .support import SAMPLE, save_tiny_encoder, tiny_config

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def float32_training():
    """So that the tiny models come out alike on every processor."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("slpn_spacy.encoders.transformer.cpu_has_bfloat16", lambda: False)
        yield


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def split():
    return split_records(read_files([SAMPLE]), ["Price", "Hours"], seed=0)


@pytest.fixture(scope="session")
def model(tmp_path_factory, encoder, split):
    """The folder of a finished `slpn_plus` pipeline."""
    from slpn_spacy.training.loop import train_pipeline

    folder = tmp_path_factory.mktemp("model")
    config = tiny_config("slpn_plus", encoder)
    train_pipeline(config, split.train, split.dev, steps=300).to_disk(folder)
    return folder


@pytest.fixture(scope="session")
def covering_model(tmp_path_factory, model):
    """The same pipeline, with a recall promise in force."""
    import spacy

    folder = tmp_path_factory.mktemp("covering")
    spacy.load(model, config={"components.slpn_ner.target_recall": 0.8}).to_disk(folder)
    return folder


@pytest.fixture
def write_records(write):
    def write_records(name, records):
        rows = [{"text": r.text, "entities": [e[:3] for e in r.entities]} for r in records]
        return write(name, rows)

    return write_records


@pytest.fixture
def nlp(model):
    import spacy

    return spacy.load(model)


@pytest.fixture(scope="session")
def texts(split):
    return [record.text for record in split.test]


@pytest.fixture
def write(tmp_path):
    """Write a file: bytes, text, or rows of JSONL."""

    def write(name, content) -> Path:
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def slpn(capsys, monkeypatch):
    """Run the command in this process. Returns its exit status and all that it printed."""
    from slpn_spacy.cli.app import main

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr("sys.argv", ["slpn", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        return stop.value.code or 0, printed.out + printed.err

    return run


@pytest.fixture(scope="module")
def browser():
    """Not for the session: Playwright keeps an event loop running, which others would meet."""
    from playwright.sync_api import sync_playwright

    from scripts.browser import find_chromium, launch

    if find_chromium() is None:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def open_page(browser):
    """Open a file at a phone's size. The test fails if the page errs or asks for anything."""
    problems = []
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.on("pageerror", problems.append)
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    page.route("http*://**", lambda route: (problems.append(route.request.url), route.abort()))

    def open_page(path):
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert not problems
