"""spaCy's DocBin. Entities come from `doc.ents`, and documents from `doc.user_data`."""

from collections.abc import Iterator, Sequence

from ...errors import SlpnError
from ..annotation_file import AnnotationFile
from ..records import ReadOptions, Record, document_numbers

_DOCUMENT = "slpn_document"


def claims(file: AnnotationFile) -> bool:
    return file.suffix == ".spacy"


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    from ..docbin import annotated_record

    try:
        docs = DocBin(store_user_data=True).from_disk(file.name).get_docs(Vocab())
    except Exception as error:
        raise SlpnError(f"{file.name} is damaged, or not a DocBin: {error}") from None
    for number, doc in enumerate(docs, 1):
        record = annotated_record(doc, f"{file.name}, document {number}", options)
        record.document = doc.user_data.get(_DOCUMENT)
        yield record


def write(records: Sequence[Record], lang: str) -> bytes:
    from spacy.tokens import DocBin

    from ..docbin import blank_language, to_doc

    nlp, docs = blank_language(lang), DocBin(store_user_data=True)
    for record, document in zip(records, document_numbers(records), strict=True):
        doc = to_doc(record, nlp)
        if document:
            doc.user_data[_DOCUMENT] = document
        docs.add(doc)
    return docs.to_bytes()
