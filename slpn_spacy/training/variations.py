"""Batches in which the examples vary from epoch to epoch, as real text varies from a corpus."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from spacy import registry
from spacy.tokens import Doc, Token
from spacy.training import Example

from ..components.gold import UNMARKED
from .examples import EXAMPLES_POOLED

VARIED = "slpn_varied"
"""In the `user_data` of a reference whose text is nobody's."""
_JOINED = (2, 2, 3, 5, 8)
_KEEPS_FIRST_CAPITAL = 1 / 3


class _Token(NamedTuple):
    text: str
    space: bool
    tag: str
    """IOB, and empty where the token is unannotated."""


Mentions = Mapping[str, Sequence[Sequence[_Token]]]


@registry.batchers("slpn.batch_varied.v1")
def batch_varied(
    *, size: int, swap: float, lower: float, join: float, max_words: int = 2000
) -> Callable[[Iterable[Example]], Iterator[list[Example]]]:
    """Shuffled batches of `size` examples. A varied example keeps no annotation but entities.

    swap: The share of entities replaced by another of their label, so that context must tell.
    lower: The share of examples put in lower case, so that capitals are a hint and no more.
    join: The share of examples run together with nothing between them but a space.
    """

    def vary(batch: list[Example], mentions: Mentions) -> list[Example]:
        varied = [example for example in batch if len(example.x) != len(example.y)]
        rest = [example for example in batch if len(example.x) == len(example.y)]
        while rest:
            joins = random.random() < join * len(_JOINED) / sum(_JOINED)
            parts = [
                rest.pop() for _ in range(min(len(rest), random.choice(_JOINED) if joins else 1))
            ]
            tokens = [*chain(*(_swapped(part.reference, mentions, swap) for part in parts))]
            varied.append(_example(parts, _lowered(tokens) if random.random() < lower else tokens))
        return varied

    def batcher(examples: Iterable[Example]) -> Iterator[list[Example]]:
        stream = iter(examples)
        while pool := list(islice(stream, EXAMPLES_POOLED)):
            mentions = _mentions(pool)
            batch: list[Example] = []
            for example in random.sample(pool, len(pool)):
                if len(batch) == size or (
                    batch and sum(map(len, batch)) + len(example) > max_words
                ):
                    yield vary(batch, mentions)
                    batch = []
                batch.append(example)
            yield vary(batch, mentions)

    return batcher


def _tokens(doc: Doc, start: int, end: int) -> list[_Token]:
    return [_Token(token.text, bool(token.whitespace_), _tag(token)) for token in doc[start:end]]


def _tag(token: Token) -> str:
    if token.ent_type:
        return f"{token.ent_iob_}-{token.ent_type_}"
    return "O" if token.ent_iob_ == "O" else ""


def _mentions(examples: Iterable[Example]) -> Mentions:
    mentions = defaultdict(list)
    for example in examples:
        for entity in example.reference.ents:
            mentions[entity.label_].append(_tokens(entity.doc, entity.start, entity.end))
    return mentions


def _swapped(doc: Doc, mentions: Mentions, share: float) -> list[_Token]:
    tokens = _tokens(doc, 0, len(doc))
    for entity in reversed(doc.ents):
        if random.random() < share:
            *first, last = random.choice(mentions[entity.label_])
            space = tokens[entity.end - 1].space
            tokens[entity.start : entity.end] = [*first, last._replace(space=space)]
    return [*tokens[:-1], *(token._replace(space=True) for token in tokens[-1:])]


def _lowered(tokens: list[_Token]) -> list[_Token]:
    kept = int(random.random() < _KEEPS_FIRST_CAPITAL)
    return tokens[:kept] + [token._replace(text=token.text.lower()) for token in tokens[kept:]]


def _example(parts: Sequence[Example], tokens: Sequence[_Token]) -> Example:
    words, spaces = [token.text for token in tokens], [token.space for token in tokens]
    vocab = parts[0].reference.vocab
    reference = Doc(vocab, words, spaces, ents=[token.tag for token in tokens])
    unmarked = {label for part in parts for label in part.reference.user_data.get(UNMARKED, ())}
    reference.user_data.update({VARIED: True, UNMARKED: sorted(unmarked)})
    return Example(Doc(vocab, words, spaces), reference)
