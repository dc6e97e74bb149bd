"""The options of the recall promise."""

from collections.abc import Sequence
from typing import Annotated

from typer import Option

from ..errors import SlpnError
from .options import comma_list

TargetRecall = Annotated[
    float | None, Option(help="The share of true entities that `slpn_cover` must hold whole.")
]
CoverLabels = Annotated[
    str | None, Option("--labels", help="Limit --target-recall to these labels: A,B")
]


def cover_labels(labels: str | None, target_recall: float | None) -> Sequence[str] | None:
    if labels is not None and (target_recall is None or not comma_list(labels)):
        raise SlpnError("--labels takes the labels for a --target-recall. Give both, or neither.")
    return None if labels is None else comma_list(labels)
