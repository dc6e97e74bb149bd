"""brat's standoff format: the spans in NAME.ann, and the text in NAME.txt."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from ...errors import SlpnError
from ..annotation_file import AnnotationFile
from ..offsets import offset_record
from ..records import UNKNOWN_LABEL, ReadOptions, Record
from ..text import open_text

_SPAN = re.compile(r"T\w+\s+(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\s+(.*))?")
_OTHER_LINE = re.compile(r"[REAMN#*]\w*\s|\s*$")


def annotation_path(path: Path) -> Path:
    """The annotations of a text that has any beside it, or else the path itself."""
    is_text = path.suffix == ".txt" and path.with_suffix(".ann").is_file()
    return path.with_suffix(".ann") if is_text else path


def claims(file: AnnotationFile) -> bool:
    return file.suffix == ".ann"


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    path = Path(file.name).with_suffix(".txt")
    if not path.is_file() or path == file.path:
        raise SlpnError(f"{file.name} is in brat's format, and needs its text in {path}.")
    with open_text(path, options.encoding) as stream:
        text = stream.read()
    with path.open("rb") as content:
        shift = content.read(3) == b"\xef\xbb\xbf"  # brat counts a byte order mark.
    spans = []
    for number, line in enumerate(file.lines, 1):
        if span := _SPAN.fullmatch(line.strip()):
            label, offsets, quote = span.groups()
            edges = [max(int(edge) - shift, 0) for edge in re.split("[ ;]", offsets)]
            parts = sorted(zip(edges[::2], edges[1::2], strict=True))
            if any(text[a[1] : b[0]].strip() for a, b in pairwise(parts)):
                options.notes["spans in several pieces count as unannotated"] += 1
                spans += [{"start": a, "end": b, "label": UNKNOWN_LABEL} for a, b in parts]
            else:
                start, end = parts[0][0], parts[-1][1]
                spans.append({"start": start, "end": end, "label": label, "text": quote})
        elif not _OTHER_LINE.match(line):
            raise SlpnError(f"{file.name}, line {number}: {line.strip()!r:.80} is not a brat line.")
    yield offset_record(text, spans, file.name, options)
