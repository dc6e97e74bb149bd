"""The tags that training examples give their words."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from spacy.training import Example

from ..arrays import Bools, Ints
from ..errors import SlpnError
from ..scoring.tags import MISSING, OUTSIDE, TagSet
from ..text.words import Words

UNMARKED = "slpn_unmarked"
"""In a reference's `user_data`: the labels that its annotators were not looking for."""


class Gold(NamedTuple):
    tags: Ints
    lengths: list[int]
    """Runs of words that no entity crosses."""
    unmarked: Bools
    """`(words, labels)`: where O only says that the word has none of the other labels."""


def gold_tags(examples: Sequence[Example], words: Words, labels: Sequence[str]) -> Gold:
    """MISSING where a token is unannotated, or where an entity's edge cuts it."""
    tag_set, numbers = TagSet(len(labels)), {label: i for i, label in enumerate(labels)}
    tags = np.full(len(words), MISSING)
    unmarked = np.zeros((len(words), len(labels)), dtype=bool)
    for index, (example, (first, last)) in enumerate(
        zip(examples, pairwise(words.bounds), strict=True)
    ):
        reference = example.reference
        unmarked[first:last] = [x in reference.user_data.get(UNMARKED, ()) for x in labels]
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
                    "initialized with. To add a label, use `slpn train --from`."
                )
            start, end = words.locate(index, entity)
            if start < end:
                tags[start:end] = tag_set.encode(numbers[entity.label_], end - start)
    lengths = [end - start for start, end in pairwise(words.bounds) if start < end]
    return Gold(tags, lengths, unmarked & (tags == OUTSIDE)[:, None])
