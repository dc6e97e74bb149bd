"""The drift check's findings, in words."""

import heapq
import shlex
from collections.abc import Iterable, Sequence

from ..data.records import Record
from ..scoring.drift import FEWEST_WORDS, Change, Profile, Tally

_PASSAGES, _PASSAGE_CHARACTERS = 5, 200


def drift_summary(tally: Tally) -> str:
    """It holds no text of the user's."""
    changes = tally.changes()
    if changes is None:
        return f"Drift was not checked: it takes {FEWEST_WORDS} words here, and in calibration."
    if not changes:
        return f"No drift: these {tally.words:,} words are like the calibration data."
    lines = "".join(f"\n  {change}" for change in changes)
    return f"Drift: the text is unlike the calibration data, so the promises may not hold.{lines}"


def plainest_passages(
    profile: Profile, changes: Sequence[Change], records: Iterable[Record]
) -> str:
    plainest = heapq.nlargest(_PASSAGES, records, key=lambda record: profile.shows(changes, record))
    lines = (f"\n  {r.origin}: {r.text[:_PASSAGE_CHARACTERS]!r}" for r in plainest)
    return f"These texts show it most plainly:{''.join(lines)}"


def remedy(model: str, annotated: str) -> str:
    return (
        "To restore the promises, correct a random sample in the browser, save it, and calibrate:"
        f"\n  slpn review {shlex.quote(annotated)} -o sample.html --random --top 300"
        f"\n  slpn calibrate {shlex.quote(model)} SAVED.jsonl -o calibrated"
    )


def run_summary(tallies: Sequence[Tally | None], model: str, annotated: str | None) -> str:
    """Of a run's files together. `annotated` is None if it left no annotated rows to read."""
    if not (kept := [tally for tally in tallies if tally]):
        return no_profile(model)
    tally = sum(kept[1:], kept[0])
    if not tally.changes():
        return drift_summary(tally)
    command = f"slpn drift {shlex.quote(model)} {shlex.quote(annotated or 'FILE')}"
    first = "" if annotated else ", `slpn annotate` the input to a FILE, and run"
    return f"{drift_summary(tally)}\nFor the texts that show it, and the remedy{first}: {command}"


def no_profile(model: str) -> str:
    return (
        f"{model} keeps no summary of its calibration data, so drift cannot be checked. To add "
        f"one: slpn calibrate {shlex.quote(model)} LABELLED -o calibrated"
    )
