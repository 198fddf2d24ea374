"""The site description and its plan images."""

import hashlib
import io
from typing import Annotated

import msgspec
from fastapi import APIRouter, Header, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from PIL import Image

from wifix.web.forms import body, described, read_body, reply
from wifix.web.venue import TheVenue, Venue
from wifix_models import layout
from wifix_scans.atomic import write_atomically

router = APIRouter(prefix="/api", tags=["Site"])

MAX_IMAGE_BYTES = 32 * 2**20
_SUFFIXES = {"PNG": "png", "JPEG": "jpg", "MPO": "jpg", "WEBP": "webp"}  # MPO: a phone camera's JPEG
_IMAGE = {"image/png": {"schema": {"type": "string", "format": "binary"}}}


class Upload(msgspec.Struct):
    """`image` is the name to give in a floor's `plan`."""

    image: str


@router.get("/site", **described(layout.Layout))
def site(venue: TheVenue) -> Response:
    """Floors, plans, zones and the anchor. The `ETag` is for `If-Match`."""
    return _tagged(venue.layout())


@router.put("/site", **described(layout.Layout, layout.Layout))
def replace_site(
    venue: TheVenue, data: Annotated[bytes, body(bytes)], if_match: Annotated[str | None, Header()] = None
) -> Response:
    """Replace the description; workers that were given its file pick it up."""
    new = layout.decode(data)
    with venue.editing:
        if if_match and if_match.removeprefix("W/") != _tagged(venue.layout()).headers["ETag"]:
            raise HTTPException(412, "the site description was changed elsewhere; look at it and try again")
        venue.config.layout.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        layout.save(new, venue.config.layout)
    return _tagged(new)


_UPLOAD = described(Upload)
_UPLOAD["openapi_extra"] = {"requestBody": {"content": _IMAGE}}


@router.post("/plans", **_UPLOAD)
async def upload_plan(venue: TheVenue, request: Request) -> Response:
    """Store a PNG, JPEG or WebP image beside the description."""
    return reply(Upload(await run_in_threadpool(_store, venue, await read_body(request, MAX_IMAGE_BYTES))))


@router.get("/plans/{floor}", **described())
def plan(venue: TheVenue, floor: int) -> Response:
    """A floor's plan image."""
    for storey in venue.layout().floors:
        if storey.floor == floor and storey.plan:
            if not (path := venue.config.layout.parent / storey.plan.image).is_file():
                raise HTTPException(404, f"the plan {storey.plan.image} is not beside the site description")
            return FileResponse(path)
    raise HTTPException(404, f"floor {floor} has no plan")


def _tagged(description: layout.Layout) -> Response:
    return reply(description, headers={"ETag": f'"{_digest(msgspec.json.encode(description))}"'})


def _store(venue: Venue, data: bytes) -> str:
    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP")) as image:
            suffix = _SUFFIXES[str(image.format)]
            image.verify()
    except Image.DecompressionBombError:
        raise HTTPException(413, "the image has too many pixels for a browser; scale it down") from None
    except (OSError, SyntaxError, ValueError):
        raise HTTPException(422, "a plan must be a whole PNG, JPEG or WebP image; export it as one") from None
    path = venue.config.layout.with_name(f"plan-{_digest(data)}.{suffix}")  # so it never replaces another
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(path, data)
    return path.name


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
