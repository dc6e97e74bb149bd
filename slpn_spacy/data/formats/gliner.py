"""GLiNER's training data. Spans count tokens, and their end is inclusive."""

from collections.abc import Iterator

from ...errors import SlpnError
from ..annotation_file import AnnotationFile
from ..offsets import document_of, parse_spans
from ..records import ReadOptions, Record
from ..spacing import spaced


def claims(file: AnnotationFile) -> bool:
    return file.keys >= {"tokenized_text", "ner"}


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    for origin, row in file.rows():
        tokens = row["tokenized_text"]
        text, ranges = spaced(tokens)
        entities = []
        for span in parse_spans(row["ner"], origin, options):
            if not 0 <= span.start <= span.end < len(tokens):
                raise SlpnError(
                    f"{origin}: the span from token {span.start} to {span.end} is not within the "
                    f"row's {len(tokens)} tokens. In GLiNER's format, the end is inclusive."
                )
            entities.append(span._replace(start=ranges[span.start][0], end=ranges[span.end][1]))
        words = [word for word in map(str.strip, tokens) if word]
        yield Record(text, entities, origin, words, document=document_of(row))
