"""Reading: the latest positions, history, zones and the live stream."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Annotated

import msgspec
from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from wifix.web.forms import Device, described, reply
from wifix.web.venue import TheVenue, Venue
from wifix_broker_worker.connection import StoreError
from wifix_broker_worker.stored import Sighting
from wifix_scans.records import MAX_NAME, Position, ZoneEvent

router = APIRouter(prefix="/api", tags=["Positions"])

MAX_HISTORY = 100_000
MAX_STREAMS = 64
BATCH_S = 0.1

Time = Annotated[float | None, Query(ge=0, le=1e11, description="Unix seconds, compared with `t`.")]


class Occupancy(msgspec.Struct):
    zone: str
    count: int
    devices: list[str]


@router.get("/positions", **described(list[Sighting]))
def latest(
    venue: TheVenue, device: Device = None, zone: str | None = None, floor: int | None = None
) -> Response:
    """Each device's latest position. `seen` is when its scan arrived, in Unix seconds."""
    found = venue.store.sightings(device)
    return reply([p for p in found if zone in (None, p.zone) and floor in (None, p.floor)])


@router.get("/history", **described(list[Position]))
def history(
    venue: TheVenue,
    device: Annotated[str, Query(min_length=1, max_length=MAX_NAME)],
    since: Time = None,
    until: Time = None,
    limit: Annotated[int, Query(ge=1, le=MAX_HISTORY, description="The newest so many.")] = 10_000,
) -> Response:
    """One device's positions, oldest first."""
    return reply(next(venue.store.history(device, since, until, limit), []))


@router.get("/zones", **described(list[Occupancy]))
def zones(venue: TheVenue) -> Response:
    """Who is in each zone now. The outlines are in `/api/site`."""
    empty: dict[str, list[str]] = {zone.label.name: [] for zone in venue.layout().zones.features}
    inside = empty | venue.store.occupancy()
    return reply([Occupancy(name, len(devices), devices) for name, devices in inside.items()])


@router.get(
    "/stream", response_class=StreamingResponse, responses={200: {"content": {"text/event-stream": {}}}}
)
def stream(venue: TheVenue, device: Device = None) -> Response:
    """Server-sent events, without end. `positions` and `zones` (enter and exit) each carry a JSON list."""
    if venue.streams >= MAX_STREAMS:
        raise HTTPException(
            429, f"{MAX_STREAMS} streams are open already; subscribe to Redis or MQTT instead"
        )
    venue.store.ping()
    return StreamingResponse(
        _events(venue, device), media_type="text/event-stream", headers={"X-Accel-Buffering": "no"}
    )


async def _events(venue: Venue, device: str | None) -> AsyncIterator[bytes]:
    venue.streams += 1
    try:
        with await run_in_threadpool(venue.store.subscribe, device, events=True) as feed:
            yield b": subscribed\n\n"
            last_tick = time.monotonic()
            while not venue.closing.is_set():
                batch = await run_in_threadpool(feed.read, 0)
                for name, kind in (("positions", Position), ("zones", ZoneEvent)):
                    if records := [record for record in batch if isinstance(record, kind)]:
                        yield _event(name, records)
                if time.monotonic() - last_tick >= 1:
                    last_tick = time.monotonic()
                    await run_in_threadpool(venue.store.ping)  # the feed would wait out an outage in silence
                    yield _event("truth", dict(truth())) if (truth := venue.config.truth) else b":\n\n"
                await asyncio.sleep(BATCH_S)
    except StoreError as error:
        yield _event("problem", str(error))
    finally:
        venue.streams -= 1


def _event(name: str, value: object) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (name.encode(), msgspec.json.encode(value, enc_hook=float))
