"""What annotating and redacting share: a pipeline's record for each row, or why there is none."""

import gc
import hashlib
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ..components.given_spans import doc_with_spans, needs_given_spans
from ..components.loading import drift_profile, load_pipeline, use_gpu
from ..data.docbin import to_record
from ..data.long_runs import limit_long_runs
from ..data.read import row_prediction
from ..data.records import Record
from ..data.text import is_unicode
from ..errors import SlpnError
from ..scoring.drift import Tally
from .input_rows import InputRow
from .sources import TextSource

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
        self._needs_spans = needs_given_spans(self.nlp)
        self._profile = drift_profile(self.nlp)
        self._characters_read = 0
        gc.freeze()  # Or each full collection walks every object of PyTorch and spaCy.

    def output_row(self, row: InputRow, text_field: str, result: Record | str) -> dict[str, Any]:
        """`result` is the prediction, or why there is none."""
        raise NotImplementedError

    def write_parquet(self, source: Path, text_field: str, rows: Path, output: Path) -> None:
        """`rows` is a JSONL file with the output row of each row of `source`."""
        raise NotImplementedError

    def describe(self, error: Exception) -> str:
        return str(error)[:200] if isinstance(error, SlpnError) else repr(error)[:200]

    def check(self, source: TextSource) -> None:
        if self._needs_spans and source.kind == "text":
            raise SlpnError(
                f"The pipeline scores another model's spans, and {source.path} is plain text. Give "
                "rows that each have a 'text' and that model's 'spans'."
            )

    def tally(self, results: Sequence[Record | str]) -> Tally | None:
        records = (result for result in results if isinstance(result, Record))
        return self._profile.tally(records) if self._profile else None

    def __call__(
        self, rows: Sequence[InputRow], text_field: str
    ) -> tuple[list[dict[str, Any]], Tally | None]:
        """One output row per row, in order, and what the drift check makes of them."""
        zone = nullcontext if self._characters_read < _WARM_UP_CHARACTERS else self.nlp.memory_zone
        with zone():
            docs = [row.error or self._doc(row, text_field) for row in rows]
            records = iter(self._predict([doc for doc in docs if not isinstance(doc, str)]))
            results = [doc if isinstance(doc, str) else next(records) for doc in docs]
        outputs = [self.output_row(r, text_field, x) for r, x in zip(rows, results, strict=True)]
        return outputs, self.tally(results)

    def _doc(self, row: InputRow, text_field: str) -> Doc | str:
        """Or why the row gives none."""
        text: Any = row.fields.get(text_field)
        try:
            given = row_prediction(row.fields, text_field) if self._needs_spans else None
            text = given.text if given else text
            if problem := self._problem(text, text_field):
                return problem
            self._characters_read += len(text)
            return doc_with_spans(self.nlp, given) if given else self.nlp.make_doc(text)
        except Exception as error:
            return f"its text or spans cannot be read: {self.describe(error)}"

    def _predict(self, docs: Sequence[Doc]) -> list[Record | str]:
        """A batch that fails is halved, until the row that fails it stands alone."""
        try:
            return [to_record(doc) for doc in self.nlp.pipe(docs)]
        except Exception as error:
            if len(docs) < 2:
                return [f"the pipeline failed on it: {self.describe(error)}"]
        half = len(docs) // 2
        return self._predict(docs[:half]) + self._predict(docs[half:])

    def _problem(self, text: Any, text_field: str) -> str | None:
        limit = self.nlp.max_length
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
