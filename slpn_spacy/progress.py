"""Progress and remarks, on standard error."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich import progress
from rich.console import Console

T = TypeVar("T")

_SECONDS_BETWEEN_LINES = 20


def say(message: str) -> None:
    Console(stderr=True).print(message, markup=False, emoji=False, highlight=False, soft_wrap=True)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Show a bar on a terminal, and now and then a line in a log."""
    console = Console(stderr=True)
    if console.is_terminal:
        columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
        with progress.Progress(*columns, console=console, refresh_per_second=2) as bar:
            yield from bar.track(items, total=total, description=description)
        return
    shown = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - shown > _SECONDS_BETWEEN_LINES:
            shown = time.monotonic()
            say(f"{description}: {done:,}" + (f" of {total:,}" if total else ""))
