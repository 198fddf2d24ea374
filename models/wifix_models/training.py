"""Survey to model."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from itertools import count

import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from wifix_models import confidence, folds, model_file, papers, selection, tuning, wknn
from wifix_models.arrays import Floats
from wifix_models.folds import Fold, Held, Trials
from wifix_models.model import Model
from wifix_models.settings import METHODS, Settings, need
from wifix_models.srkda_wknn import SrkdaWknn
from wifix_models.survey import Survey, digests, nearest_places, reference_points, windows_of
from wifix_models.windows import Sliding
from wifix_scans.records import Scan

WINDOW, FADE, READINGS = 4, 0.7, 64
PAPERS_WINDOW = 10
USUAL_NOISE_DB = 3.0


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
    scans = selection.labelled(scans)
    used = selection.select(scans, settings, ap_places or {})
    radio_of = dict(zip(used.aps, used.radios.tolist(), strict=True))

    sliding = Sliding(settings.window or PAPERS_WINDOW, settings.window_seconds)
    if default:
        sliding = Sliding(
            settings.window or WINDOW, settings.window_seconds, FADE, _noise(used.scans, radio_of), READINGS
        )
    windows = windows_of(used.scans, radio_of, Sliding(readings=READINGS) if default else sliding)[0]
    survey = used.survey._replace(windows=windows).take(np.flatnonzero(np.diff(windows.indptr)))
    points = reference_points(survey.places)[1]
    need(len(points) >= 3, f"the survey has usable scans from {len(points)} of the 3 or more places needed")

    held = folds.split(survey, settings.seed)
    done = count(1)

    def advance() -> None:
        fold = next(done)
        progress("Cross-validating" if fold < len(held) else "Fitting", 0.15 + 0.7 * fold / len(held))

    progress("Cross-validating", 0.15)
    locator: SrkdaWknn | papers.Locator
    fit = tuning.fit if default else _fit_paper
    radio_places = used.ap_places[np.unique(used.radios, return_index=True)[1]]
    locator, trials, settings = fit(survey, held, radio_places, settings, advance)
    truth = Held(*map(np.concatenate, zip(*(fold.held for fold in held), strict=True)))
    errors = folds.errors(trials.fixes, truth.places)[truth.clean]
    track = default if settings.track is None else settings.track
    model = Model(
        id="",
        settings=msgspec.structs.replace(settings, window=sliding.scans, track=track),
        aps=used.aps,
        radios=used.radios,
        origin=(float(used.origin[0]), float(used.origin[1])),
        sliding=sliding,
        locator=locator,
        confidence=confidence.fit(trials, truth, survey, points),
        points=points + used.origin,
        expected_error=_around(points, truth.places[truth.clean], errors),
        error=float(errors.mean()),
        ap_places=used.ap_places + used.origin,
        ap_share=used.ap_share,
        left_out=used.left_out,
        mislabelled=used.mislabelled,
        trained_on=np.sort(digests(scans)),
    )
    model.id = hashlib.sha256(model_file.encode(model)).hexdigest()[:12]
    progress("Done", 1)
    return model


def _noise(scans: Sequence[Scan], radio_of: Mapping[str, int]) -> float:
    """How much the levels change from scan to scan where the surveyor stood still."""
    some = [scan for scan in scans[:5000] if scan.bssid]
    change = windows_of(some, radio_of, Sliding(2))[1] if some else np.empty(0)
    change = change[np.isfinite(change)]
    return float(np.clip(np.quantile(change, 0.6), 2, 8)) if len(change) > 30 else USUAL_NOISE_DB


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
    distinct, which = np.unique(places, axis=0, return_inverse=True)
    near = nearest_places(distinct, points, 6)[1]
    mean: Floats = (np.bincount(which, errors) / np.bincount(which))[near].mean(axis=1)
    return mean
