"""Telling the user how a source's labels differ from theirs."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from ..errors import SlpnError
from ..progress import say
from ..scoring.candidates import among
from ..scoring.source import SourceEntities
from ..scoring.truth import Truth

_FEWEST_MATCHES = 3


def parse_rename(pairs: Sequence[str]) -> dict[str, str]:
    table: dict[str, str] = {}
    for pair in pairs:
        old, _, new = map(str.strip, pair.partition("="))
        if not old or not new or table.setdefault(old, new) != new:
            raise SlpnError(
                f"Cannot rename by {pair!r}. Give each of the source's labels one new name, as in "
                "--rename PERSON=PER,GPE=LOC."
            )
    return table


def compare_labels(
    source: SourceEntities, truth: Truth, declared: Collection[str], rename: Mapping[str, str]
) -> None:
    """`declared` holds the source's labels before renaming. It is an error to share none."""
    if strays := rename.keys() - declared:
        raise SlpnError(f"--rename names {min(strays)!r}, but the source has {_listed(declared)}.")
    theirs, ours = {rename.get(label, label) for label in declared}, set(truth.label_names)
    if not source.labels:
        raise SlpnError(
            "The source found no entities in the labelled text, so nothing can be scored."
        )
    if theirs == ours:
        return
    pairs = {**rename, **_likely_renames(source, truth, set(declared) - ours - rename.keys())}
    option = shlex.quote(",".join(map("=".join, pairs.items())) or "THEIRS=YOURS")
    message = (
        f"The source's labels are {_listed(theirs)}, and the labelled text's are {_listed(ours)}."
    )
    if pairs != rename or not rename:
        message += f" To treat one as another, pass --rename {option}"
    if ours.isdisjoint(source.labels):
        raise SlpnError(f"No label is shared. {message}")
    say(message)
    if unscored := theirs - ours:
        say(f"Entities of {_listed(unscored)} will have no score, and will need review.")


def _likely_renames(source: SourceEntities, truth: Truth, unmatched: set[str]) -> dict[str, str]:
    """Where most of a label's entities have the very words of one of the user's labels."""
    same = among(source.spans, source.spans.starts * 0, truth.spans, truth.labels * 0)
    places = truth.spans.starts.searchsorted(source.spans.starts)
    matches: dict[str, Counter[str]] = defaultdict(Counter)
    for label, place, is_same in zip(source.labels, places, same, strict=True):
        if is_same and label in unmatched:
            matches[label][truth.label_names[place]] += 1
    totals = Counter(source.labels)
    best = {label: counts.most_common(1)[0] for label, counts in sorted(matches.items())}
    return {
        label: name
        for label, (name, count) in best.items()
        if count >= _FEWEST_MATCHES and 2 * count > totals[label]
    }


def _listed(labels: Collection[str]) -> str:
    return ", ".join(sorted(labels))
