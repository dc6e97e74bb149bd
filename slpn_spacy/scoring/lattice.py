"""Viterbi and forward-backward over valid BIOES sequences.

Between two words a sequence is either *closed* (after O, E or S) or *open* in one label
(after B or I). Working on those 1 + labels states, not on pairs of tags, makes a step
linear in the number of labels. All sequences advance together, longest first.
"""

from functools import cached_property
from itertools import pairwise

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..text.spans import Spans, starts_of
from .scales import log_sum
from .tags import BEGIN, END, INSIDE, OUTSIDE, SINGLE, TagSet

FORBIDDEN = -1e9
"""The score of a tag that a word must not take."""


class Lattice:
    """The valid taggings of consecutive sequences.

    scores: `(words, tags)` log scores. A tagging scores their sum.
    lengths: `(sequences,)` positive numbers of words.
    """

    def __init__(self, scores: Floats, lengths: Ints) -> None:
        self.scores = scores.astype(np.float64, copy=False)
        self.tags = TagSet.of(scores)
        self._roles = self.tags.by_role(self.scores)
        self._lengths = lengths
        self._first = starts_of(lengths)
        position = np.arange(len(scores)) - np.repeat(self._first, lengths)
        length = np.repeat(lengths, lengths)
        # Row i of a sweep is word order[i]; rows steps[t]:steps[t + 1] are step t.
        self._order = np.lexsort((-length, position))
        self._reversed = self._order + (length - 1 - 2 * position)[self._order]
        self._steps = [0, *np.cumsum(np.bincount(position)).tolist()]

    def best_tags(self) -> Ints:
        """The tags of the best valid tagging, `(words,)`."""
        n_labels = self.tags.n_labels
        single = self._roles[:, SINGLE]
        alone = np.maximum(self.scores[:, OUTSIDE], single.max(axis=1))
        before, _ = self._sweep(np.maximum, alone, backward=False)
        # For each state after a word: the tag that best leads there, and from where.
        closing = before + np.column_stack([alone, self._roles[:, END]])
        stays = before[:, 1:] + self._roles[:, INSIDE] > before[:, :1] + self._roles[:, BEGIN]
        origin = np.column_stack([closing.argmax(axis=1), stays * np.arange(1, n_labels + 1)])
        after = np.zeros(len(alone), dtype=np.intp)
        state = np.zeros(len(self._lengths), dtype=np.intp)
        for start, end in pairwise(self._steps):
            words = self._reversed[start:end]
            after[words] = state = state[: end - start]
            state = origin[words, state]
        came_from = origin[np.arange(len(after)), after]
        role = np.where(after > 0, np.where(came_from > 0, INSIDE, BEGIN), END)
        within = role * n_labels + np.maximum(after, came_from)
        lone = np.where(
            self.scores[:, OUTSIDE] >= alone,
            OUTSIDE,
            1 + SINGLE * n_labels + single.argmax(axis=1),
        )
        return np.where((after > 0) | (came_from > 0), within, lone)

    def best_entities(self) -> tuple[Spans, Ints]:
        """The spans of the best valid tagging, and their labels."""
        tags = self.best_tags()
        roles = self.tags.roles(tags)
        starts = np.flatnonzero((roles == BEGIN) | (roles == SINGLE))
        return Spans(starts, np.flatnonzero(roles >= END) + 1), self.tags.labels(tags[starts])

    @property
    def log_partition(self) -> Floats:
        """The log of the summed weight of each sequence's valid taggings."""
        return self._sums[2]

    @cached_property
    def marginals(self) -> Floats:
        """The probability of each tag at each word, `(words, tags)`."""
        left, right, _ = self._sums
        closed = left[:, :1] + right[:, :1]
        around = [
            closed,
            left[:, :1] + right[:, 1:],
            left[:, 1:] + right[:, 1:],
            left[:, 1:] + right[:, :1],
            closed.repeat(self.tags.n_labels, axis=1),
        ]
        logs = np.concatenate(around, axis=1)
        logs += self.scores
        return np.exp(logs, out=logs)

    def span_log_probabilities(self, spans: Spans) -> Floats:
        """Log P(the span is an entity of the label), `(spans, labels)`.

        Each span must lie within one sequence.
        """
        left, right, _ = self._sums
        around = left[spans.starts, :1] + right[spans.ends - 1, :1]
        return around + label_scores(self.scores, spans)

    def likely_spans(self, floor: float) -> tuple[Spans, Ints, Floats]:
        """Every span and label that is likelier than `floor` to be an entity, and how likely."""
        left, right, _ = self._sums
        least = np.log(floor)
        single = left[:, :1] + self._roles[:, SINGLE] + right[:, :1]
        starts, labels = np.nonzero(single > least)
        found, weights = [np.stack([starts, starts + 1, labels])], [single[starts, labels]]
        opened = left[:, :1] + self._roles[:, BEGIN]
        starts, labels = np.nonzero(opened + right[:, 1:] > least)
        # All open spans grow by a word at a time, for as long as they are likely to go on.
        growing, weight = np.stack([starts, starts + 1, labels]), opened[starts, labels]
        while len(weight):
            growing[1] += 1
            last, labels = growing[1] - 1, growing[2]
            closed = weight + self._roles[last, END, labels] + right[last, 0]
            found.append(growing[:, closed > least])
            weights.append(closed[closed > least])
            weight = weight + self._roles[last, INSIDE, labels]
            going = weight + right[last, 1 + labels] > least
            growing, weight = growing[:, going], weight[going]
        starts, ends, labels = np.concatenate(found, axis=1)
        return Spans(starts, ends), labels, np.exp(np.concatenate(weights))

    @property
    def barred(self) -> Bools:
        """The words that can only be O."""
        return self.scores[:, 1] == FORBIDDEN

    @cached_property
    def _sums(self) -> tuple[Floats, Floats, Floats]:
        """The state weights left and right of each word, the right over the partition."""
        alone = np.logaddexp(self.scores[:, OUTSIDE], log_sum(self._roles[:, SINGLE]))
        left, _ = self._sweep(np.logaddexp, alone, backward=False)
        right, closed = self._sweep(np.logaddexp, alone, backward=True)
        total = closed[self._first]
        return left, right - np.repeat(total, self._lengths)[:, None], total

    def _sweep(self, add: np.ufunc, alone: Floats, *, backward: bool) -> tuple[Floats, Floats]:
        """For each word, the weight of every state before it and of "closed" after it."""
        order = self._reversed if backward else self._order
        opening, ending = (END, BEGIN) if backward else (BEGIN, END)
        opens, inside = self._roles[order, opening], self._roles[order, INSIDE]
        closes = np.column_stack([alone[order], self._roles[order, ending]])
        before, after = np.empty_like(closes), np.empty_like(closes)
        state = np.full((len(self._lengths), closes.shape[1]), -np.inf)
        state[:, 0] = 0.0
        for start, end in pairwise(self._steps):
            rows = slice(start, end)
            before[rows] = old = state[: end - start]
            state = after[rows]
            add.reduce(old + closes[rows], axis=1, out=state[:, 0])
            add(old[:, :1] + opens[rows], old[:, 1:] + inside[rows], out=state[:, 1:])
        rank = np.empty_like(order)
        rank[order] = np.arange(len(order))
        return before[rank], after[rank, 0]


def label_scores(scores: Floats, spans: Spans) -> Floats:
    """The summed score of tagging each span as each label, `(spans, labels)`."""
    roles, lengths = TagSet.of(scores).by_role(scores), spans.lengths
    totals = roles[spans.starts, np.where(lengths == 1, SINGLE, BEGIN)]
    longer, step = np.flatnonzero(lengths > 1), 1
    while len(longer):
        ends = lengths[longer] == step + 1
        totals[longer] += roles[spans.starts[longer] + step, np.where(ends, END, INSIDE)]
        longer, step = longer[~ends], step + 1
    return totals
