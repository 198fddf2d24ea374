"""What `train` tells of the model that it made."""

import msgspec
import numpy as np

from wifix_models.model import Model
from wifix_models.settings import Settings

THIN, THIN_SHOWN, THIN_APART_M = 1.5, 5, 15.0


class Spot(msgspec.Struct, omit_defaults=True):
    x: float
    y: float
    floor: int
    error: float | None = None


class Report(msgspec.Struct):
    id: str
    error: float  # metres, the cross-validated mean
    scans: int
    points: int
    floors: list[int]
    aps: int
    radios: int
    settings: Settings
    left_out: dict[str, str]
    mislabelled: list[Spot]
    thin: list[Spot]


def report(model: Model) -> Report:
    return Report(
        id=model.id,
        error=round(model.error, 2),
        scans=len(model.trained_on),
        points=len(model.points),
        floors=np.unique(model.points[:, 2]).astype(int).tolist(),
        aps=len(model.aps),
        radios=model.radio_count,
        settings=msgspec.structs.replace(model.settings, allow=None, deny=frozenset()),
        left_out=model.left_out,
        mislabelled=[Spot(x, y, int(floor)) for x, y, floor in model.mislabelled.tolist()],
        thin=_thin(model),
    )


def _thin(model: Model) -> list[Spot]:
    """The places, well apart, where held-out scans erred most: more survey there helps most."""
    errors, spots = model.expected_error.copy(), list[Spot]()
    while len(spots) < THIN_SHOWN and errors.max() > THIN * model.error:
        x, y, floor = place = model.points[errors.argmax()].round(2).tolist()
        spots.append(Spot(x, y, int(floor), round(float(errors.max()), 1)))
        errors[np.linalg.norm((model.points - place) * (1, 1, 100), axis=1) < THIN_APART_M] = 0
    return spots
