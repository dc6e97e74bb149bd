"""The text of tokens whose file gives no spacing."""

import re
from collections.abc import Sequence
from itertools import pairwise

from .records import Range

_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff]"
)
"""Thai, Lao, Chinese and Japanese, with their punctuation."""


def spaced(tokens: Sequence[str]) -> tuple[str, list[Range]]:
    """The text, and each token's range in it. A blank token has an empty one."""
    words = list(map(str.strip, tokens))
    text = " ".join(filter(None, words))
    if "" in words and max(map(len, words)) == 1:  # One row per character, spaces included.
        gaps = ["" if word else " " for word in words]
    elif not text.isascii() and 2 * sum(map(bool, map(_UNSPACED.match, words))) >= len(words):
        gaps = ["", *(" " if _are_words(a, b) else "" for a, b in pairwise(words))]
    else:
        first = next((index for index, word in enumerate(words) if word), 0)
        gaps = [" " if word and index != first else "" for index, word in enumerate(words)]
    ranges, end = [], 0
    for gap, word in zip(gaps, words, strict=True):
        start = end + len(gap)
        end = start + len(word)
        ranges.append((start, end))
    return "".join(map(str.__add__, gaps, words)), ranges


def _are_words(first: str, second: str) -> bool:
    both = first + second
    return len(both) > 2 and both.isascii() and first[-1:].isalnum() and second[:1].isalnum()
