"""Requests and replies as msgspec types, so that HTTP has the checks and limits of every other way in."""

from typing import Annotated, Any

import msgspec
from fastapi import Depends, HTTPException, Query, Request, Response

from wifix_scans.records import MAX_NAME

MAX_BODY_BYTES = 8 * 2**20

Device = Annotated[str | None, Query(min_length=1, max_length=MAX_NAME, description="Only this device.")]

schemas: dict[str, Any] = {}  # of the types named so far, for the OpenAPI document


class Problem(msgspec.Struct):
    detail: str


def reply(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(value), status, headers, "application/json")


def described(gives: Any = None, takes: Any = None, status: int = 200) -> dict[str, Any]:
    """A route's options for the OpenAPI document."""
    success = {"content": _content(gives)} if gives else {}
    problem = {"description": "Refused, with the cause", "content": _content(Problem)}
    return {
        "status_code": status,
        "response_class": Response,
        "responses": {status: success, "default": problem},
        "openapi_extra": {"requestBody": {"required": True, "content": _content(takes)}} if takes else None,
    }


async def read_body(request: Request, limit: int = MAX_BODY_BYTES) -> bytes:
    too_large = HTTPException(413, f"the request is larger than the limit of {limit >> 10:,} kB")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > limit:
            raise too_large
    return bytes(data)


def body(form: Any) -> Any:
    """A dependency that gives the request's JSON as a `form`, or as it came for `bytes`."""

    async def decode(request: Request) -> Any:
        data = await read_body(request)
        try:
            return data if form is bytes else msgspec.json.decode(data, type=form)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise HTTPException(422, str(error)) from None

    return Depends(decode)


def _content(form: Any) -> dict[str, Any]:
    (schema,), named = msgspec.json.schema_components([form], ref_template="#/components/schemas/{name}")
    schemas.update(named)
    return {"application/json": {"schema": schema}}
