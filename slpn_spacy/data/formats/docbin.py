"""spaCy's DocBin. Entities come from `doc.ents`, and documents from `doc.user_data`."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from ...errors import SlpnError
from ..annotation_file import AnnotationFile
from ..records import ReadOptions, Record, document_numbers

_DOCUMENT = "slpn_document"


def claims(file: AnnotationFile) -> bool:
    return file.suffix == ".spacy"


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    import srsly
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    from ..docbin import annotated_record

    try:
        docs = DocBin(store_user_data=True).from_disk(file.name)
    except Exception as error:
        raise SlpnError(f"{file.name} is damaged, or not a DocBin: {error}") from None
    # Unpacking user data costs more than the rest of a Doc, so each distinct value is read once.
    packed = docs.user_data
    documents = {
        data: srsly.msgpack_loads(data, use_list=False).get(_DOCUMENT)
        for data in set(packed)
        if data and _DOCUMENT.encode() in data
    }
    if not options.predictions:
        docs.user_data = []
    for number, (doc, data) in enumerate(zip_longest(docs.get_docs(Vocab()), packed), 1):
        record = annotated_record(doc, f"{file.name}, document {number}", options)
        record.document = documents.get(data or b"")
        yield record


def write(records: Sequence[Record], lang: str) -> bytes:
    import srsly
    from spacy.tokens import DocBin

    from ..docbin import BareLanguage, to_doc

    nlp, numbers = BareLanguage(lang), document_numbers(records)
    docs = DocBin(docs=(to_doc(record, nlp) for record in records))
    packed = {number: srsly.msgpack_dumps({_DOCUMENT: number}) for number in {*numbers} - {None}}
    docs.store_user_data, docs.user_data = bool(packed), list(map(packed.get, numbers))
    return docs.to_bytes()
