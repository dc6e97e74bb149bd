from typing import Annotated

from typer import Option

from ..errors import SlpnError
from ..serve.limits import Limits
from . import options

_EXTRA = ("fastapi", "fastapi_offline", "prometheus_client", "starlette", "uvicorn")
_DEFAULT = Limits()


def _limit(meaning: str) -> object:
    return Option(min=1, help=meaning, rich_help_panel="Limits")


def serve(
    model: options.Model,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    max_body: Annotated[int, _limit("Bytes in a request's body.")] = _DEFAULT.body,
    max_texts: Annotated[int, _limit("Texts in a request.")] = _DEFAULT.texts,
    max_queue: Annotated[int, _limit("Requests that await their answer.")] = _DEFAULT.queue,
    gpu: options.Gpu = -1,
) -> None:
    """Annotate over HTTP: POST /annotate, GET /health, GET /metrics, and /docs."""
    try:
        from ..serve.server import run_server
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _EXTRA:
            raise
        raise SlpnError(
            "Serving needs the extra `serve`: pip install 'slpn-spacy[serve]'"
        ) from None
    run_server(model, host, port, Limits(max_body, max_texts, max_queue), gpu)
