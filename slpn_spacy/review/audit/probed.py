"""A second opinion on each labelled word, from a probe that never saw its sentence."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...data.docbin import BareLanguage, to_doc
from ...data.records import Record, count_labels
from ...errors import SlpnError
from ...scoring.source import SourceEntities
from ...scoring.truth import Truth
from ...text.words import Words
from ...training.probing import cross_fit, frozen_encoder, frozen_vectors

_MOST_WORDS = 500_000
"""A vector is held for each."""


class Probed(NamedTuple):
    truth: Truth
    labels: Sequence[str]
    scores: Floats
    """`(words, tags)` log probabilities."""


def probe(records: Sequence[Record], encoder: str, lang: str, seed: int) -> Probed:
    labels = sorted(count_labels(records))
    if not labels:
        raise SlpnError("The data has no entities, so there are no labels to audit.")
    if (count := sum(len(record.text.split()) for record in records)) > _MOST_WORDS:
        raise SlpnError(
            f"The data has {count:,} words, and an audit takes {_MOST_WORDS:,} at most. Audit a "
            "part at a time."
        )
    nlp = BareLanguage(lang)
    words = Words([to_doc(record, nlp) for record in records])
    truth = Truth.of(words, records, labels)
    # The folds are drawn by a sentence's words, so its copies are never trained on either.
    by_words = np.empty(len(words), dtype=np.intp)
    for start, end in {(part.sentence_start, part.sentence_end) for part in words.segments}:
        by_words[start:end] = zlib.crc32(words.keys[start:end].tobytes(), seed)
    vectors = frozen_vectors(frozen_encoder(encoder), words)
    hints = SourceEntities.none().hints(words, [])
    fit = cross_fit(replace(truth, documents=by_words), vectors, hints, len(labels), seed)
    return Probed(truth, labels, fit.scores)
