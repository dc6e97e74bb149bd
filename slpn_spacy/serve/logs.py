"""A log that holds no user's text.

Any exception, warning or library's message may quote what it was given. So the log tells what
kind of thing happened, and where in the code.
"""

import logging
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_QUOTE_NOTHING = ("uvicorn.error", __name__)

_logger = logging.getLogger(__name__)


def log_failure(error: BaseException) -> None:
    _logger.error("The pipeline failed on a text.", exc_info=error)


@contextmanager
def private_logs() -> Iterator[None]:
    """It changes records as they are made, so it holds for every library's own handlers."""
    make = logging.getLogRecordFactory()
    logging.setLogRecordFactory(lambda *parts, **named: _without_text(make(*parts, **named)))
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _log_warning
            yield
    finally:
        logging.setLogRecordFactory(make)


def _without_text(record: logging.LogRecord) -> logging.LogRecord:
    if record.name not in _QUOTE_NOTHING:
        where = f"{record.pathname}, line {record.lineno}"
        record.msg, record.args = f"{record.levelname} from {where} (message withheld)", ()
    if record.exc_info and (error := record.exc_info[1]):
        frames = "".join(traceback.format_tb(error.__traceback__))
        record.exc_info, record.exc_text = (
            None,
            f"{frames}{type(error).__name__} (message withheld)",
        )
    return record


def _log_warning(
    message: Any, category: type[Warning], filename: str, lineno: int, *_: Any, **__: Any
) -> None:
    _logger.warning("%s from %s, line %d (message withheld)", category.__name__, filename, lineno)
