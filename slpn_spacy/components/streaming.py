"""A component's `pipe`, with Python's work on some Docs beside the encoder's on others."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from spacy.tokens import Doc

from ..threads import cores, workers

WORDS_PER_BATCH = 20_000
"""Predicted at once, which bounds the memory."""
_WORDS_PER_TURN = 1500
_WORKERS = 2
"""One can be in Python while the other waits for the encoder."""


def batch_by_words(docs: Iterable[Doc], words: int = WORDS_PER_BATCH) -> Iterator[list[Doc]]:
    batch: list[Doc] = []
    size = 0
    for doc in docs:
        if batch and size + len(doc) > words:
            yield batch
            batch, size = [], 0
        batch.append(doc)
        size += len(doc)
    if batch:
        yield batch


def overlapped_pipe(component: Any, docs: Iterable[Doc], batch_size: int) -> Iterator[Doc]:
    """As spaCy's own, it takes a batch and then gives it back. So no thread of ours is at work
    while the caller is, who may end a memory zone or change the Docs."""
    stream = iter(docs)
    for first in stream:
        batch = chain([first], islice(stream, batch_size - 1))
        yield from _annotated(component, batch_by_words(batch, _WORDS_PER_TURN * cores() // 2))


def _annotated(component: Any, turns: Iterator[list[Doc]]) -> list[Doc]:
    done: list[Doc] = []

    def write(docs: list[Doc], predictions: Any) -> None:
        try:
            component.set_annotations(docs, predictions())
            done.extend(docs)
        except Exception as error:
            component.get_error_handler()(component.name, component, docs, error)

    first = list(islice(turns, 2))
    if len(first) == 1:
        write(first[0], lambda: component.predict(first[0]))
        return done
    pool = workers(_WORKERS)
    try:
        started = [(docs, pool.submit(component.predict, docs)) for docs in chain(first, turns)]
        for docs, future in started:
            write(docs, future.result)
    finally:
        pool.shutdown(cancel_futures=True)
    return done
