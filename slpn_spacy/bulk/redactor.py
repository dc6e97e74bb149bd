"""The rows of `slpn redact`. Each is built anew, so that nothing of the input passes unasked."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..components.loading import components, set_target_recall
from ..data.json_lines import plain
from ..data.records import Record
from ..errors import SlpnError
from .input_rows import InputRow
from .mentions import Mentions, masked
from .worker import RowWorker


class Redactor(RowWorker):
    def __init__(
        self, model: str, gpu: int, *, keep: Sequence[str], placeholder: str, recall: float | None
    ) -> None:
        super().__init__(model, gpu)
        self._keep, self._placeholder = keep, placeholder
        fitted = [p for p in components(self.nlp) if p.calibration and p.calibration.cover]
        for pipe in fitted if recall is not None else ():
            set_target_recall(self.nlp, pipe, recall)
        if all(pipe.cover_threshold is None for pipe in fitted):
            raise SlpnError(
                f"{model} makes no recall promise, so nothing says how much it would leave "
                f"unmasked. Fit one with `slpn calibrate {model} LABELLED -o DIR --target-recall "
                "0.95`, and redact with DIR."
            )
        self.fingerprint += f" redact {list(keep)} {placeholder!r} {recall}"

    def describe(self, error: Exception) -> str:
        """A message might quote the text."""
        return type(error).__name__

    def output_row(self, row: InputRow, text_field: str, result: Record | str) -> dict[str, Any]:
        if isinstance(result, str) or result.cover is None:
            cause = result if isinstance(result, str) else "the pipeline gave no cover"
            return {text_field: None, "slpn_row": row.number, "slpn_error": cause}
        text, cover = result.text, [span.range for span in result.cover]
        mentions = Mentions((text[start:end] for start, end in cover), self.nlp.Defaults.stop_words)

        def mask(value: str) -> str:
            return masked(value, mentions.find(value, short=False), self._placeholder)

        names = (name for name in self._keep if name in row.fields and name != text_field)
        output = {name: _each_string(plain(row.fields[name]), mask) for name in names}
        output[text_field] = masked(text, [*cover, *mentions.find(text)], self._placeholder)
        return output | {"slpn_row": row.number}

    def write_parquet(self, source: Path, text_field: str, rows: Path, output: Path) -> None:
        from .parquet import write_redacted

        write_redacted(source, text_field, rows, output, self._keep)


def _each_string(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {change(key): _each_string(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_each_string(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
