import socket
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from slpn_spacy.serve.app import make_app
from slpn_spacy.serve.batching import Batcher
from slpn_spacy.serve.limits import Limits
from slpn_spacy.serve.metrics import Metrics
from slpn_spacy.serve.server import make_server
from slpn_spacy.serve.worker import ServingAnnotator


@contextmanager
def _client_of(app):
    server = make_server(app)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=30, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join(30)


@pytest.fixture(scope="package")
def annotator(model):
    return ServingAnnotator(str(model), -1)


@pytest.fixture
def serving(annotator):
    """Start a server in this process, and return its client. `lines` stands in for the model."""
    annotator.metrics = Metrics(annotator.nlp)

    def serving(lines=annotator.lines, **settings):
        limits = Limits(**settings)
        app = make_app(Batcher(lines, lines, limits.queue), annotator.metrics, limits)
        return stack.enter_context(_client_of(app))

    with ExitStack() as stack:
        yield serving
