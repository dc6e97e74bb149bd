"""The routes."""

import asyncio

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import ClientDisconnect

from .batching import Batcher, QueueFull
from .draining import DrainRefusedBody
from .limits import Limits
from .metrics import CountRequests, Metrics
from .reading import read_texts
from .schema import annotate_operation

_CLIENT_LEFT = 499


def make_app(batcher: Batcher, metrics: Metrics, limits: Limits) -> FastAPI:
    app = FastAPIOffline(
        title="slpn serve",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        # OpenTelemetry would be given query strings and the messages of exceptions.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(CountRequests, metrics=metrics)
    app.add_middleware(DrainRefusedBody)
    metrics.gauge("queued_requests", "Requests that await an answer.", lambda: batcher.requests)

    @app.post("/annotate", openapi_extra=annotate_operation(limits))
    async def annotate(request: Request) -> Response:
        """Each text's entities and scores, as a row of `slpn annotate`."""
        try:
            rows = await _unless_abandoned(request, batcher, await read_texts(request, limits))
        except QueueFull as full:
            raise HTTPException(503, f"{full} Try again soon.", {"Retry-After": "1"}) from None
        except ClientDisconnect:
            return Response(status_code=_CLIENT_LEFT)
        return Response(b'{"results": [%b]}\n' % b", ".join(rows), media_type="application/json")

    @app.get("/health")
    async def health() -> dict[str, str]:
        """The server listens only once its model is warm."""
        return {"status": "ok"}

    @app.get("/metrics", response_class=Response, name="metrics")
    def exposition() -> Response:
        """In Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return app


async def _unless_abandoned(request: Request, batcher: Batcher, texts: list[str]) -> list[bytes]:
    """Or clients that give up and retry would fill the queue with work that nobody awaits."""
    rows = asyncio.ensure_future(batcher.annotate(texts))
    left = asyncio.ensure_future(request.receive())  # After the body, the one message to come.
    await asyncio.wait([rows, left], return_when=asyncio.FIRST_COMPLETED)
    left.cancel()
    if rows.cancel():
        raise ClientDisconnect
    return rows.result()
