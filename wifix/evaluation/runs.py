"""The two ways to measure: on a separate recording, or by cross-validating a survey."""

from collections.abc import Callable, Mapping, Sequence

import msgspec
import numpy as np

from wifix.evaluation.result import Evaluation, Result
from wifix.locator import Locator
from wifix_models.arrays import Bools
from wifix_models.metrics import coordinates
from wifix_models.model import Model
from wifix_models.survey import digests, holdout_groups
from wifix_scans.errors import WifixError
from wifix_scans.records import Position, Scan

Trainer = Callable[[Sequence[Scan]], Model]


def labelled(scans: Sequence[Scan]) -> Bools:
    has_place: Bools = ~np.isnan(coordinates(scans)[:, :2].sum(axis=1))
    if not has_place.any():
        raise WifixError("no scan has an x and y to compare with; `wifix survey` records labelled scans")
    return has_place


def on_recording(models: Mapping[str, Model], scans: Sequence[Scan], floor_height: float = 0) -> Evaluation:
    """Every scan is located, as it would be live; the labelled ones that no model has seen are scored."""
    scored, notes = labelled(scans), []
    if not scored.all():
        notes.append(f"Left out: {(~scored).sum()} scans with no x and y.")
    seen = scored & np.isin(digests(scans), np.concatenate([model.trained_on for model in models.values()]))
    if (seen == scored).all():
        notes.append(
            "Every test scan was trained on, so these are training errors, smaller than users will see. "
            "Test on another recording, or cross-validate: wifix evaluate SURVEY"
        )
    elif seen.any():
        notes.append(f"Left out: {seen.sum()} test scans that were trained on.")
        scored &= ~seen
    rows, results = np.flatnonzero(scored).tolist(), []
    for name, model in models.items():
        positions = _locate(model, scans)
        results.append(Result(name, [scans[i] for i in rows], [positions[i] for i in rows], floor_height))
    return Evaluation(f"Tested on {len(rows)} labelled scans.", results, int(seen.sum()), tuple(notes))


def cross_validate(
    trainers: Mapping[str, Trainer],
    scans: Sequence[Scan],
    folds: int = 5,
    seed: int = 0,
    floor_height: float = 0,
) -> Evaluation:
    """Each scan is placed by a model that saw nothing of its point or walk."""
    survey = [scans[i] for i in np.flatnonzero(labelled(scans)).tolist()]
    groups, group = np.unique(holdout_groups(survey), return_inverse=True)
    if len(groups) < 4:
        raise WifixError(f"cross-validation needs at least 4 points or walks; the survey has {len(groups)}")
    folds = min(folds, len(groups))
    fold = np.random.default_rng(seed).permutation(len(groups))[group] % folds
    results = []
    for name, train in trainers.items():
        found: dict[int, Position] = {}
        for number in range(folds):
            held = np.flatnonzero(fold == number).tolist()
            model = train([survey[i] for i in np.flatnonzero(fold != number)])
            found.update(zip(held, _locate(model, [survey[i] for i in held]), strict=True))
        results.append(Result(name, survey, [found[i] for i in range(len(survey))], floor_height))
    basis = f"Cross-validated on {len(survey)} scans in {folds} folds, holding out whole points or walks."
    unlabelled = len(scans) - len(survey)
    return Evaluation(
        basis, results, notes=(f"Left out: {unlabelled} scans with no x and y.",) if unlabelled else ()
    )


def _locate(model: Model, scans: Sequence[Scan]) -> list[Position]:
    return Locator(model).locate([msgspec.structs.replace(s, x=None, y=None, floor=None) for s in scans])
