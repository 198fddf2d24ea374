"""The part of FIND3's protocol that its Android app and laptop scanner use to send scans."""

import asyncio
import time
from contextlib import suppress
from typing import Annotated

import msgspec
from fastapi import APIRouter, BackgroundTasks, Request, Response, WebSocket, WebSocketDisconnect
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse

from wifix.web.forms import described, read_body, reply
from wifix.web.routes.scans import forward
from wifix.web.venue import TheVenue, Venue
from wifix_broker_worker.connection import StoreError
from wifix_scans.mqtt import BrokerError
from wifix_scans.records import MAX_READINGS, Level, Name, Scan
from wifix_scans.wire import MAX_MESSAGE_BYTES

router = APIRouter(tags=["FIND3"])

SOCKETS_A_DEVICE = 4


class Find3Sensors(msgspec.Struct):
    wifi: Annotated[dict[Name, Level], msgspec.Meta(max_length=MAX_READINGS)] | None = None


class Find3Scan(msgspec.Struct, rename={"device": "d", "sensors": "s", "family": "f", "label": "l"}):
    """`t` is in milliseconds, and 0 means now. The family and the label are only echoed."""

    device: Name
    sensors: Find3Sensors
    t: Annotated[int, msgspec.Meta(ge=0, le=10**14)] | None = None
    family: str | None = None
    label: str | None = None


class Find3Reply(msgspec.Struct):
    success: bool
    message: str


_DESCRIPTION = described(Find3Reply, Find3Scan)
_DESCRIPTION["responses"] |= dict.fromkeys((400, 503), _DESCRIPTION["responses"][200])


@router.post("/data", **_DESCRIPTION)
async def send_find3_scan(venue: TheVenue, request: Request, later: BackgroundTasks) -> Response:
    """One scan. Only its Wi-Fi readings are used."""
    try:
        sent = msgspec.json.decode(await read_body(request, MAX_MESSAGE_BYTES), type=Find3Scan)
        sent.device = request.scope.get("device", sent.device)
        sent.t = sent.t or time.time_ns() // 10**6
        wifi = sent.sensors.wifi or {}
        scan = Scan(device=sent.device, t=sent.t / 1000, bssid=list(wifi), rssi=list(wifi.values()))
        await forward(venue, [scan])
    except (ValueError, RecursionError, BrokerError) as error:
        return reply(Find3Reply(False, str(error)), 503 if isinstance(error, BrokerError) else 400)
    later.add_task(_echo, venue, sent, scan)
    return reply(Find3Reply(True, "scan accepted"))


@router.get("/now", response_class=PlainTextResponse)
async def now() -> str:
    """The server's time in milliseconds."""
    return str(time.time_ns() // 10**6)


@router.websocket("/ws")
async def listen(venue: TheVenue, socket: WebSocket, device: str = "") -> None:
    await socket.accept()
    device = venue.apps[socket] = socket.scope.get("device", device)
    try:
        # The oldest go, since a phone that roams leaves dead ones behind.
        for old in _sockets_of(venue, device)[:-SOCKETS_A_DEVICE]:
            with suppress(WebSocketDisconnect, RuntimeError):  # it has closed meanwhile
                await old.close()
        while (await socket.receive())["type"] != "websocket.disconnect":
            pass
    finally:
        del venue.apps[socket]


def _sockets_of(venue: Venue, device: str) -> list[WebSocket]:
    return [socket for socket, listener in venue.apps.items() if listener == device]


async def _echo(venue: Venue, sent: Find3Scan, scan: Scan) -> None:
    """Tell the device's app that its scan came, and where it is."""
    if not (sockets := _sockets_of(venue, sent.device)):
        return
    readings = {"wifi": sent.sensors.wifi or {}, "bluetooth": {}}
    sensors = {"t": sent.t, "f": sent.family or "", "d": sent.device, "l": sent.label or "", "s": readings}
    message = {"sensors": sensors, "guesses": await _guesses(venue, scan)}
    for socket in sockets:
        with suppress(WebSocketDisconnect, RuntimeError):  # it has closed meanwhile
            await socket.send_json(message)


async def _guesses(venue: Venue, scan: Scan) -> list[dict[str, object]]:
    with suppress(StoreError):
        for _ in range(20):  # the app ignores an echo that is more than 3 s old
            await asyncio.sleep(0.1)
            for p in await run_in_threadpool(venue.store.latest, scan.device):
                if p.t == scan.t:
                    place = p.zone or f"{p.x}, {p.y} on floor {p.floor}"
                    return [{"location": place, "probability": 1.0}] if p.status == "ok" else []
    return []
