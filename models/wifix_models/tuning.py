"""Fit the default locator, choosing its settings by cross-validation."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.spatial import KDTree

from wifix_models import embedding, radio_map, ranging, srkda_wknn, wknn
from wifix_models.arrays import Floats
from wifix_models.folds import Fold, Trials, errors
from wifix_models.ranging import Ranger
from wifix_models.settings import Settings
from wifix_models.srkda_wknn import Evidence, SrkdaWknn
from wifix_models.survey import Survey, reference_points
from wifix_models.windows import Windows

# Held-out points are no perfect stand-in for real use, so the first of each is kept unless clearly beaten.
SMOOTHINGS, NEIGHBOURS = (0.2, 0.03, 0.8), (64, 32, 128)
CLEARLY = 0.985
USUAL_WEIGHTS = np.array([3.5, 0.7, 0.5, 3.5, 1.5], np.float32)
PULL_BACK = 0.01  # on the logarithms of the weights
MEDIAN_ROUNDS = 3


class Parts(NamedTuple):
    points: Floats
    embeddings: list[embedding.Embedding]
    maps: list[radio_map.RadioMap]


def _fit_parts(
    survey: Survey, rangers: Sequence[Ranger | None], smoothings: Sequence[float], settings: Settings
) -> Parts:
    windows, (labels, points) = survey.windows, reference_points(survey.places)
    silence = silence_of(windows)
    spacing = np.median(KDTree(points * (1, 1, 1e3)).query(points * (1, 1, 1e3), 2)[0][:, 1])
    scale = float(np.clip(spacing / 3, 1, 30))  # in a sparse survey everything must reach further
    responses = embedding.responses_for(points, scale, settings.seed)
    return Parts(
        points,
        [embedding.fit(windows, labels, responses, silence, ranger, settings) for ranger in rangers],
        radio_map.fit(windows, labels, points, silence, scale, smoothings),
    )


def silence_of(windows: Windows) -> float:
    """The level just below the faintest that the survey heard, a few stray readings aside."""
    return float(np.quantile(windows.mean, 0.0005)) - 1


def fit(
    survey: Survey, folds: Sequence[Fold], ap_places: Floats, settings: Settings, advance: Callable[[], None]
) -> tuple[SrkdaWknn, Trials, Settings]:
    """The locator, how it did on held-out scans, and the settings with all that was chosen."""
    rangers: dict[str, Ranger | None] = {}
    for name in [settings.ranging] if settings.ranging else ["off", "lssvm"]:
        metres = ranging.true_distances(survey.windows, survey.places, ap_places)
        features, seed = settings.ranging_features, settings.seed
        rangers[name] = None if name == "off" else ranging.fit(name, survey.windows, metres, features, seed)
    smoothings = [settings.smoothing] if settings.smoothing else SMOOTHINGS
    ks = [min(settings.k, len(survey.places))] if settings.k else NEIGHBOURS

    # Each setting is tried with the others at their first values.
    usual = next(iter(rangers)), smoothings[0], ks[0]
    variants = [
        [(*usual[:i], value, *usual[i + 1 :]) for value in values]
        for i, values in enumerate((rangers, smoothings, ks))
    ]
    found, points = defaultdict(list), []
    for fold in folds:
        parts = _fit_parts(fold.rest, list(rangers.values()), smoothings, settings)
        distances = {
            name: e.distances(fold.windows) for name, e in zip(rangers, parts.embeddings, strict=True)
        }
        maps = dict(zip(smoothings, parts.maps, strict=True))
        for variant in {variant for options in variants for variant in options}:
            nearby = srkda_wknn.shortlist(distances[variant[0]], variant[2])
            evidence = srkda_wknn.examine(nearby, maps[variant[1]], fold.windows)
            found[variant].append(evidence._replace(index=evidence.index + sum(map(len, points))))
        points.append(parts.points)
        advance()

    places, truth = np.concatenate(points), np.concatenate([fold.places for fold in folds])
    joined = {variant: _join(evidence) for variant, evidence in found.items()}

    def weights_for(variant) -> Floats:
        given = settings.weights
        return np.array(given, np.float32) if given else _best_weights(joined[variant], places, truth)

    def trial(variant, weights) -> tuple[wknn.Fixes, wknn.Neighbours]:
        neighbours = joined[variant].weigh(weights)
        return wknn.fix(places, neighbours, MEDIAN_ROUNDS), neighbours

    weights = weights_for(usual)

    def best(options):
        scores = [errors(trial(variant, weights)[0], truth).mean() for variant in options]
        scores[0] *= CLEARLY
        return options[int(np.argmin(scores))]

    winners = [best(options) for options in variants]
    name, smoothing, k = (winner[i] for i, winner in enumerate(winners))
    weights = weights_for(winners[1])
    fixes, neighbours = trial(winners[1], weights)
    parts = _fit_parts(survey, [rangers[name]], [smoothing], settings)
    locator = SrkdaWknn(parts.points, parts.embeddings[0], parts.maps[0], k, weights)
    chosen = {"ranging": name, "smoothing": smoothing, "k": k, "weights": tuple(weights.tolist())}
    return locator, Trials(fixes, neighbours.misfits), msgspec.structs.replace(settings, **chosen)


def _join(folds: list[Evidence]) -> Evidence:
    k = min(fold.index.shape[1] for fold in folds)
    parts = [(fold.index[:, :k], fold.terms[..., :k], fold.edge[:, :k], fold.likeness) for fold in folds]
    index, terms, edge, likeness = zip(*parts, strict=True)
    return Evidence(
        np.concatenate(index), np.concatenate(terms, 1), np.concatenate(edge), np.concatenate(likeness)
    )


def _best_weights(evidence: Evidence, places: Floats, truth: Floats) -> Floats:
    """Descend on the log of the mean error, by the signs of its slopes (Rprop), held near the usual weights."""
    x, y = ((places[evidence.index, i] - truth[:, i, None]).astype(np.float32) for i in (0, 1))
    # One knob for each weight, and one for all, which is freer: it sets how sharp the answer is.
    knobs = np.vstack([np.eye(len(USUAL_WEIGHTS)), np.full(len(USUAL_WEIGHTS), 2)])
    turned, step, before = np.zeros(len(knobs)), np.full(len(knobs), 0.3), np.zeros(len(knobs))
    for _ in range(14):
        weights = (USUAL_WEIGHTS * np.exp(turned @ knobs)).astype(np.float32)
        at_x, at_y, pull = wknn.centre(x, y, evidence.weigh(weights).weight, 2)
        error = np.sqrt(at_x**2 + at_y**2 + 0.1)
        worsens = pull * (
            (x - at_x[:, None]) * (at_x / error)[:, None] + (y - at_y[:, None]) * (at_y / error)[:, None]
        )
        slope = (
            knobs @ (np.tensordot(evidence.terms, worsens) * weights / error.sum()) + 2 * PULL_BACK * turned
        )
        step *= np.where(slope * before < 0, 0.5, 1.1)
        turned, before = turned - step * np.sign(slope), slope
    best: Floats = (USUAL_WEIGHTS * np.exp(turned @ knobs)).round(2).astype(np.float32)
    return best
