"""The survey on the plan. Its logic and its file are those of `wifix survey`."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Response
from msgspec import Meta, Struct

from wifix.web.forms import body, described, reply
from wifix.web.venue import TheVenue, Venue
from wifix_collector.survey import SCANS_PER_POINT
from wifix_collector.visits import Place, Progress
from wifix_scans.records import Floor, Metres, Name

router = APIRouter(prefix="/api/survey", tags=["Survey"])

Surveyors = Annotated[list[Name], Meta(max_length=100)]


class Waypoint(Struct, kw_only=True):
    x: Metres
    y: Metres
    floor: Floor = 0


class Stand(Waypoint, kw_only=True):
    """`again` replaces the scans that the point has."""

    scans: Annotated[int, Meta(ge=1, le=1000)] = SCANS_PER_POINT
    again: bool = False


class SurveyState(Struct):
    """`senders` gives the seconds since each device's last scan; `places` rows are x, y, floor, scans."""

    file: str
    senders: dict[str, float]
    devices: list[str]
    progress: Progress
    places: list[tuple[float, float, int, int]]
    problem: str | None


_STATE = described(SurveyState)


@router.get("", **_STATE)
def survey(venue: TheVenue) -> Response:
    """Who is sending scans, what has been recorded, and the visit in progress."""
    places = [(*place, scans) for place, scans in venue.survey.places().items()]
    tap, progress = venue.tap, venue.survey.progress()
    return reply(
        SurveyState(str(venue.survey_path), tap.senders(), list(tap.surveyors), progress, places, tap.problem)
    )


@router.put("/devices", **described(SurveyState, Surveyors))
def choose_devices(venue: TheVenue, devices: Annotated[list[str], body(Surveyors)]) -> Response:
    """The devices that the surveyor carries. This ends the visit in progress."""
    venue.survey.stop()
    venue.tap.follow(devices, lambda scan: venue.survey.add(scan))
    return survey(venue)


@router.post("/stand", **described(SurveyState, Stand))
def stand(venue: TheVenue, at: Annotated[Stand, body(Stand)]) -> Response:
    """Record at a point until it has so many scans."""
    venue.survey.stand(_place(venue, at), at.scans, at.again)
    return survey(venue)


@router.post("/waypoint", **described(SurveyState, Waypoint))
def waypoint(venue: TheVenue, at: Annotated[Waypoint, body(Waypoint)]) -> Response:
    """The surveyor is here now. Scans since the last waypoint are placed along the line between the two."""
    venue.survey.waypoint(_place(venue, at))
    return survey(venue)


@router.post("/stop", **_STATE)
def stop(venue: TheVenue) -> Response:
    """End the visit."""
    venue.survey.stop()
    return survey(venue)


@router.post("/undo", **_STATE)
def undo(venue: TheVenue) -> Response:
    """Take back a walk's last waypoint, or else the last visit."""
    venue.survey.undo()
    return survey(venue)


@router.post("/redo", **_STATE)
def redo(venue: TheVenue) -> Response:
    """Put back the visit that was last undone."""
    venue.survey.redo()
    return survey(venue)


def _place(venue: Venue, at: Waypoint) -> Place:
    if not venue.tap.surveyors:
        raise HTTPException(409, "choose the device that you carry first")
    return Place(at.x, at.y, at.floor)
