import numpy as np

from wifix_models.tracking import Track

RADIUS = 4.0


def follow(truth, stir, seed=0):
    """Noisy fixes 2 s apart, and the track's places."""
    fixes = truth + np.random.default_rng(seed).normal(0, 1.5, truth.shape)
    track, places = Track.start(0, *fixes[0], RADIUS, 0, 1), [fixes[0]]
    for step, (x, y) in enumerate(fixes[1:], 1):
        track.follow(2 * step, x, y, RADIUS, 0, 1, stir[step])
        places.append((track.x, track.y))
    return fixes, np.array(places)


def path(places):
    return np.linalg.norm(np.diff(places, axis=0), axis=1).sum()


def test_a_standing_phone_settles():
    fixes, places = follow(np.zeros((60, 2)), [0.5] * 60)
    assert path(places[20:]) < path(fixes[20:]) / 5
    assert np.linalg.norm(places[20:], axis=1).mean() < 0.7


def test_a_walker_does_not_lag():
    truth = np.outer(np.arange(100), (2.6, 0))
    fixes, places = follow(truth, [2] * 100)
    assert abs((places - truth)[10:, 0].mean()) < 0.6
    assert np.linalg.norm(places - truth, axis=1).mean() < np.linalg.norm(fixes - truth, axis=1).mean()


def test_a_phone_that_stood_for_long_is_followed_when_it_sets_off():
    truth = np.outer(np.maximum(np.arange(110) - 100, 0), (2.6, 0))
    _, places = follow(truth, [0.5] * 101 + [2] * 9)
    assert np.linalg.norm(places - truth, axis=1)[104:].max() < RADIUS


def test_one_odd_floor_is_ignored_and_a_real_change_is_followed():
    track, shown = Track.start(0, 0, 0, RADIUS, 1, 1), []
    for step, floor in enumerate([1, 1, 2, 1, 0, 1, 1, 2, 2, 2], 1):
        track.follow(2 * step, 0, 0, RADIUS, floor, 0.9, 1)
        shown.append(track.floor)
    assert shown == [1] * 8 + [2] * 2
