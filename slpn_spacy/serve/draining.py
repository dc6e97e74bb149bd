"""Getting a 413 to a client that reads nothing until it has sent its whole body."""

import asyncio
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

_SECONDS = 5


class DrainRefusedBody:
    """ASGI middleware. The refusal goes out at once, and then the rest of the body is discarded.

    To close a connection with data unread resets it, and such a client would see only that.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        unread, refused = True, False

        async def receiving() -> Message:
            nonlocal unread
            message = await receive()
            unread = message.get("more_body", False)
            return message

        async def sending(message: Message) -> None:
            nonlocal refused
            refused = refused or message.get("status") == 413
            await send({**message, "more_body": True} if refused else message)

        await self._app(scope, receiving, sending)
        if refused:
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS):
                    while unread:
                        await receiving()
            await send({"type": "http.response.body"})
