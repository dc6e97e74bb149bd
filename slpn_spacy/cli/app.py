"""The `slpn` command."""

import io
import sys

import typer

from ..errors import SlpnError
from ..progress import say
from .adopt import adopt
from .annotate import annotate
from .audit import audit
from .calibrate import calibrate
from .convert import convert
from .drift import drift
from .evaluate import evaluate
from .redact import redact
from .review import review
from .serve import serve
from .split import split
from .train import train


def new_app(description: str) -> typer.Typer:
    return typer.Typer(
        help=description, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )


def run(application: typer.Typer) -> None:
    """Run it, and turn what its user can mend into one message."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A label may be outside the locale.
    try:
        application()
    except (SlpnError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)


app = new_app("Named entity recognition that knows when it is wrong.")
for command in (
    convert,
    split,
    adopt,
    train,
    calibrate,
    evaluate,
    annotate,
    redact,
    review,
    audit,
    drift,
    serve,
):
    app.command()(command)


def main() -> None:
    run(app)
