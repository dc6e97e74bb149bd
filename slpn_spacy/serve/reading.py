"""A request's texts, or a refusal that quotes none of it."""

import asyncio
import json

from fastapi import HTTPException, Request

from .limits import BODY_SECONDS, Limits

_SHAPE = 'Send a JSON object such as {"texts": ["one text", "another"]}.'


async def read_texts(request: Request, limits: Limits) -> list[str]:
    body = await _read_body(request, limits.body)
    try:
        value = json.loads(body)
    except (ValueError, RecursionError) as error:
        at = f" at character {error.pos + 1:,}" if isinstance(error, json.JSONDecodeError) else ""
        raise HTTPException(400, f"The body is not JSON in UTF-8{at}. {_SHAPE}") from None
    texts = value.get("texts") if isinstance(value, dict) else None
    if not isinstance(texts, list):
        raise HTTPException(422, f'The body has no list of "texts". {_SHAPE}')
    if len(texts) > limits.texts:
        raise HTTPException(413, f"{len(texts):,} texts are over the limit of {limits.texts:,}.")
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise HTTPException(422, f"texts[{index}] is not a string. {_SHAPE}")
    return texts


async def _read_body(request: Request, limit: int) -> bytearray:
    """The time is limited too, or a client that stalls would keep the server from stopping."""
    too_large = f"The body is over the limit of {limit:,} bytes."
    if int(request.headers.get("content-length", 0)) > limit:
        raise HTTPException(413, too_large)
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    raise HTTPException(413, too_large)
    except TimeoutError:
        raise HTTPException(408, f"The body took over {BODY_SECONDS} seconds to come.") from None
    return body
