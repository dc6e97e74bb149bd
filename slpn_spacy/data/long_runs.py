"""Keeping spaCy's tokenizer linear on a long run of characters with no whitespace.

It strips one affix at a time, searching the whole run for each, and its pattern for URLs
backtracks. Both take quadratic time: minutes for a hex dump, or for 50,000 symbols.
"""

import re
from collections.abc import Callable
from typing import Any

from spacy.tokenizer import Tokenizer

LONGEST_RUN = 1000
_RULES = ("prefix_search", "suffix_search", "url_match")


class _Bounded:
    """A rule that matches nothing in a long run. spaCy saves its `pattern`, which is unchanged."""

    def __init__(self, rule: Callable[[str], Any], pattern: str) -> None:
        self._rule, self.pattern = rule, pattern

    def apply(self, run: str) -> Any:
        return self._rule(run) if len(run) <= LONGEST_RUN else None


def limit_long_runs(tokenizer: Any) -> None:
    """Cut long runs at infixes alone. Loading a tokenizer undoes this, so call it afterwards."""
    if not isinstance(tokenizer, Tokenizer):
        return
    patterns = {name: getattr(getattr(tokenizer, name), "__self__", None) for name in _RULES}
    plain = {name: p.pattern for name, p in patterns.items() if isinstance(p, re.Pattern)}
    if plain:
        special_cases, tokenizer.rules = tokenizer.rules, {}  # Or each change reloads them.
        for name, pattern in plain.items():
            setattr(tokenizer, name, _Bounded(getattr(tokenizer, name), pattern).apply)
        tokenizer.rules = special_cases
