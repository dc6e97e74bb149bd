"""What a calibration can promise, in words."""

import math

from ..scoring.calibration import Outcome, Outcomes
from ..scoring.cover import CoverOutcome
from ..scoring.promises import Trials

_LOWEST_USEFUL = 0.5
"""No lower target is offered in place of one that is out of reach."""


def source_verdict(outcomes: Outcomes, *, correct: bool) -> str:
    source, corrected = outcomes.proposed, outcomes.corrected
    gain = 100 * (corrected.f1 - source.f1)
    return (
        f"On held-out folds of {source.gold:,} labelled entities, the source has precision "
        f"{100 * source.precision:.1f}, recall {100 * source.recall:.1f} and F1 "
        f"{100 * source.f1:.1f}. {'--correct makes' if correct else '--correct would make'} F1 "
        f"{100 * corrected.f1:.1f} ({gain:+.1f})."
    )


def precision_verdict(outcome: Outcome, target: float) -> str:
    promise = outcome.trials.promise()
    if math.isfinite(threshold := promise.accepting(target)):
        return (
            f"Entities with a confidence of {threshold:.3f} or more need no review for "
            f"{_percent(target)} precision. That is {outcome.accepted(target):.0%} of them."
        )
    verdict = f"Every entity will need review: no threshold shows {_percent(target)} precision."
    if promise.best >= _LOWEST_USEFUL and (share := outcome.accepted(promise.best)):
        verdict += (
            f" The highest target that the data supports is --target-precision {promise.best:g}, "
            f"which accepts {share:.0%} of the entities."
        )
    return f"{verdict} {_shortfall(outcome.trials, target, outcome.gold)}"


def recall_verdict(outcome: CoverOutcome, target: float) -> str:
    promise = outcome.trials.promise()
    if (threshold := promise.threshold(target)) is not None:
        return (
            f"The cover holds at least {_percent(target)} of true entities whole, and hides "
            f"{outcome.hidden(threshold):.0%} of the words."
        )
    verdict = f"There will be no cover: the data cannot show {_percent(target)} recall."
    if promise.best >= _LOWEST_USEFUL:
        verdict += f" The highest target that it supports is --target-recall {promise.best:g}."
    return f"{verdict} {_shortfall(outcome.trials, target, outcome.gold)}"


def _shortfall(trials: Trials, target: float, entities: int) -> str:
    if not trials.sizes.any():
        return "A promise needs labelled entities from several documents."
    growth = trials.growth_needed(target)
    if growth is None:
        return "More labelled text would not reach the target: the model is wrong too often."
    more = float(f"{max(10, (growth - 1) * entities):.2g}")
    return (
        f"{_percent(target)} needs about {more:,.0f} more labelled entities, from other documents "
        f"and with other names than these {entities:,}."
    )


def _percent(share: float) -> str:
    return f"{100 * share:g}%"
