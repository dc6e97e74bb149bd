import json
import threading
import time

from prometheus_client.parser import text_string_to_metric_families


class HeldModel:
    """Answers each text with itself. A batch with a text that starts "hold" waits for `release`."""

    def __init__(self):
        self.batches, self.holding, self.release = [], threading.Event(), threading.Event()

    def __call__(self, rows):
        self.batches.append(texts := [row.fields["text"] for row in rows])
        if any(text.startswith("hold") for text in texts):
            self.holding.set()
            assert self.release.wait(30)
        return [json.dumps(text).encode() for text in texts]


def post(client, *texts, **settings):
    return client.post("/annotate", content=json.dumps({"texts": texts}), **settings)


def metric(client, name, **labels):
    """The sum of the samples that have those labels."""
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = [s for family in families for s in family.samples if s.name == name]
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


def await_queue(client, length):
    for _ in range(1000):
        if metric(client, "slpn_queued_requests") == length:
            return
        time.sleep(0.01)
    raise AssertionError(f"The queue never held {length} requests.")
