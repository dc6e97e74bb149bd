"""Which words to hide, so that a promised share of the true entities is hidden whole."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..text.spans import Spans
from .calibrator import Calibrator, cross_fitted, logit
from .candidates import Features, Proposal, mention_means
from .promises import Promise, Trials, recall_trials
from .truth import Truth


@dataclass(frozen=True)
class CoverOutcome:
    """How the cover fared, with each word's score fitted without its document."""

    scores: Floats
    gold: int
    trials: Trials

    def hidden(self, threshold: float) -> float:
        return float((self.scores >= threshold).mean())


@dataclass(frozen=True)
class Cover:
    labels: Sequence[str] | None
    """Those that the promise is about, or None for every label."""
    calibrator: Calibrator
    """Gives the chance that a word lies in such an entity."""
    promise: Promise

    @classmethod
    def fit(
        cls, proposal: Proposal, truth: Truth, known: Sequence[str], labels: Sequence[str] | None
    ) -> tuple["Cover", CoverOutcome]:
        """`known` names the labels of the tag scores."""
        features, certain = _evidence(proposal, _wanted(known, labels))
        entities = truth.spans[_wanted(truth.label_names, labels)]
        inside = np.zeros(len(certain), dtype=bool)
        inside[entities.words] = True
        open_words = ~certain & ~truth.blank

        def fit_to(used: Bools) -> Calibrator:
            return Calibrator.fit(features[used], inside[used])

        held_out = cross_fitted(lambda used: fit_to(used & open_words)(features), truth.documents)
        scores = np.maximum(held_out, certain)
        trials = recall_trials(entities.reduce(np.minimum, scores), truth.clusters(entities))
        cover = cls(labels, fit_to(open_words), trials.promise())
        return cover, CoverOutcome(scores, len(entities), trials)

    def scores(
        self, proposal: Proposal, known: Sequence[str], shown: Spans, labels: Ints
    ) -> Floats:
        """A word is covered if its score reaches the threshold. The entities `shown` always are."""
        wanted = _wanted(known, self.labels)
        features, certain = _evidence(proposal, wanted)
        certain[shown[wanted[labels]].words] = True
        return np.maximum(self.calibrator(features), certain)


def _wanted(labels: Sequence[str], chosen: Sequence[str] | None) -> Bools:
    return np.array([chosen is None or label in chosen for label in labels], dtype=bool)


def _evidence(proposal: Proposal, wanted: Bools) -> tuple[Features, Bools]:
    """Each word's features, and the words that are covered at any threshold.

    Those are the proposed entities, and the words that the lattice could not tag: those in
    the entities of other components, and those stuck to a mark.
    """
    tags, lattice = proposal.tags, proposal.tags.lattice
    by_label = lattice.tags.by_role(lattice.marginals).sum(axis=1)
    odds = logit(by_label[:, wanted].sum(axis=1), 1e-9)
    any_label = logit(by_label.sum(axis=1), 1e-9)
    capital = proposal.capitals.astype(float)
    free = [any_label, capital, capital * tags.breaks, proposal.marks]
    for values, edge in ((odds, -10.0), (capital * ~tags.breaks, 0.0)):
        before = np.where(tags.breaks, edge, np.roll(values, 1))
        after = np.roll(np.where(tags.breaks, edge, values), -1)
        free += [np.minimum(before, after), np.maximum(before, after)]
    if tags.novelty is not None:
        free += [tags.novelty.rarity, tags.novelty.entity_distance - tags.novelty.outside_distance]
    certain = lattice.barred | proposal.words.flags(proposal.words.glued)
    certain[proposal.spans[wanted[proposal.labels]].words] = True
    return Features.of([odds, mention_means(proposal.words, odds)], free), certain
