"""`weasel run reproduce`: every run that results/ lacks, then the tables."""

from typing import Annotated

from typer import Option

from slpn_spacy import SlpnError
from slpn_spacy.cli.app import new_app, run
from slpn_spacy.cli.options import comma_list
from slpn_spacy.components.loading import use_gpu
from slpn_spacy.components.ner import DEFAULT_ENCODER
from slpn_spacy.progress import say

from .documents import update_documents
from .plan import all_runs
from .provenance import is_current
from .tables import all_tables

app = new_app(__doc__)


@app.command()
def main(
    seeds: str = "0,1,2",
    encoder: str = DEFAULT_ENCODER,
    gpu: int = -1,
    only: Annotated[str, Option(help="Make only the runs with this in their name.")] = "",
    older: Annotated[
        bool, Option("--older", help="Also make again those older than the model's code.")
    ] = False,
    tables: Annotated[bool, Option("--tables", help="Train nothing; write the tables.")] = False,
) -> None:
    if not comma_list(seeds) or not all(map(str.isdecimal, comma_list(seeds))):
        raise SlpnError(f"The seeds are numbers with commas between them, unlike {seeds!r}.")
    numbers = list(map(int, comma_list(seeds)))
    use_gpu(gpu)
    stored = [(each, each.result()) for each in all_runs(numbers, encoder)]
    pending = [run for run, old in stored if not old or (older and not is_current(old["commit"]))]
    say(f"{len(pending)} runs are to be made.")
    for each in () if tables else pending:
        if only in each.name:
            each.complete()
    update_documents(all_tables(numbers, encoder))


if __name__ == "__main__":
    run(app)
