"""Annotating one file so that the work survives being stopped at any moment.

Rows go to OUT.partial. After each batch is on disk, a checkpoint records how many rows and
bytes are done. A later run cuts off whatever follows those bytes and carries on. Only a
complete file takes the name OUT.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from ..errors import SlpnError
from ..progress import say, track
from .rows import to_line
from .sources import Row, Source

if TYPE_CHECKING:
    from .annotator import Annotator

_ROWS_PER_BATCH = 1000
_CHARACTERS_PER_BATCH = 300_000
_ERRORS_LISTED = 5


@dataclass
class Checkpoint:
    model: str
    input: str
    rows: int = 0
    size: int = 0
    rows_digest: str = hashlib.sha256().hexdigest()
    """Of the input rows done, which is all that can be known of standard input."""
    bad_rows: int = 0
    first_errors: list[str] = field(default_factory=list)
    complete: bool = False


class Job:
    def __init__(self, source: Source, output: Path) -> None:
        self.source, self.output = source, output
        self._partial = output.with_name(f"{output.name}.partial")
        self._folder = output.with_name(f".{output.name}.slpn")
        self._state = self._folder / "checkpoint.json"

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(**json.loads(self._state.read_bytes()))

    def restart(self) -> None:
        """Make the next run start from nothing. An earlier output stays until that run ends."""
        with self._locked(0):
            self._save(Checkpoint("", ""))

    def run(self, annotator: "Annotator", *, wait: float = 0) -> Checkpoint:
        """`wait` is how many seconds to allow another run of this job to end."""
        with self._locked(wait):
            return self._run(annotator)

    @contextmanager
    def _locked(self, wait: float) -> Iterator[None]:
        self._folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self._folder / "lock", timeout=wait):
                yield
        except Timeout:
            raise SlpnError(f"Another `slpn annotate` is writing {self.output}.") from None
        except OSError as error:
            raise SlpnError(
                f"Stopped while writing {self.output}: {error}. The rows that were done are kept. "
                "Mend the cause, and run the same command to resume."
            ) from None

    def _run(self, annotator: "Annotator") -> Checkpoint:
        fresh = Checkpoint(annotator.fingerprint, self._input_fingerprint())
        state = self._resume(fresh)
        rows, digest = iter(self.source), hashlib.sha256()
        for row in islice(rows, state.rows):
            digest.update(ascii(row).encode())
        if digest.hexdigest() != state.rows_digest or (state.complete and next(rows, None)):
            raise self._refusal("another input")
        if not state.complete:
            self._write(annotator, rows, state, digest)
        if self._partial.exists() and self.output.suffix == ".parquet":
            from .parquet import write_parquet

            write_parquet(self.source.path, self.source.text_field, self._partial, self.output)
            self._partial.unlink()
        elif self._partial.exists():
            self._partial.replace(self.output)
        return state

    def _write(
        self, annotator: "Annotator", rows: Iterable[Row], state: Checkpoint, digest: Any
    ) -> None:
        if state.rows:
            say(f"Resuming {self.output} after {state.rows:,} rows.")
        self._save(state)
        with self._partial.open("ab") as file:
            file.truncate(state.size)
            for batch in _batches(track(rows, f"Annotating {self.source.path.name}")):
                outputs = annotator(batch, self.source.text_field)
                state.size += file.write(b"".join(map(to_line, outputs)))
                file.flush()
                os.fsync(file.fileno())
                digest.update("".join(map(ascii, batch)).encode())
                state.rows, state.rows_digest = state.rows + len(batch), digest.hexdigest()
                bad = [output for output in outputs if "slpn_error" in output]
                state.bad_rows += len(bad)
                listed = bad[: _ERRORS_LISTED - len(state.first_errors)]
                state.first_errors += [f"row {o['slpn_row']}: {o['slpn_error']}" for o in listed]
                self._save(state)
        state.complete = True
        self._save(state)

    def _resume(self, fresh: Checkpoint) -> Checkpoint:
        try:
            state = self.checkpoint()
        except (FileNotFoundError, TypeError, ValueError):
            state = None
        written = self._partial if self._partial.exists() else self.output
        size = written.stat().st_size if written.exists() else 0
        if not size or (state and not state.rows):
            return fresh
        if state is None:
            raise SlpnError(f"{written} exists. Choose another name, or pass --overwrite.")
        if state.model != fresh.model:
            raise self._refusal("another model")
        if state.input != fresh.input:
            raise self._refusal("another input")
        if state.complete and size != state.size and written.suffix != ".parquet":
            raise SlpnError(f"{written} has changed since it was written. Pass --overwrite.")
        return (
            state if state.complete or (written == self._partial and size >= state.size) else fresh
        )

    def _refusal(self, cause: str) -> SlpnError:
        return SlpnError(
            f"{self.output} was started with {cause}, so this run cannot resume it. Choose "
            "another name, or start again with --overwrite."
        )

    def _input_fingerprint(self) -> str:
        source, content = self.source, ""
        if source.path.is_file():
            with source.path.open("rb") as file:
                content = hashlib.file_digest(file, "sha256").hexdigest()
        return f"{source.kind} {source.text_field} {source.encoding} {content}"

    def _save(self, state: Checkpoint) -> None:
        new = self._state.with_suffix(".new")
        with new.open("wb") as file:
            file.write(json.dumps(asdict(state)).encode())
            file.flush()
            os.fsync(file.fileno())
        new.replace(self._state)


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    size = 0
    for row in rows:
        batch.append(row)
        size += sum(len(value) for value in row.fields.values() if isinstance(value, str | bytes))
        if len(batch) == _ROWS_PER_BATCH or size > _CHARACTERS_PER_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
