"""The rows of `slpn annotate`."""

from pathlib import Path
from typing import Any

from ..components.loading import components
from ..data.annotated import annotation_fields
from ..data.doc_scores import QUERY, records_at
from ..data.records import Record
from .fields import output_names
from .input_rows import InputRow
from .worker import RowWorker


class Annotator(RowWorker):
    def output_row(self, row: InputRow, text_field: str, result: Record | str) -> dict[str, Any]:
        names = output_names(row.fields, text_field)
        output = {names[field]: value for field, value in row.fields.items()}
        text = row.fields.get(text_field)
        if text_field == "text" and not isinstance(text, str | None):
            output["input_text"] = text
        if isinstance(result, Record):
            return output | {
                "text": result.text,
                **annotation_fields(result),
                "slpn_row": row.number,
            }
        output |= {"text": text if isinstance(text, str) else None, **annotation_fields(Record(""))}
        return output | {"slpn_row": row.number, "slpn_error": result}

    def write_parquet(self, source: Path, text_field: str, rows: Path, output: Path) -> None:
        from .parquet import write_annotated

        write_annotated(source, text_field, rows, output, self._alpha_keys())

    def _alpha_keys(self) -> list[str]:
        """Found by a query, so that a file with no entities gets the same schema as the rest."""
        doc = self.nlp.make_doc("word")
        for pipe in components(self.nlp):
            doc.spans[pipe.group(QUERY)] = [doc[:]]
        records = records_at(self.nlp(doc)[:])
        return sorted({key for record in records for key in record.get("alpha") or ()})
