from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import SlpnError
from ..outputs import check_output_file, write_text
from . import options

_FORMATS = {".json": "label-studio", ".jsonl": "prodigy", ".csv": "csv", ".html": "html"}


def review(
    annotated: Annotated[Path, Argument(help="What `slpn annotate` wrote.", show_default=False)],
    output: options.OutputFile,
    top: Annotated[int, Option(min=1, help="How many documents to pick.")] = 100,
    output_format: Annotated[
        str | None,
        Option("--format", help="label-studio, prodigy, csv or html; by default, by the name."),
    ] = None,
) -> None:
    """Pick the documents most worth a person's time."""
    from ..review import exports
    from ..review.annotated import annotated_rows
    from ..review.selection import select

    chosen = (output_format or _FORMATS.get(output.suffix.lower(), "")).replace("_", "-")
    if chosen not in _FORMATS.values():
        raise SlpnError(f"Choose a --format from {', '.join(_FORMATS.values())}.")
    check_output_file(output, [annotated])
    queue = select(lambda: annotated_rows(annotated), top)
    if not queue:
        raise SlpnError(f"{annotated} has no annotated text to review.")
    if chosen == "html":
        from ..review.page import review_page

        write_text(output, review_page(queue, annotated_rows(annotated)))
    elif chosen == "csv":
        # Without the byte order mark, Excel misreads UTF-8.
        write_text(output, exports.spreadsheet(queue), encoding="utf-8-sig")
    elif chosen == "prodigy":
        write_text(output, exports.prodigy_tasks(queue))
    else:
        labels = {e.label for row in annotated_rows(annotated) for e in row.record().entities}
        config = output.with_name(f"{output.stem}.config.xml")
        write_text(config, exports.label_studio_config(labels))
        write_text(output, exports.label_studio_tasks(queue))
        print(f"Wrote the labelling config to {config}")
    print(f"Wrote {len(queue):,} documents to {output}")
