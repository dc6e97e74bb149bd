"""A warm pipeline that gives the rows of `slpn annotate`, and counts what it finds."""

from collections.abc import Sequence
from typing import Any

from ..bulk.annotator import Annotator
from ..bulk.input_rows import InputRow
from ..components.given_spans import needs_given_spans
from ..data.json_lines import to_line
from ..data.records import Record
from ..errors import SlpnError
from .batching import TEXT
from .logs import log_failure
from .metrics import Metrics

_WARM_UP = ("Ada Lovelace left London in May.", "find a cheap thai place near the harbour tonight")


class ServingAnnotator(Annotator):
    """For one thread. Its memory zone would free words that another still needed."""

    def __init__(self, model: str, gpu: int, metrics: Metrics | None = None) -> None:
        super().__init__(model, gpu)
        if needs_given_spans(self.nlp):
            raise SlpnError(
                f"{model} was adopted from a file of predictions: it scores another model's spans, "
                "and would find none in bare texts. Adopt that model itself, or score its output "
                "with `slpn annotate`."
            )
        self.nlp(_WARM_UP[0])  # A lone text and a batch each build their own runtime.
        list(self.nlp.pipe(_WARM_UP))
        self.metrics = metrics or Metrics(self.nlp)

    def lines(self, rows: Sequence[InputRow]) -> list[bytes]:
        self.metrics.batches.inc()
        outputs, tally = self(rows, TEXT)
        if tally:
            self.metrics.drift.add(tally)
        return [to_line(row).rstrip() for row in outputs]

    def output_row(self, row: InputRow, text_field: str, result: Record | str) -> dict[str, Any]:
        self.metrics.add_result(result)
        return super().output_row(row, text_field, result)

    def describe(self, error: Exception) -> str:
        log_failure(error)
        return super().describe(error)
