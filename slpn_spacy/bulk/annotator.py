"""The batch function, which runs alike in one process and on Ray's workers."""

import gc
import hashlib
import re
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from ..components.loading import load_pipeline, use_gpu
from ..data.annotated import annotation_fields
from ..data.docbin import to_record
from .rows import output_names
from .sources import Row, is_unicode

_MOST_SYMBOLS = 1000
_SYMBOL_RUN = re.compile(rf"(?:[^\w\s]|_){{{_MOST_SYMBOLS + 1}}}")
"""spaCy's tokenizer takes time quadratic in such a run: minutes for 50,000 symbols."""
_WARM_UP_CHARACTERS = 300_000
"""A memory zone keeps the vocabulary from growing, but also the tokenizer's cache. So this much
text is read outside one, and the common words are cached."""


class Annotator:
    def __init__(self, model: str, gpu: int = -1) -> None:
        use_gpu(gpu)
        self.nlp = load_pipeline(model)
        self.fingerprint = _fingerprint(Path(self.nlp.path or model))
        self._characters_read = 0
        gc.freeze()  # Or each full collection walks every object of PyTorch and spaCy.

    def __call__(self, rows: Sequence[Row], text_field: str) -> list[dict[str, Any]]:
        """One output row per row, in order."""
        outputs = [self._start(row, text_field) for row in rows]
        good = [output for output in outputs if "slpn_error" not in output]
        zone = nullcontext if self._characters_read < _WARM_UP_CHARACTERS else self.nlp.memory_zone
        self._characters_read += sum(len(row["text"]) for row in good)
        with zone():
            for output, doc in zip(good, self.nlp.pipe(row["text"] for row in good), strict=True):
                output.update(annotation_fields(to_record(doc)))
        return outputs

    def _start(self, row: Row, text_field: str) -> dict[str, Any]:
        names = output_names(row.fields, text_field)
        output = {names[field]: value for field, value in row.fields.items()}
        text = row.fields.get(text_field)
        if text_field == "text" and not isinstance(text, str | None):
            output["input_text"] = text
        output["text"] = text if isinstance(text, str) else None
        output.update(spans=[], unknown_spans=[], uncertainty=None, slpn_row=row.number)
        if error := row.error or self._problem(text, text_field):
            output["slpn_error"] = error
        return output

    def _problem(self, text: Any, text_field: str) -> str | None:
        if text is None:
            return f"the row has no {text_field!r}; --text-field names another field"
        if not isinstance(text, str):
            return f"the row's {text_field!r} is not a string"
        if len(text) > self.nlp.max_length:
            return (
                f"the text has {len(text):,} characters, over the limit of {self.nlp.max_length:,}"
            )
        if not is_unicode(text):
            return "the text holds half of a surrogate pair"
        if len(text) > _MOST_SYMBOLS and _SYMBOL_RUN.search(text):
            return f"the text has more than {_MOST_SYMBOLS:,} symbols in a row"
        return None


def _fingerprint(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and (path.parent != folder or path.name in ("config.cfg", "tokenizer")):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
