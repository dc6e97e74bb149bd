"""How far a job has come."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..scoring.drift import Tally

_ERRORS_LISTED = 5


@dataclass
class Checkpoint:
    model: str
    input: str
    rows: int = 0
    size: int = 0
    """Of the partial file, in bytes."""
    rows_digest: str = hashlib.sha256().hexdigest()
    """Of the input rows done, which is all that can be known of standard input."""
    bad_rows: int = 0
    first_errors: list[str] = field(default_factory=list)
    complete: bool = False
    output_size: int | None = None
    drift: Tally | None = None
    """Of the rows done. None if the pipeline keeps nothing to compare them with."""

    @classmethod
    def from_json(cls, saved: str | bytes) -> "Checkpoint":
        state = cls(**(fields := json.loads(saved)))
        state.drift = Tally(**fields["drift"]) if state.drift else None
        return state

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def load(cls, path: Path) -> "Checkpoint | None":
        try:
            return cls.from_json(path.read_bytes())
        except (FileNotFoundError, TypeError, ValueError):
            return None

    def save(self, path: Path) -> None:
        new = path.with_suffix(".new")
        with new.open("wb") as file:
            file.write(self.to_json().encode())
            file.flush()
            os.fsync(file.fileno())
        new.replace(path)

    def count(self, outputs: Sequence[dict[str, Any]], drift: Tally | None) -> None:
        self.drift = self.drift + drift if self.drift and drift else drift
        bad = [output for output in outputs if "slpn_error" in output]
        self.rows += len(outputs)
        self.bad_rows += len(bad)
        listed = bad[: _ERRORS_LISTED - len(self.first_errors)]
        self.first_errors += [f"row {o['slpn_row']}: {o['slpn_error']}" for o in listed]
