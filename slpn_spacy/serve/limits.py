"""What the server takes on."""

from typing import NamedTuple

LONG_TEXT = 10_000
"""Characters, above which a text is read beside the others, and not in turn with them."""
BACKLOG = 5_000_000
"""Characters that await an answer, above which no request of more than LONG_TEXT is let in."""
BODY_SECONDS = 30


class Limits(NamedTuple):
    body: int = 4 * 2**20
    texts: int = 1000
    queue: int = 512
