"""What annotating and redacting share: a pipeline's record for each row, or why there is none."""

import gc
import hashlib
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from ..components.loading import load_pipeline, use_gpu
from ..data.docbin import to_record
from ..data.long_runs import limit_long_runs
from ..data.records import Record
from ..data.text import is_unicode
from .input_rows import InputRow

_WARM_UP_CHARACTERS = 300_000
"""A memory zone keeps the vocabulary from growing, but also the tokenizer's cache. So this much
text is read outside one, and the common words are cached."""


class RowWorker:
    """Turns batches of input rows into output rows, alike in one process and on Ray."""

    def __init__(self, model: str, gpu: int = -1) -> None:
        use_gpu(gpu)
        self.nlp = load_pipeline(model)
        limit_long_runs(self.nlp.tokenizer)
        self.fingerprint = _fingerprint(Path(self.nlp.path or model))
        """Of all that decides the output, other than the input."""
        self._characters_read = 0
        gc.freeze()  # Or each full collection walks every object of PyTorch and spaCy.

    def output_row(self, row: InputRow, text_field: str, result: Record | str) -> dict[str, Any]:
        """`result` is the prediction, or why there is none."""
        raise NotImplementedError

    def write_parquet(self, source: Path, text_field: str, rows: Path, output: Path) -> None:
        """`rows` is a JSONL file with the output row of each row of `source`."""
        raise NotImplementedError

    def describe(self, error: Exception) -> str:
        return f"{type(error).__name__}: {str(error)[:200]}"

    def __call__(self, rows: Sequence[InputRow], text_field: str) -> list[dict[str, Any]]:
        """One output row per row, in order."""
        problems = [row.error or self._problem(row, text_field) for row in rows]
        texts = [row.fields[text_field] for row, bad in zip(rows, problems, strict=True) if not bad]
        zone = nullcontext if self._characters_read < _WARM_UP_CHARACTERS else self.nlp.memory_zone
        self._characters_read += sum(map(len, texts))
        with zone():
            results = iter(self._predict(texts))
        return [
            self.output_row(row, text_field, problem or next(results))
            for row, problem in zip(rows, problems, strict=True)
        ]

    def _predict(self, texts: Sequence[str]) -> list[Record | str]:
        """A batch that fails is halved, until the row that fails it stands alone."""
        try:
            return [to_record(doc) for doc in self.nlp.pipe(texts)]
        except Exception as error:
            if len(texts) < 2:
                return [f"the pipeline failed on the row ({self.describe(error)})"]
        half = len(texts) // 2
        return self._predict(texts[:half]) + self._predict(texts[half:])

    def _problem(self, row: InputRow, text_field: str) -> str | None:
        text, limit = row.fields.get(text_field), self.nlp.max_length
        if text is None:
            return f"the row has no {text_field!r}; --text-field names another field"
        if not isinstance(text, str):
            return f"the row's {text_field!r} is not a string"
        if len(text) > limit:
            return f"the text has {len(text):,} characters, over the limit of {limit:,}"
        return None if is_unicode(text) else "the text holds half of a surrogate pair"


def _fingerprint(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and (path.parent != folder or path.name in ("config.cfg", "tokenizer")):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
