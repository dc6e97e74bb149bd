"""How many true entities lie where none was proposed."""

import numpy as np

from ..arrays import Floats
from ..text.spans import Spans
from .calibrator import Calibrator, logit
from .candidates import Features, Proposal
from .tags import BEGIN, SINGLE
from .truth import Truth

_NAMES_PER_GLUED_TOKEN = 0.5


def fit_misses(proposal: Proposal, truth: Truth) -> Calibrator:
    """The calibrator of the chance that an untouched entity starts at a word."""
    tagged = proposal.unscored.astype(float)
    tagged[proposal.spans.words] = 1
    starts = np.zeros(len(tagged), dtype=bool)
    starts[truth.spans.starts[truth.spans.mean(tagged) == 0]] = True
    used = (tagged == 0) & ~truth.blank
    return Calibrator.fit(_features(proposal)[used], starts[used])


def expected_misses(calibrator: Calibrator, proposal: Proposal, entities: Spans) -> Floats:
    """For each word. It is zero within an entity."""
    chances = calibrator(_features(proposal)) * ~proposal.unscored
    glued = proposal.words.glued
    chances[glued] = chances[glued].clip(min=_NAMES_PER_GLUED_TOKEN)
    chances[entities.words] = 0.0
    return chances


def _features(proposal: Proposal) -> Features:
    lattice = proposal.tags.lattice
    roles = lattice.tags.by_role(lattice.marginals)
    return Features.of([logit((roles[:, BEGIN] + roles[:, SINGLE]).sum(axis=1), 1e-12)])
