import asyncio
import json

import pytest

from slpn_spacy.serve.batching import Batcher, QueueFull
from slpn_spacy.serve.limits import BACKLOG, LONG_TEXT

from .support import HeldModel


def behind_a_held_text(*requests, held="hold", first=None):
    """Send the requests while the model is busy. `first` is awaited before it is released."""
    model = HeldModel()

    async def send():
        batcher = Batcher(model, model, 100)
        tasks = [asyncio.create_task(batcher.annotate([held]))]
        await asyncio.to_thread(model.holding.wait, 30)
        tasks += [asyncio.create_task(batcher.annotate(texts)) for texts in requests]
        await asyncio.sleep(0)
        if first is not None:
            await asyncio.wait_for(tasks[1 + first], 10)
        model.release.set()
        return await asyncio.gather(*tasks, return_exceptions=True)

    answers = asyncio.run(send())[1:]
    return model.batches[1:], [a if isinstance(a, Exception) else _texts(a) for a in answers]


def _texts(lines):
    return [json.loads(line) for line in lines]


def test_requests_that_wait_share_a_batch_and_get_their_own_rows():
    requests = [[f"query {n}", "b" * (32 - n)] for n in range(32)]
    batches, answers = behind_a_held_text(*requests)
    assert len(batches) == 1
    assert answers == requests


def test_a_query_passes_a_large_request_that_came_first():
    many = [f"{n} {'word ' * 20}" for n in range(1000)]
    batches, answers = behind_a_held_text(many, ["a" * LONG_TEXT], ["query"])
    assert "query" in batches[0]
    assert ["a" * LONG_TEXT] in batches[: len(batches) // 2]
    assert answers[0] == many


def test_a_stream_of_queries_does_not_starve_an_article():
    async def send():
        batcher = Batcher(model := HeldModel(), model, 100)

        async def client():
            for _ in range(200):
                await batcher.annotate(["q" * 100])

        await asyncio.gather(*(client() for _ in range(40)), batcher.annotate(["a" * 5000]))
        return model.batches

    batches = asyncio.run(send())
    assert batches.index(["a" * 5000]) < len(batches) / 2


def test_a_query_is_answered_while_a_long_text_is_read():
    mixed = ["one", "l" * (LONG_TEXT + 1), "two"]
    _, answers = behind_a_held_text(["query"], mixed, held="hold" * LONG_TEXT, first=0)
    assert answers == [["query"], mixed]


def test_a_backlog_turns_away_large_requests_alone():
    large = ["l" * (LONG_TEXT + 1)]
    _, answers = behind_a_held_text(large, ["query"], held="hold" + " " * BACKLOG)
    assert isinstance(answers[0], QueueFull)
    assert answers[1] == ["query"]


def test_a_lane_outlives_a_batch_that_raises():
    async def send():
        batcher = Batcher(lambda rows: [b"%d" % int(rows[0].fields["text"])], None, 1)
        with pytest.raises(ValueError, match="invalid literal"):
            await batcher.annotate(["x"])
        return await batcher.annotate(["7"])

    assert asyncio.run(send()) == [b"7"]
