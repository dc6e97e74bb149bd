"""Everything that is fitted to labelled text after training, as one object."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import srsly

from ..arrays import Bools, Floats, Ints
from ..data.records import Entity, Record
from .calibrator import Calibrator, cross_fitted
from .candidates import Proposal
from .contest import Calibrators, Contest
from .cover import Cover, CoverOutcome
from .drift import Profile
from .memory import Memory
from .methods import Method
from .misses import fit_misses
from .promises import Promise, Trials, precision_trials
from .truth import Truth

_FEWEST_NAMES = 20
"""Fewer show too little spread to set a scale by, and every other name would look strange."""


@dataclass(frozen=True)
class Calibration:
    int8: bool
    """Whether the rest was fitted to the int8 encoder, which prediction must then use."""
    memory: Memory | None
    scales: Any
    unknown_scales: Any
    """The method's scales at the first calibration. Later text may hold unknown types, and
    scales fitted to it would make them look ordinary."""
    dev_vacuity: Floats
    """Evenly spaced quantiles, or nothing under a method with no vacuity."""
    calibrators: Calibrators
    misses: Calibrator
    errors_per_unknown_span: float
    precision: Promise
    corrected_precision: Promise | None
    cover: Cover | None
    profile: Profile | None = None
    corrected_profile: Profile | None = None

    def to_bytes(self) -> bytes:
        memory = None if self.memory is None else self.memory.to_bytes()
        return srsly.msgpack_dumps(asdict(replace(self, memory=None)) | {"memory": memory})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Calibration":
        saved = srsly.msgpack_loads(data)
        memory, corrected, cover = saved["memory"], saved["corrected_precision"], saved["cover"]
        calibrators = {k: v and Calibrator(**v) for k, v in saved["calibrators"].items()}
        built = {
            "memory": memory and Memory.from_bytes(memory),
            "calibrators": Calibrators(**calibrators),
            "misses": Calibrator(**saved["misses"]),
            "precision": Promise(**saved["precision"]),
            "corrected_precision": corrected and Promise(**corrected),
            "cover": cover
            and Cover(
                cover["labels"], Calibrator(**cover["calibrator"]), Promise(**cover["promise"])
            ),
        }
        profiles = {k: Profile(**v) for k, v in saved.items() if k.endswith("profile") and v}
        return cls(**saved | built | profiles)


@dataclass(frozen=True)
class Outcome:
    """How some entities fared, each with a confidence fitted without its document."""

    confidence: Floats
    right: Bools
    gold: int
    trials: Trials

    @property
    def f1(self) -> float:
        return 2 * int(self.right.sum()) / max(1, len(self.right) + self.gold)

    @property
    def precision(self) -> float:
        return int(self.right.sum()) / max(1, len(self.right))

    @property
    def recall(self) -> float:
        return int(self.right.sum()) / max(1, self.gold)

    def accepted(self, target: float) -> float:
        return float((self.confidence >= self.trials.promise().accepting(target)).mean())


@dataclass(frozen=True)
class Outcomes:
    proposed: Outcome
    corrected: Outcome
    recall: CoverOutcome

    def of(self, *, corrected: bool) -> Outcome:
        return self.corrected if corrected else self.proposed


def fit_calibration(
    method: Method,
    proposal: Proposal,
    truth: Truth,
    *,
    labels: Sequence[str],
    cover_labels: Sequence[str] | None,
    int8: bool,
    memory: Memory | None,
    earlier: Calibration | None = None,
) -> tuple[Calibration, Outcomes]:
    """The model behind `proposal` must never have trained on its words."""
    if earlier and len(set(proposal.words.keys[proposal.spans.starts])) < _FEWEST_NAMES:
        scales = earlier.scales
    else:
        scales = method.fit_scales(proposal.tags, proposal.spans)
    contest = Contest.of(method, proposal, scales)
    spans = contest.candidates.spans
    right, judged = truth.right(spans, contest.candidates.labels), truth.judges(spans)
    held_out = cross_fitted(
        lambda used: Calibrators.fit(contest, right, used & judged)(contest),
        truth.documents[spans.starts],
    )

    def outcome(chosen: Ints) -> Outcome:
        chosen = chosen[judged[chosen]]
        trials = precision_trials(held_out[chosen], right[chosen], truth.clusters(spans[chosen]))
        return Outcome(held_out[chosen], right[chosen], len(truth.spans), trials)

    def profile(chosen: Ints) -> Profile:
        entities: list[list[Entity]] = [[] for _ in proposal.words.docs]
        owners, numbers = proposal.owners[spans.starts[chosen]], contest.candidates.labels[chosen]
        for owner, number, value in zip(owners, numbers, held_out[chosen], strict=True):
            entities[owner].append(Entity(0, 0, labels[number], {"confidence": value}))
        texts = (doc.text for doc in proposal.words.docs)
        return Profile.of(list(map(Record, texts, entities)), labels)

    choices = np.arange(contest.proposed), contest.corrected(held_out)
    proposed, corrected = map(outcome, choices)
    cover, recall = Cover.fit(proposal, truth, labels, cover_labels)
    vacuity = method.measures(proposal.tags, proposal.spans, scales).values.get("vacuity", ())
    calibration = Calibration(
        int8=int8,
        memory=memory,
        scales=scales,
        unknown_scales=scales if earlier is None else earlier.unknown_scales,
        dev_vacuity=np.quantile(vacuity, np.linspace(0.005, 0.995, 100))
        if len(vacuity)
        else np.empty(0),
        calibrators=Calibrators.fit(contest, right, judged),
        misses=fit_misses(proposal, truth),
        errors_per_unknown_span=0.0,
        precision=proposed.trials.promise(),
        corrected_precision=corrected.trials.promise(),
        cover=cover,
        profile=profile(choices[0]),
        corrected_profile=profile(choices[1]),
    )
    return calibration, Outcomes(proposed, corrected, recall)
