"""What a survey is better without: APs that move or tell nothing, and points with a wrong label."""

import re
from collections.abc import Sequence

import numpy as np

from wifix_models.arrays import Bools, Floats, averager
from wifix_models.settings import Settings
from wifix_models.survey import Survey, reference_points
from wifix_models.wknn import nearest
from wifix_scans.records import Scan

HOTSPOT_NAME = re.compile(r"iphone|ipad|android ?(ap|share)|^(galaxy|redmi|oneplus|pixel_)|'s galaxy", re.I)
LOUD_DBM, NEAR_PEAK_DB, ROAMS_M = -62.0, 10.0, 35.0
FLOOR_M = 8.0  # a wrong floor is worse than its height suggests


def unwanted(scans: Sequence[Scan], settings: Settings) -> dict[str, str]:
    """APs to leave out by their names, with the reasons. One on the allow list is not taken for a hotspot."""
    named = {pair for scan in scans if scan.ssid for pair in zip(scan.bssid, scan.ssid, strict=True)}
    reasons: dict[str, str] = {}
    if settings.allow is None:
        reasons |= {ap: "named like a personal hotspot" for ap, ssid in named if HOTSPOT_NAME.search(ssid)}
    else:
        heard = {ap for scan in scans for ap in scan.bssid}
        reasons |= dict.fromkeys(heard - settings.allow, "not on the allow list")
    reasons |= {ap: "opted out with _nomap" for ap, ssid in named if ssid.endswith("_nomap")}
    return reasons | dict.fromkeys(settings.deny, "on the deny list")


def moving(survey: Survey) -> Bools:
    """The APs that were at their loudest in places far apart."""
    windows = survey.windows
    peak = np.full(windows.aps, -np.inf, np.float32)
    np.maximum.at(peak, windows.ap, windows.mean)
    loud = np.flatnonzero(windows.mean >= np.maximum(peak - NEAR_PEAK_DB, LOUD_DBM)[windows.ap])
    seen = np.unique(np.column_stack([windows.ap[loud], survey.places[windows.row[loud], :2]]), axis=0)
    moves = np.zeros(windows.aps, bool)
    for rows in np.split(seen, np.flatnonzero(np.diff(seen[:, 0])) + 1):
        if len(rows) >= 3:
            away = np.linalg.norm(rows[:, 1:] - np.median(rows[:, 1:], axis=0), axis=1)
            moves[int(rows[0, 0])] = np.mean(away > ROAMS_M) > 0.25
    return moves


def mislabelled(survey: Survey) -> Bools:
    """The scans of points that sound like one place, and are labelled far from it."""
    labels, points = reference_points(survey.places)
    if len(points) < 20:
        return np.zeros(len(labels), bool)
    windows = survey.windows
    prints = averager(labels) @ windows.sparse(windows.weight * (windows.mean - windows.mean.min() + 1))
    prints = prints.multiply(1 / np.sqrt(prints.power(2).sum(axis=1) + 1e-9)[:, None]).tocsr()
    places = points * (1, 1, FLOOR_M)
    alike = []
    for start in range(0, len(points), 500):
        unlike = -(prints @ prints[start : start + 500].T.toarray()).T
        np.fill_diagonal(unlike[:, start:], np.inf)
        alike.append(places[nearest(unlike, 5)[0]])
    others = np.concatenate(alike)
    away: Floats = np.sort(np.linalg.norm(others - places[:, None], axis=2), axis=1)[:, 0]
    scatter = np.median(np.linalg.norm(others - np.median(others, axis=1, keepdims=True), axis=2), axis=1)
    wrong: Bools = away > np.maximum(3 * np.quantile(away, 0.75) + 10, 3 * scatter)
    return wrong[labels]
