"""Putting generated tables into the docs, between `<!-- NAME -->` and `<!-- end -->`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from slpn_spacy.outputs import write_text

_SLOT = re.compile(r"(<!-- ([a-z0-9-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def filled(text: str, tables: Mapping[str, str]) -> str:
    return _SLOT.sub(
        lambda slot: slot[1] + tables[slot[2]] + slot[3] if slot[2] in tables else slot[0], text
    )


def documents() -> list[Path]:
    return [Path("README.md"), *sorted(Path("docs").glob("*.md"))]


def update_documents(tables: Mapping[str, str]) -> None:
    for path in documents():
        old = path.read_text(encoding="utf-8")
        if (new := filled(old, tables)) != old:
            write_text(path, new)
            print(f"Updated the tables in {path}")
