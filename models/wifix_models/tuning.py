"""Fit the default locator, choosing its settings by cross-validation."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from wifix_models import embedding, radio_map, ranging, wknn
from wifix_models.arrays import Floats
from wifix_models.folds import Fold, Trials, errors
from wifix_models.ranging import Ranger
from wifix_models.settings import Settings
from wifix_models.srkda_wknn import USUAL_WEIGHTS, Evidence, SrkdaWknn, examine
from wifix_models.survey import DENSE_POINTS, Survey, nearest_places, reference_points

# Held-out points are no perfect stand-in for real use, so the first of each is kept unless clearly beaten.
RANGINGS, SMOOTHINGS, NEIGHBOURS = ("off", "lssvm"), (0.2, 0.01, 0.8), (64, 32, 128)
SHARP, SHARP_POINTS = 0.05, 8000  # a site that bears so sharp a map has detail that merging points would lose
CLEARLY, VERY_CLEARLY = 0.985, 0.95  # the second for the map: a wrong sharpness costs much
SHARPER = 1.3  # real scans lie nearer to surveyed points than held-out ones, so they bear sharper weights
PULL_BACK = 0.01  # on the logarithms of the weights; more in a survey of few points


class Choice(NamedTuple):
    ranging: str
    smoothing: float
    k: int


class Parts(NamedTuple):
    points: Floats
    embeddings: dict[str, embedding.Embedding]  # by ranging
    maps: dict[float, radio_map.RadioMap]  # by smoothing


def fit(
    survey: Survey, folds: Sequence[Fold], ap_places: Floats, settings: Settings, advance: Callable[[], None]
) -> tuple[SrkdaWknn, Trials, Settings]:
    """The locator, how it did on held-out scans, and the settings with all that was chosen."""
    metres = ranging.true_distances(survey.windows, survey.places, ap_places)
    rangers = {
        name: None
        if name == "off"
        else ranging.fit(name, survey.windows, metres, settings.ranging_features, settings.seed)
        for name in ([settings.ranging] if settings.ranging else RANGINGS)
    }
    smoothings = [settings.smoothing] if settings.smoothing else SMOOTHINGS
    ks = [settings.k] if settings.k else NEIGHBOURS

    # Each setting is tried with the others at their first values.
    usual = Choice(next(iter(rangers)), smoothings[0], ks[0])
    by_ranging = [usual._replace(ranging=name) for name in rangers]
    by_smoothing = [usual._replace(smoothing=smoothing) for smoothing in smoothings]
    by_k = [usual._replace(k=k) for k in ks]
    found, traits, points = defaultdict(list), [], list[Floats]()
    for fold in folds:
        parts = _fit_parts(fold.rest, rangers, smoothings, settings)
        for choice in {*by_ranging, *by_smoothing, *by_k}:
            evidence = examine(
                parts.embeddings[choice.ranging], parts.maps[choice.smoothing], choice.k, fold.windows
            )
            found[choice].append(evidence._replace(points=evidence.points + sum(map(len, points))))
        traits.append(parts.maps[usual.smoothing].traits(fold.windows))
        points.append(parts.points)
        advance()

    places, truth = np.concatenate(points), np.concatenate([fold.held.places for fold in folds])
    all_traits = np.concatenate(traits)
    joined = {choice: _join(evidence) for choice, evidence in found.items()}

    def weights_for(choice: Choice) -> Floats:
        given, pull_back = settings.weights, max(PULL_BACK, 0.4 / len(points[0]))
        return (
            np.array(given, np.float32) if given else _best_weights(joined[choice], places, truth, pull_back)
        )

    def trial(choice: Choice, weights: Floats) -> Trials:
        neighbours = joined[choice].neighbours(weights, all_traits)
        return Trials(wknn.fix(places, neighbours, wknn.MEDIAN_ROUNDS), neighbours.cues)

    def best(choices: list[Choice], margin: float = CLEARLY) -> Choice:
        scores = [errors(trial(choice, weights).fixes, truth).mean() for choice in choices]
        scores[0] *= margin
        return choices[int(np.argmin(scores))]

    weights = weights_for(usual)
    name, mapped, k = best(by_ranging).ranging, best(by_smoothing, VERY_CLEARLY), best(by_k).k
    weights, smoothing = weights_for(mapped), mapped.smoothing
    parts = _fit_parts(survey, {name: rangers[name]}, [smoothing], settings)
    return (
        SrkdaWknn(parts.points, parts.embeddings[name], parts.maps[smoothing], k, weights),
        trial(mapped, weights),
        msgspec.structs.replace(
            settings,
            ranging=name,
            smoothing=smoothing,
            k=k,
            weights=tuple(weights.astype(float).round(4).tolist()),
        ),
    )


def _fit_parts(
    survey: Survey, rangers: dict[str, Ranger | None], smoothings: Sequence[float], settings: Settings
) -> Parts:
    windows, (labels, points) = survey.windows, reference_points(survey.places)
    growth = max(1, len(points) / DENSE_POINTS)  # a larger site needs a larger embedding
    if max(smoothings) <= SHARP:
        labels, points = reference_points(survey.places, dense=SHARP_POINTS)
    spacing = np.median(nearest_places(points, points, 2)[0][:, -1])
    scale = float(np.clip(spacing / 3, 1, 30))  # in a sparse survey everything must reach further
    responses = embedding.responses_for(points, scale, growth, settings.seed)
    maps = radio_map.fit(windows, labels, points, scale, smoothings)
    return Parts(
        points,
        {
            name: embedding.fit(windows, labels, points, responses, growth, ranger, settings)
            for name, ranger in rangers.items()
        },
        dict(zip(smoothings, maps, strict=True)),
    )


def _join(folds: list[Evidence]) -> Evidence:
    k = min(fold.points.shape[1] for fold in folds)
    parts = [(fold.points[:, :k], fold.terms[..., :k], fold.edge[:, :k], fold.likeness) for fold in folds]
    index, terms, edge, likeness = zip(*parts, strict=True)
    return Evidence(
        np.concatenate(index), np.concatenate(terms, 1), np.concatenate(edge), np.concatenate(likeness)
    )


def _best_weights(evidence: Evidence, places: Floats, truth: Floats, pull_back: float) -> Floats:
    """Descend on the log of the mean error by the signs of its slopes (Rprop), near the usual weights."""
    x, y = ((places[evidence.points, i] - truth[:, i, None]).astype(np.float32) for i in (0, 1))
    # One knob for each weight, and one for all, which is freer: it sets how sharp the answer is.
    knobs = np.vstack([np.eye(len(USUAL_WEIGHTS)), np.full(len(USUAL_WEIGHTS), 2)])
    turned, step, before = np.zeros(len(knobs)), np.full(len(knobs), 0.3), np.zeros(len(knobs))
    for _ in range(14):
        weights = (USUAL_WEIGHTS * np.exp(turned @ knobs)).astype(np.float32)
        at_x, at_y, pull = wknn.centre(x, y, evidence.weigh(weights), 2)
        error = np.sqrt(at_x**2 + at_y**2 + 0.1)
        worsens = pull * (
            (x - at_x[:, None]) * (at_x / error)[:, None] + (y - at_y[:, None]) * (at_y / error)[:, None]
        )
        slope = (
            knobs @ (np.tensordot(evidence.terms, worsens) * weights / error.sum()) + 2 * pull_back * turned
        )
        step *= np.where(slope * before < 0, 0.5, 1.1)
        turned, before = turned - step * np.sign(slope), slope
    best: Floats = (SHARPER * USUAL_WEIGHTS * np.exp(turned @ knobs)).round(2).astype(np.float32)
    return best
