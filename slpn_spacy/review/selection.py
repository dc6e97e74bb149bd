"""Choosing passages from a stream, in one pass, with memory for little more than the choice."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..evaluation.queue import located_errors
from .copies import NearCopies
from .passages import Passage

_SPARE = 20_000
_SHOWINGS = 3
"""After so many, a doubt about one phrase has little more to teach."""

Ranked = tuple[float, Passage]


class Budget(NamedTuple):
    passages: float = math.inf
    words: float = math.inf

    def spend(self, ranked: Iterable[Ranked]) -> Iterator[Ranked]:
        """The passages that come before the first that does not fit, and at least one."""
        words = 0
        for count, (rank, passage) in enumerate(ranked, 1):
            words += passage.cut.words
            if count > 1 and (count > self.passages or words > self.words):
                return
            yield rank, passage


def most_doubtful(passages: Iterable[Passage], budget: Budget) -> list[Passage]:
    """The most expected errors per word first, without near-copies."""
    return _best(((passage.priority, passage) for passage in passages), _varied, budget)


def random_sample(passages: Iterable[Passage], budget: Budget, seed: int) -> list[Passage]:
    """Each passage has the same chance, copies too, so that the sample is like the whole."""
    generator = random.Random(seed)
    return _best(((generator.random(), passage) for passage in passages), iter, budget)


def _best(
    ranked: Iterable[Ranked], sift: Callable[[list[Ranked]], Iterator[Ranked]], budget: Budget
) -> list[Passage]:
    """The pool is cut back whenever it has doubled, so the cuts take linear time in all.

    They keep twice the budget, because a later passage may put out several near-copies of it.
    """

    def first(pool: list[Ranked], allowed: Budget) -> list[Ranked]:
        return list(allowed.spend(sift(sorted(pool, key=lambda pair: -pair[0]))))

    pool: list[Ranked] = []
    limit = _SPARE
    for pair in ranked:
        pool.append(pair)
        if len(pool) > limit:
            pool = first(pool, Budget(2 * budget.passages, 2 * budget.words))
            limit = 2 * len(pool) + _SPARE
    return [passage for _, passage in first(pool, budget)]


def _varied(ranked: list[Ranked]) -> Iterator[Ranked]:
    """Near-copies are dropped. A passage that mostly repeats earlier doubts goes to the end."""
    seen = NearCopies()
    shown: Counter[tuple[str, str]] = Counter()
    repeats = []
    for rank, passage in ranked:
        if not seen.add(passage.text):
            continue
        doubts = _doubts(passage)
        if (
            sum(doubts[phrase] for phrase in doubts if shown[phrase] >= _SHOWINGS)
            > passage.errors / 2
        ):
            repeats.append((rank, passage))
        else:
            shown.update(doubts.keys())
            yield rank, passage
    yield from repeats


def _doubts(passage: Passage) -> dict[tuple[str, str], float]:
    """The errors to expect of each phrase with its label."""
    record = passage.record()
    doubts: dict[tuple[str, str], float] = defaultdict(float)
    for span, doubt in located_errors(record):
        doubts[record.text[span.start : span.end].casefold(), span.label] += doubt
    return doubts
