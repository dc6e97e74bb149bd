"""Working through one file so that the work survives being stopped at any moment.

Rows go to OUT.partial, as JSONL. After each batch is on disk, a checkpoint records how many rows
and bytes are done. A later run cuts off whatever follows those bytes and carries on. Only a
complete file takes the name OUT.
"""

import filecmp
import hashlib
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from ..data.json_lines import to_line
from ..errors import SlpnError
from ..outputs import STANDARD_STREAM, is_stream, refuse_existing, replace_file, staged
from ..progress import say, track
from .checkpoint import Checkpoint
from .input_rows import InputRow
from .sources import TextSource
from .text_output import write_text_output

if TYPE_CHECKING:
    from .worker import RowWorker

_ROWS_PER_BATCH = 1000
_CHARACTERS_PER_BATCH = 300_000


class Job:
    """`kind` is the output's format. `overwrite` holds for this run alone, and is never saved."""

    def __init__(
        self, source: TextSource, output: Path, kind: str = "jsonl", *, overwrite: bool = False
    ) -> None:
        self.source, self.output, self._kind, self._overwrite = source, output, kind, overwrite
        self._zipped = output.suffix.lower() == ".gz"
        self._is_plain_jsonl = kind == "jsonl" and not self._zipped
        self.streams = output == STANDARD_STREAM or is_stream(output)
        self._target = target = Path(os.path.realpath(output))
        self._partial = target.with_name(f"{target.name}.partial")
        self._state = target.with_name(f".{target.name}.slpn") / "checkpoint.json"

    def run(self, worker: "RowWorker", *, wait: float = 0) -> Checkpoint:
        """`wait` is how many seconds to allow another run of this job to end."""
        worker.check(self.source)
        state = self._stream(worker) if self.streams else self._run_alone(worker, wait)
        state.drift = state.drift or worker.tally([])
        return state

    def _run_alone(self, worker: "RowWorker", wait: float) -> Checkpoint:
        self._state.parent.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self._state.with_name("lock"), timeout=wait):
                return self._run(worker)
        except Timeout:
            raise SlpnError(f"Another `slpn` command is writing {self.output}.") from None
        except OSError as error:
            raise SlpnError(
                f"Stopped while writing {self.output}: {error}. The rows that were done are kept. "
                "Mend the cause, and run the same command to resume."
            ) from None

    def _stream(self, worker: "RowWorker") -> Checkpoint:
        """What has gone into a pipe cannot be taken back, so there is nothing to resume."""
        state = Checkpoint("", "")
        with tempfile.TemporaryDirectory() as scratch:
            rows = self.output if self._is_plain_jsonl else Path(scratch) / "rows"
            with (
                nullcontext(sys.stdout.buffer) if rows == STANDARD_STREAM else rows.open("ab") as f
            ):
                for batch in self._batches(self.source):
                    outputs, drift = worker(batch, self.source.text_field)
                    state.count(outputs, drift)
                    f.writelines(map(to_line, outputs))
                    f.flush()
            if not self._is_plain_jsonl:
                with staged(self.output) as new:
                    self._convert(worker, rows, new)
        return state

    def _run(self, worker: "RowWorker") -> Checkpoint:
        state = self._resume(Checkpoint(worker.fingerprint, self.source.fingerprint()))
        rows, digest = iter(self.source), hashlib.sha256()
        for row in islice(rows, state.rows):
            digest.update(ascii(row).encode())
        if digest.hexdigest() != state.rows_digest or (state.complete and next(rows, None)):
            if not self._overwrite:
                raise self._refusal("another input")
            self._state.unlink()
            return self._run(worker)
        if not state.complete:
            self._write(worker, rows, state, digest)
        if self._partial.exists():
            self._finish(worker)
            state.output_size = self._target.stat().st_size
            state.save(self._state)
        return state

    def _resume(self, fresh: Checkpoint) -> Checkpoint:
        state = Checkpoint.load(self._state)
        done = self._partial.stat().st_size if self._partial.exists() else -1
        unfinished = state if state and done >= state.size and state.rows else None
        if self._overwrite:  # It goes on only with work that it would do the same way again.
            same = state and (state.model, state.input) == (fresh.model, fresh.input)
            return unfinished if unfinished and same and self.source.path.is_file() else fresh
        if state is None:
            refuse_existing(self._partial)
        if state is None or not state.complete:
            refuse_existing(self.output)
        if state is None or not (unfinished or (state.complete and self._target.exists())):
            return fresh
        if state.model != fresh.model:
            raise self._refusal("another model, command or options")
        if state.input != fresh.input:
            raise self._refusal("another input")
        if not unfinished and (done > 0 or state.output_size not in (None, self._output_size())):
            raise SlpnError(f"{self.output} has changed since it was written. Pass --overwrite.")
        return state

    def _output_size(self) -> int:
        return self._target.stat().st_size

    def _write(
        self, worker: "RowWorker", rows: Iterable[InputRow], state: Checkpoint, digest: Any
    ) -> None:
        if state.rows:
            say(f"Resuming {self.output} after {state.rows:,} rows.")
        state.save(self._state)
        with self._partial.open("ab") as file:
            file.truncate(state.size)
            for batch in self._batches(rows):
                outputs, drift = worker(batch, self.source.text_field)
                state.count(outputs, drift)
                state.size += file.write(b"".join(map(to_line, outputs)))
                file.flush()
                os.fsync(file.fileno())
                digest.update("".join(map(ascii, batch)).encode())
                state.rows_digest = digest.hexdigest()
                state.save(self._state)
        state.complete = True
        state.save(self._state)

    def _finish(self, worker: "RowWorker") -> None:
        new = self._partial
        if not self._is_plain_jsonl:
            self._convert(worker, self._partial, new := self._state.with_name("output"))
        same = self._target.exists() and filecmp.cmp(new, self._target, shallow=False)
        if not self._overwrite and not same:
            refuse_existing(self.output)
        replace_file(new, self._target)
        self._partial.unlink(missing_ok=True)

    def _convert(self, worker: "RowWorker", rows: Path, new: Path) -> None:
        if self._kind == "parquet":
            worker.write_parquet(self.source.path, self.source.text_field, rows, new)
        else:
            write_text_output(rows, new, self._kind, self.source.text_field, zipped=self._zipped)

    def _refusal(self, cause: str) -> SlpnError:
        return SlpnError(
            f"{self.output} was started with {cause}, so this run cannot resume it. Choose "
            "another name, or start again with --overwrite."
        )

    def _batches(self, rows: Iterable[InputRow]) -> Iterator[list[InputRow]]:
        batch: list[InputRow] = []
        size = 0
        for row in track(rows, f"Reading {self.source.path.name}"):
            batch.append(row)
            size += sum(len(v) for v in row.fields.values() if isinstance(v, str | bytes))
            if len(batch) == _ROWS_PER_BATCH or size > _CHARACTERS_PER_BATCH:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch
