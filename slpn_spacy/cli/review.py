import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import SlpnError
from ..outputs import check_output_file, write_files
from . import options
from .no_torch import torch_hidden

Format = Annotated[
    str | None,
    Option("--format", help="html, label-studio, prodigy or csv; by default, by the name."),
]
_TOP = 100


@torch_hidden()
def review(
    annotated: Annotated[Path, Argument(help="What `slpn annotate` wrote.", show_default=False)],
    output: options.OutputFile,
    top: Annotated[
        int | None, Option(min=1, help=f"The most passages to pick; {_TOP} without a budget.")
    ] = None,
    budget_words: Annotated[int | None, Option(min=1, help="The most words to check.")] = None,
    random: Annotated[
        bool, Option("--random", help="Pick sentences at random, to calibrate on.")
    ] = False,
    seed: options.Seed = 0,
    passage_words: Annotated[
        int | None,
        Option(min=3, help="Cut sentences that are longer; 10, or 100 with --random."),
    ] = None,
    output_format: Format = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Pick the passages with the most errors for the words that a person must read."""
    from ..review.collection import Collection
    from ..review.formats import queue_files, queue_format
    from ..review.page import review_page
    from ..review.selection import Budget, most_doubtful, random_sample
    from ..text.passages import CLAUSE_WORDS, SENTENCE_WORDS

    chosen = queue_format(output, output_format)
    check_output_file(output, annotated.rglob("*") if annotated.is_dir() else [annotated])
    budget = Budget(top or (math.inf if budget_words else _TOP), budget_words or math.inf)
    whole = Collection(annotated, passage_words or (SENTENCE_WORDS if random else CLAUSE_WORDS))
    queue = random_sample(whole, budget, seed) if random else most_doubtful(whole, budget)
    if not queue:
        raise SlpnError(f"{annotated} has no annotated text to review.")
    summary = whole.summary(queue)

    def page() -> str:
        title = "Random sample" if random else "Review queue"
        groups = [] if random else whole.unknown.groups()
        return review_page(queue, whole.labels, groups, title=title, summary=summary, path=output)

    files = queue_files(queue, whole.labels, output, chosen, page)
    write_files(files, overwrite=overwrite)
    print(summary, f"Wrote {' and '.join(map(str, files))}", sep="\n")
