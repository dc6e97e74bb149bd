"""Records to batches of training examples."""

import random
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path

from spacy import registry
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Config

from ..data.docbin import blank_language, to_doc
from ..data.read import read_files
from ..data.records import Entity, Record
from ..errors import SlpnError
from ..progress import say
from ..text.markup import marked_tokens
from ..text.words import Words

EXAMPLES_POOLED = 20_000
_LONG_TEXT = 400
"""In characters."""
_MARKUP_EDGES_ALLOWED = 0.01
_SPANS_KEY = "sc"
"""Where spaCy's `span_finder` and `spancat` look for spans to learn."""


def private_blank(config: Config) -> Language:
    """The config's tokenizer, with a vocabulary that keeps training words out of the pipeline."""
    nlp = blank_language(config["nlp"]["lang"])
    nlp.tokenizer = registry.resolve({"make": config["nlp"]["tokenizer"]})["make"](nlp)
    return nlp


def to_examples(records: Iterable[Record], nlp: Language) -> Iterator[Example]:
    """Tokenized as raw text will be, whatever tokens the file had."""
    for record in records:
        reference = to_doc(record, nlp, own_tokens=False)
        reference.spans[_SPANS_KEY] = list(reference.ents)
        words, spaces = [t.text for t in reference], [bool(t.whitespace_) for t in reference]
        yield Example(Doc(nlp.vocab, words=words, spaces=spaces), reference)


def split_long(records: Iterable[Record], nlp: Language) -> list[Record]:
    """Cut long texts where the encoder would cut them anyway, but never through an entity."""
    parts = []
    for record in records:
        if len(record.text) <= _LONG_TEXT:
            parts.append(record)
            continue
        doc = to_doc(record, nlp, own_tokens=False)
        words = Words([doc])
        starts = [doc[words.tokens[segment.start]] for segment in words.segments[1:]]
        cuts = [0, *(token.idx for token in starts if token.ent_iob_ != "I"), len(record.text)]
        pieces = [
            Record(
                record.text[start:end], [], record.origin, document=record.document or record.text
            )
            for start, end in pairwise(cuts)
        ]
        entities, gaps = defaultdict(list), defaultdict(list)
        for start, end, label, _ in record.entities:
            part = bisect_right(cuts, start) - 1
            entities[part].append(Entity(start - cuts[part], end - cuts[part], label))
        for token in doc:
            if token.ent_iob == 0:
                part = bisect_right(cuts, token.idx) - 1
                gaps[part].append((token.idx - cuts[part], token.idx + len(token) - cuts[part]))
        for part, piece in enumerate(pieces):
            piece.entities, piece.unannotated = entities[part], gaps[part]
        parts += pieces
    return parts


def may_skip_markup(records: Iterable[Record], nlp: Language) -> bool:
    """Not if entities begin or end with it, as `[12]` does where citations have a label.

    It also tells the user of the entities that cut a token.
    """
    total = in_tokens = in_markup = 0
    for record in records:
        doc = nlp.tokenizer(record.text)
        skipped = marked_tokens(doc).skipped
        for entity in record.entities:
            span = doc.char_span(*entity.range)
            total += 1
            in_tokens += span is None
            in_markup += span is not None and not skipped.isdisjoint((span.start, span.end - 1))
    if in_tokens:
        say(
            f"{in_tokens:,} training entities start or end inside one of spaCy's tokens. Training "
            "splits those tokens, but in raw text the model can only mark whole ones."
        )
    return in_markup <= _MARKUP_EDGES_ALLOWED * total


@registry.readers("slpn.Corpus.v1")
def read_examples(path: Path | None) -> Callable[[Language], Iterator[Example]]:
    """A spaCy corpus over any annotation file that `slpn convert` reads."""

    def corpus(nlp: Language) -> Iterator[Example]:
        if path is None:
            raise SlpnError("The config names no data. Pass --paths.train and --paths.dev.")
        return to_examples(split_long(read_files([Path(path)]), nlp), nlp)

    return corpus


@registry.batchers("slpn.batch_by_length.v1")
def batch_by_length(
    *, size: int, max_words: int = 2000
) -> Callable[[Iterable[Example]], Iterator[list[Example]]]:
    """Shuffled batches of `size` examples of similar length. No example is discarded."""

    def batcher(examples: Iterable[Example]) -> Iterator[list[Example]]:
        stream = iter(examples)
        while pool := sorted(islice(stream, EXAMPLES_POOLED), key=len):
            batches: list[list[Example]] = [[]]
            for example in pool:
                count = len(batches[-1])
                if count == size or (count and (count + 1) * len(example) > max_words):
                    batches.append([])
                batches[-1].append(example)
            yield from random.sample(batches, len(batches))

    return batcher
