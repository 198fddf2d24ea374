"""The scans and access points of a survey that training will use."""

from collections.abc import Mapping, Sequence
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from wifix_models import ap_places, cleaning, radios
from wifix_models.arrays import Floats, Ints
from wifix_models.settings import METHODS, Settings, need
from wifix_models.survey import Survey, holdout_groups, places_of, windows_of
from wifix_models.windows import Sliding
from wifix_scans.records import Scan

MAX_APS, MAX_EXTENT_M, MAX_FLOORS = 20_000, 50_000, 250


class Selection(NamedTuple):
    origin: Floats  # all the places here are about this
    scans: list[Scan]
    survey: Survey  # of those scans, before APs are left out or joined
    aps: list[str]
    radios: Ints  # this and the next two have a row for each of `aps`
    ap_places: Floats
    ap_share: Floats
    left_out: dict[str, str]
    mislabelled: Floats


def labelled(scans: Sequence[Scan]) -> list[Scan]:
    """The scans that have a place."""
    scans = [scan for scan in scans if scan.x is not None and scan.y is not None]
    need(bool(scans), "no scan has a place (x and y): train on a survey, such as `wifix survey` records")
    floorless = sum(scan.floor is None for scan in scans)
    need(
        not floorless or not any(scan.floor for scan in scans),
        f"{floorless} scans have no floor, while others are on a floor other than 0: give them all a floor",
    )
    width, depth, floors = np.ptp(places_of(scans), axis=0)
    need(
        max(width, depth) <= MAX_EXTENT_M and floors < MAX_FLOORS,
        f"the survey spans {width:,.0f} × {depth:,.0f} m and {floors + 1:.0f} floors, but the limits are "
        f"{MAX_EXTENT_M:,} m and {MAX_FLOORS}: look for a mistyped place, or another unit or origin",
    )
    return scans


def select(
    scans: Sequence[Scan], settings: Settings, known: Mapping[str, tuple[float, float, int]]
) -> Selection:
    places = places_of(scans)
    origin = np.append(places[:, :2].mean(axis=0).round(), 0)
    left_out = cleaning.unwanted(scans, settings)
    aps = sorted({ap for scan in scans for ap in scan.bssid} - left_out.keys())
    need(bool(aps), "the survey has no access point to use: its scans are empty, or all were left out")
    need(len(aps) <= MAX_APS, f"the survey has {len(aps):,} access points; the limit is {MAX_APS:,}")

    singly = windows_of(scans, dict(zip(aps, count())), Sliding())[0]
    whole = Survey(singly, places - origin, holdout_groups(scans))
    wrong = cleaning.mislabelled(whole)
    survey = whole.take(np.flatnonzero(~wrong))
    share = np.bincount(survey.windows.ap, minlength=len(aps)) / len(survey.places)
    moves = cleaning.moving(survey) & (settings.allow is None)
    used = ~moves & (share > 0)
    left_out |= dict.fromkeys(compress(aps, moves), "loud in places far apart: it moves")
    left_out |= dict.fromkeys(compress(aps, share == 0), "only heard stale, or at mislabelled points")
    need(
        bool(used.any()), "every access point in the survey seems to move: check the labels, or give --allow"
    )

    given = {ap: tuple(np.subtract(place, origin)) for ap, place in known.items()}
    radio = radios.group(survey.windows) if settings.method == METHODS[0] else np.arange(len(aps))
    return Selection(
        origin,
        list(compress(scans, ~wrong)),
        survey,
        list(compress(aps, used)),
        np.unique(radio[used], return_inverse=True)[1],
        ap_places.with_known(ap_places.estimate(survey.windows, survey.places), aps, given)[used],
        share[used],
        left_out,
        np.unique(places[wrong], axis=0),
    )
