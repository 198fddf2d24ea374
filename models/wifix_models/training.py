"""Survey to model."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from itertools import compress, count

import msgspec
import numpy as np
from scipy.spatial import KDTree
from threadpoolctl import threadpool_limits

from wifix_models import ap_places as locating_aps
from wifix_models import cleaning, confidence, folds, model_file, papers, radios, tuning, wknn
from wifix_models.arrays import Floats
from wifix_models.folds import Fold, Trials
from wifix_models.model import Model
from wifix_models.settings import METHODS, Settings, TrainingError
from wifix_models.srkda_wknn import SrkdaWknn
from wifix_models.survey import Survey, digests, holdout_groups, places_of, reference_points, windows_of
from wifix_models.windows import Sliding
from wifix_scans.records import Scan

WINDOW, FADE = 5, 0.7
PAPERS_WINDOW = 10
USUAL_NOISE_DB = 3.0
MAX_EXTENT_M, MAX_FLOORS = 50_000, 250


@threadpool_limits.wrap(1)  # type: ignore[untyped-decorator]
def train(
    scans: Sequence[Scan],
    settings: Settings | None = None,
    ap_places: Mapping[str, tuple[float, float, int]] | None = None,
    progress: Callable[[str, float], None] = lambda stage, share: None,
) -> Model:
    """A model of the labelled scans. `progress` is told each stage and the share that is done."""
    settings = settings or Settings()
    settings.check()
    default = settings.method == METHODS[0]
    progress("Choosing access points", 0)
    scans = _labelled(scans)
    trained_on, places = np.sort(digests(scans)), places_of(scans)
    origin = np.append(places[:, :2].mean(axis=0).round(), 0)

    left_out = cleaning.unwanted(scans, settings)
    aps = sorted({ap for scan in scans for ap in scan.bssid} - left_out.keys())
    _need(bool(aps), "the survey has no access point to use: its scans are empty, or all were left out")
    _need(
        len(aps) <= cleaning.MAX_APS,
        f"the survey has {len(aps):,} access points; the limit is {cleaning.MAX_APS:,}",
    )
    single = windows_of(scans, dict(zip(aps, count())), Sliding())[0]
    survey = Survey(single, places - origin, holdout_groups(scans))
    wrong = cleaning.mislabelled(survey)
    scans, survey = list(compress(scans, ~wrong)), survey.take(np.flatnonzero(~wrong))
    moves = cleaning.moving(survey) & (settings.allow is None)
    left_out |= dict.fromkeys(compress(aps, moves), "loud in places far apart: it moves")
    used = ~moves & (np.bincount(survey.windows.ap, minlength=len(aps)) > 0)
    left_out |= {ap: "only heard stale, or at mislabelled points" for ap in compress(aps, ~used & ~moves)}
    _need(
        bool(used.any()), "every access point in the survey seems to move: check the labels, or give --allow"
    )

    known = {ap: tuple(np.subtract(place, origin)) for ap, place in (ap_places or {}).items()}
    where = locating_aps.with_known(locating_aps.estimate(survey.windows, survey.places), aps, known)[used]
    share = np.bincount(survey.windows.ap, minlength=len(aps))[used] / len(scans)
    radio = radios.group(survey.windows) if default else np.arange(len(aps))
    _, first, radio = np.unique(radio[used], return_index=True, return_inverse=True)
    aps = list(compress(aps, used))
    radio_of = dict(zip(aps, radio.tolist(), strict=True))

    sliding = Sliding(settings.window or PAPERS_WINDOW, settings.window_seconds)
    if default:
        sliding = Sliding(settings.window or WINDOW, settings.window_seconds, FADE, _noise(scans, radio_of))
    survey = survey._replace(windows=windows_of(scans, radio_of, Sliding() if default else sliding)[0])
    survey = survey.take(np.flatnonzero(np.diff(survey.windows.indptr)))
    points = reference_points(survey.places)[1]
    _need(len(points) >= 3, f"the survey has usable scans from {len(points)} of the 3 or more places needed")

    held = folds.split(survey, tuning.silence_of(survey.windows), settings.seed)
    done = count(1)

    def advance() -> None:
        fold = next(done)
        progress("Cross-validating" if fold < len(held) else "Fitting", 0.15 + 0.7 * fold / len(held))

    progress("Cross-validating", 0.15)
    locator: SrkdaWknn | papers.Locator
    fit = tuning.fit if default else _fit_paper
    locator, trials, settings = fit(survey, held, where[first], settings, advance)
    truth, clean = np.concatenate([f.places for f in held]), np.concatenate([f.clean for f in held])
    errors = folds.errors(trials.fixes, truth)[clean]
    track = default if settings.track is None else settings.track
    model = Model(
        id="",
        settings=msgspec.structs.replace(settings, window=sliding.scans, track=track),
        aps=aps,
        radios=radio,
        origin=(float(origin[0]), float(origin[1])),
        sliding=sliding,
        locator=locator,
        confidence=confidence.fit(trials, np.linalg.norm(trials.fixes.xy - truth[:, :2], axis=1)),
        points=points + origin,
        expected_error=_around(points, truth[clean], errors),
        error=float(errors.mean()),
        ap_places=where + origin,
        ap_share=share,
        left_out=left_out,
        mislabelled=np.unique(places[wrong], axis=0),
        trained_on=trained_on,
    )
    model.id = hashlib.sha256(model_file.encode(model)).hexdigest()[:12]
    progress("Done", 1)
    return model


def _need(condition: bool, otherwise: str) -> None:
    if not condition:
        raise TrainingError(otherwise)


def _labelled(scans: Sequence[Scan]) -> list[Scan]:
    labelled = [scan for scan in scans if scan.x is not None and scan.y is not None]
    _need(bool(labelled), "no scan has a place (x and y): train on a survey, such as `wifix survey` records")
    floorless = sum(scan.floor is None for scan in labelled)
    _need(
        not floorless or not any(scan.floor for scan in labelled),
        f"{floorless} scans have no floor, while others are on a floor other than 0: give them all a floor",
    )
    width, depth, floors = np.ptp(places_of(labelled), axis=0)
    _need(
        max(width, depth) <= MAX_EXTENT_M and floors < MAX_FLOORS,
        f"the survey spans {width:,.0f} × {depth:,.0f} m and {floors + 1:.0f} floors, but the limits are "
        f"{MAX_EXTENT_M:,} m and {MAX_FLOORS}: look for a mistyped place, or another unit or origin",
    )
    return labelled


def _noise(scans: Sequence[Scan], radio_of: Mapping[str, int]) -> float:
    """How much the levels change from scan to scan where the surveyor stood still."""
    some = [scan for scan in scans[:5000] if scan.bssid]
    change = windows_of(some, radio_of, Sliding(2))[1] if some else np.empty(0)
    change = change[np.isfinite(change)]
    return float(np.clip(np.quantile(change, 0.75), 2, 8)) if len(change) > 30 else USUAL_NOISE_DB


def _fit_paper(
    survey: Survey, held: Sequence[Fold], ap_places: Floats, settings: Settings, advance: Callable[[], None]
) -> tuple[papers.Locator, Trials, Settings]:
    def fit(part: Survey) -> papers.Locator:
        return papers.fit(settings.method, part.windows, part.places, ap_places, settings)

    fixes = []
    for fold in held:
        locator = fit(fold.rest)
        fixes.append(wknn.fix(locator.places, locator.match(fold.windows), rounds=0))
        advance()
    return fit(survey), Trials(wknn.Fixes(*map(np.concatenate, zip(*fixes, strict=True))), None), settings


def _around(points: Floats, places: Floats, errors: Floats) -> Floats:
    """The mean of the errors at the places nearest to each point."""
    distinct, which = np.unique(places * (1, 1, 100), axis=0, return_inverse=True)
    near = KDTree(distinct).query(points * (1, 1, 100), np.arange(min(6, len(distinct))) + 1)[1]
    mean: Floats = (np.bincount(which, errors) / np.bincount(which))[near].mean(axis=1)
    return mean
