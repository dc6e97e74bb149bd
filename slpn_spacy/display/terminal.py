"""The tables, on a terminal."""

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from .answers import answers
from .model_tables import errors_table, labels_table, measure_tables
from .tables import Metrics, Table, comparison_tables


def print_tables(metrics: Metrics) -> None:
    for model in metrics["models"]:
        for table in (*measure_tables(model), labels_table(model), errors_table(model)):
            print_table(table._replace(title=f"{model['name']}: {table.title}"))
    for table in comparison_tables(metrics):
        print_table(table)
    for model in metrics["models"]:
        for answer in answers(model, metrics):
            print(f"{model['name']}: {answer.question} {answer.headline}. {answer.detail}")


def print_table(table: Table) -> None:
    console = Console()
    if not console.is_terminal:
        console.width = 160
    shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True, pad_edge=False)
    for index, name in enumerate(table.header):
        shown.add_column(Text(name), justify="right" if index else "left", overflow="fold")
    for row in table.rows:
        shown.add_row(*map(Text, row))
    console.print(Text(table.title, style="bold"), shown, Text(f"{table.note}\n", style="dim"))
