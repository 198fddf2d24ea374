"""The model: what it covers, how it has aged, and training its successor."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, HTTPException, Response
from msgspec import Struct

from wifix.web.forms import body, described, reply
from wifix.web.health import Health, assess
from wifix.web.venue import TheVenue
from wifix_models.model import Model

router = APIRouter(prefix="/api/model", tags=["Model"])


class Summary(Struct):
    """`error` is the cross-validated mean, in metres."""

    id: str
    method: str
    error: float | None
    points: int
    floors: int
    aps: int


class ModelState(Struct):
    """`problem` says why the last training failed."""

    current: Summary | None
    candidate: Summary | None
    training: bool
    problem: str | None


class Choice(Struct):
    id: str


@router.get("", **described(ModelState))
def model(venue: TheVenue) -> Response:
    """The model in use, and the candidate that may replace it."""
    models = venue.models
    training = models.training  # read first, so that a finished training is never seen without its result
    return reply(
        ModelState(_summary(models.current()), _summary(models.candidate()), training, models.problem)
    )


@router.get("/coverage", **described(list[list[float]]))
def coverage(venue: TheVenue) -> Response:
    """A row for each surveyed point: x, y, floor and the error to expect there, in metres."""
    current = venue.models.current()
    rows = np.column_stack([current.points, current.expected_error]).round(2).tolist() if current else []
    return reply([(x, y, round(floor), error) for x, y, floor, error in rows])


@router.get("/health", **described(Health))
def health(venue: TheVenue) -> Response:
    """Access points that have vanished or appeared, judged from recent scans."""
    current = venue.models.current()
    return reply(assess(current, venue.tap.samples()) if current else Health())


@router.post("/train", **described(ModelState))
def train(venue: TheVenue) -> Response:
    """Start to train a candidate from the survey. The model in use stays."""
    if not (venue.survey_path.exists() and venue.survey_path.stat().st_size):
        raise HTTPException(409, "the survey is empty; record some points first")
    venue.models.train(venue.survey_path)
    return model(venue)


@router.post("/switch", **described(ModelState, Choice))
def switch(venue: TheVenue, choice: Annotated[Choice, body(Choice)]) -> Response:
    """Put the candidate with this `id` to use. The replaced model is kept beside the survey."""
    venue.models.switch(choice.id)
    return model(venue)


def _summary(model: Model | None) -> Summary | None:
    if model is None:
        return None
    floors = len(np.unique(model.points[:, 2]))
    return Summary(
        model.id, model.method, round(float(model.error), 2), len(model.points), floors, len(model.aps)
    )
