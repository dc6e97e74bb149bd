"""The tags that training examples give their words."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from spacy.training import Example

from ..arrays import Ints
from ..errors import SlpnError
from ..scoring.tags import MISSING, OUTSIDE, TagSet
from ..text.words import Words


class Gold(NamedTuple):
    tags: Ints
    lengths: list[int]
    """Runs of words that no entity crosses."""


def gold_tags(examples: Sequence[Example], words: Words, labels: Sequence[str]) -> Gold:
    """MISSING where a token is unannotated, or where an entity's edge cuts it."""
    tag_set, numbers = TagSet(len(labels)), {label: i for i, label in enumerate(labels)}
    tags = np.full(len(words), MISSING)
    for index, (example, (first, last)) in enumerate(
        zip(examples, pairwise(words.bounds), strict=True)
    ):
        reference = example.reference
        if [t.orth for t in example.predicted] == [t.orth for t in reference]:
            entities, outside = reference.ents, [token.ent_iob_ == "O" for token in reference]
        else:
            entities, aligned = example.get_aligned_ents_and_ner()
            outside = [tag == "O" for tag in aligned]
        tags[first:last][[outside[token] for token in words.tokens[first:last]]] = OUTSIDE
        for entity in entities:
            if entity.label_ not in numbers:
                raise SlpnError(
                    f"The training data has the label {entity.label_!r}, which slpn_ner was not "
                    "initialized with. To add a label, train a new pipeline on all of the data."
                )
            start, end = words.locate(index, entity)
            if start < end:
                tags[start:end] = tag_set.encode(numbers[entity.label_], end - start)
    return Gold(tags, [end - start for start, end in pairwise(words.bounds) if start < end])
