"""What /metrics tells. Every label's value comes from a fixed set, and none from a request."""

import time
from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from spacy.language import Language
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..data.records import Record
from .recent_drift import RecentDrift

_PATHS = ("/annotate", "/health", "/metrics")
_OTHER = "other"
_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    def __init__(self, nlp: Language) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self._labels = {label for labels in nlp.pipe_labels.values() for label in labels}
        self._requests = self._counter("requests", "Requests answered.", "path", "status")
        self._seconds = Histogram(
            "slpn_request_seconds",
            "From a request's arrival to its answer.",
            ["path"],
            buckets=_SECONDS,
            registry=self.registry,
        )
        self.batches = self._counter("batches", "Batches read.")
        self._texts = self._counter("texts", "Texts read, failed ones included.")
        self._failed = self._counter("failed_texts", "Texts whose row has slpn_error.")
        self._entities = self._counter("entities", "Entities found.", "label")
        self._doubted = self._counter("entities_needing_review", "Those not accepted.", "label")
        self.gauge("needs_review_share", "Of all entities since the start.", self._review_share)
        self.drift = RecentDrift()
        self.registry.register(self.drift)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"slpn_{name}", meaning, labels, registry=self.registry)

    def gauge(self, name: str, meaning: str, value: Callable[[], float]) -> None:
        Gauge(f"slpn_{name}", meaning, registry=self.registry).set_function(value)

    def add_request(self, path: str, status: int, seconds: float) -> None:
        path = path if path in _PATHS else _OTHER
        self._requests.labels(path, status).inc()
        self._seconds.labels(path).observe(seconds)

    def add_result(self, result: Record | str) -> None:
        self._texts.inc()
        if isinstance(result, str):
            self._failed.inc()
            return
        for entity in result.entities:
            label = entity.label if entity.label in self._labels else _OTHER
            self._entities.labels(label).inc()
            self._doubted.labels(label).inc(bool(entity.scores.get("needs_review")))

    def _review_share(self) -> float:
        return _total(self._doubted) / max(_total(self._entities), 1)


def _total(counter: Counter) -> float:
    samples = (sample for family in counter.collect() for sample in family.samples)
    return sum(sample.value for sample in samples if sample.name.endswith("_total"))


class CountRequests:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, answered = time.perf_counter(), False

        def count(status: int) -> None:
            self._metrics.add_request(scope["path"], status, time.perf_counter() - started)

        async def counting(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered = True
                count(message["status"])
            await send(message)

        try:
            await self._app(scope, receive, counting)
        finally:
            if not answered:  # The 500 is sent from outside all middleware.
                count(500)
