"""Scans in, for collectors that speak HTTP and not MQTT."""

import asyncio
import time
from concurrent.futures import Future
from typing import Annotated

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response

from wifix.web.forms import body, described, reply
from wifix.web.venue import TheVenue, Venue
from wifix_collector.publisher import Outcome
from wifix_scans.mqtt import BrokerAwayError, BrokerError
from wifix_scans.records import UNNAMED, Scan, stamp_untimed

router = APIRouter(prefix="/api", tags=["Scans"])

MAX_SCANS = 1000
BROKER_TIMEOUT_S = 10.0

Scans = Scan | Annotated[list[Scan], msgspec.Meta(max_length=MAX_SCANS)]


class Receipt(msgspec.Struct):
    accepted: int


@router.post("/scans", **described(Receipt, Scans, 202))
async def send_scans(venue: TheVenue, request: Request, given: Annotated[Scans, body(Scans)]) -> Response:
    """A scan, or a list of them. The reply waits for the broker. With no `t`, a scan is from now."""
    scans = given if isinstance(given, list) else [given]
    for scan in scans:
        scan.device = request.scope.get("device", scan.device)
        if scan.device == UNNAMED:
            raise HTTPException(422, "a scan needs a `device`")
    await forward(venue, scans)
    return reply(Receipt(len(scans)), 202)


async def forward(venue: Venue, scans: list[Scan]) -> None:
    """Publish, and wait for the broker's answers."""
    if problem := venue.publisher.problem:
        raise BrokerError(str(problem))
    stamp_untimed(scans, time.time())
    answers = []
    for scan in scans:
        answer = Future[Outcome]()
        answer.set_running_or_notify_cancel()  # so that a request that gives up cannot cancel it
        if not venue.publisher.publish(scan, answer.set_result, timeout=0):
            raise BrokerAwayError("the MQTT broker is not keeping up; send the scans again")
        answers.append(asyncio.wrap_future(answer))
    try:
        outcomes = await asyncio.wait_for(asyncio.gather(*answers), BROKER_TIMEOUT_S)
    except TimeoutError:
        raise BrokerAwayError("the MQTT broker did not answer; send the scans again") from None
    if Outcome.REFUSED in outcomes:
        raise BrokerError("the MQTT broker does not let this server publish scans")
