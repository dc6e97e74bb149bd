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
from .result_tables import ResultTables

app = new_app(__doc__)


@app.command()
def main(
    seeds: str = "0,1,2",
    encoder: str = DEFAULT_ENCODER,
    gpu: int = -1,
    only: Annotated[str, Option(help="Make only the runs with this in their name.")] = "",
    tables: Annotated[bool, Option("--tables", help="Train nothing; write the tables.")] = False,
) -> None:
    if not comma_list(seeds) or not all(map(str.isdecimal, comma_list(seeds))):
        raise SlpnError(f"The seeds are numbers with commas between them, unlike {seeds!r}.")
    numbers = list(map(int, comma_list(seeds)))
    use_gpu(gpu)
    pending = [each for each in all_runs(numbers, encoder) if each.result() is None]
    say(f"{len(pending)} runs have no current result.")
    for each in () if tables else pending:
        if only in each.name:
            each.complete()
    update_documents(ResultTables(numbers, encoder).all())


if __name__ == "__main__":
    run(app)
