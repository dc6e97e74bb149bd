"""The passages of labelled data that most likely hold a mistake, each with its fixes."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...data.records import Entity, Record, document_numbers
from ...display.pages import isolated
from ...text.passages import Cut
from ..passages import Finding, Passage
from .applying import sentences
from .evidence import chances, mention_votes
from .fixes import Fix, mentions_of, propose
from .mentions import Corpus, Mentions
from .probed import Probed

_WORTH_NAMING = 0.1
"""The least chance of a passage's further findings. Its likeliest is always named."""


def suspects(records: Sequence[Record], probed: Probed) -> list[Passage]:
    """Those with the most expected mistakes first."""
    corpus = Corpus(probed.truth)
    fixes = propose(corpus, probed.scores, probed.labels)
    mentions = mentions_of(corpus, fixes)
    found: dict[int, list[tuple[float, Fix]]] = defaultdict(list)
    for chance, fix in _disjoint(fixes, chances(fixes, mentions), len(corpus.words)):
        found[corpus.owners[fix.range[0]]].append((chance, fix))
    passages = []
    documents = document_numbers(records)
    for index, record in enumerate(records):
        cuts = sentences(record)
        held: dict[Cut, list[Finding]] = defaultdict(list)
        for chance, fix in found.get(index, ()):
            start, end = corpus.characters(fix.range)
            place = cuts[bisect_right(cuts, start, key=lambda place: place.start) - 1]
            if end <= place.end and (chance >= _WORTH_NAMING or place not in held):
                held[place].append(_finding(chance, fix, corpus, mentions, record.text))
        source = replace(record, document=documents[index] or f"text {index + 1}")
        for place, findings in held.items():
            errors = sum(finding.confidence for finding in findings)
            passages.append(Passage(source, place, errors, findings=findings))
    return sorted(passages, key=lambda passage: -passage.errors)


def one_of_each(passages: Sequence[Passage]) -> list[Passage]:
    """The first copy of each text. Its correction is applied to all of them."""
    firsts: dict[str, Passage] = {}
    for passage in passages:
        firsts.setdefault(passage.text, passage)
    return list(firsts.values())


def _disjoint(fixes: Sequence[Fix], chance: Floats, words: int) -> Iterator[tuple[float, Fix]]:
    """The likeliest first, less those that touch the words of a likelier one."""
    taken = bytearray(words)
    for index in np.argsort(-chance, kind="stable"):
        start, end = fixes[index].range
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            yield float(chance[index]), fixes[index]


def _finding(chance: float, fix: Fix, corpus: Corpus, mentions: Mentions, text: str) -> Finding:
    def quoted(span: Entity) -> str:
        return f"“{isolated(text[slice(*corpus.characters(span.range))])}”"

    subject, label = (fix.new, fix.new.label) if fix.new else (fix.old[0], None)
    marked = " and ".join(f"{quoted(entity)} {entity.label}" for entity in fix.old)
    votes = mention_votes(fix, mentions)
    kind = "one name labelled two ways" if fix.kind == "wrong_label" and votes.for_new else fix.kind
    reading = f"{quoted(subject)} {label}" if label else "no entity"
    note = f"{kind.replace('_', ' ').capitalize()}? "
    note += f"Perhaps {reading}, not {marked}." if marked else f"Perhaps {reading}."
    if votes.for_new:
        others = mentions.elsewhere(subject).total()
        note += f" Other mentions marked so: {votes.for_new:,} of {others:,}."
    return Finding(*corpus.characters(subject.range), label, chance, note)
