"""The OpenAPI description of POST /annotate."""

from typing import Any

from ..data.annotated import SPAN_LISTS
from .limits import BODY_SECONDS, Limits

_TYPES = {
    **{"start": "integer", "end": "integer", "label": "string", "text": "string"},
    **{"needs_review": "boolean", "alpha": "object", "alternatives": "array"},
    "signature": "string",
}


def annotate_operation(limits: Limits) -> dict[str, Any]:
    texts = {"type": "array", "items": {"type": "string"}, "maxItems": limits.texts}
    request = _object(texts=texts) | {
        "required": ["texts"],
        "examples": [{"texts": ["a cheap thai place near the harbour"]}],
    }
    row = _object(
        text={"type": "string"},
        **{field: _spans(scores) for field, (_, scores) in SPAN_LISTS.items()},
        uncertainty={"type": ["number", "null"]},
        slpn_row={"type": "integer", "description": "The text's place in the request, from 1."},
        slpn_error={"type": "string", "description": "Only where the text could not be read."},
    )
    refusals = {
        "400": "The body is not JSON.",
        "408": f"The body took over {BODY_SECONDS} seconds to come.",
        "413": f"Over {limits.body:,} bytes, or over {limits.texts:,} texts.",
        "422": "The body has no list of strings named `texts`.",
        "503": "The queue is full. Try again after Retry-After seconds.",
    }
    detail = _json(_object(detail={"type": "string"}))
    results = _json(_object(results={"type": "array", "items": row}))
    return {
        "requestBody": {"required": True, **_json(request)},
        "responses": {
            "200": {"description": "A row for each text, in order.", **results},
            **{status: {"description": cause, **detail} for status, cause in refusals.items()},
        },
    }


def _spans(scores: tuple[str, ...]) -> dict[str, Any]:
    place = {name: {"type": _TYPES[name]} for name in ("start", "end", "label", "text")}
    values = {name: {"type": [_TYPES.get(name, "number"), "null"]} for name in scores}
    return {"type": ["array", "null"], "items": _object(**place, **values)}


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties}


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}
