"""Windows, against plain Python over the same scans."""

from statistics import fmean, pstdev

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wifix_models.readings import pack
from wifix_models.windows import FAINT, Sliding
from wifix_scans.records import Scan

RADIOS = {name: number for number, name in enumerate("abcdef")}
heard = st.dictionaries(st.sampled_from("abcdefXY"), st.integers(-110, -20))
streams = st.lists(st.tuples(st.floats(0.5, 20), heard), min_size=1, max_size=12)


def scan(t, levels, age=None):
    return Scan(t=t, bssid=list(levels), rssi=list(levels.values()), age=age)


def slid(sliding, scans, radios=RADIOS):
    """The window after each scan."""
    packed, windows = pack(scans, radios, sliding.readings), [[]]
    for each, readings, ages in zip(scans, packed.readings, packed.ages, strict=True):
        windows.append(sliding.slide(windows[-1], (each.t, readings, ages))[0])
    return windows[1:]


def last(sliding, scans, radios=RADIOS):
    """The mean, deviation and weight of each radio in the last window."""
    summary, _ = sliding.summarise(slid(sliding, scans, radios)[-1:], len(radios))
    return dict(zip(summary.ap.tolist(), np.c_[summary.mean, summary.std, summary.weight], strict=True))


def timed(stream):
    times = np.cumsum([pause for pause, _ in stream]).tolist()
    return [scan(t, levels) for t, (_, levels) in zip(times, stream, strict=True)]


@settings(max_examples=150)
@given(streams, st.integers(1, 6), st.floats(1, 40))
def test_mean_and_deviation_are_those_of_the_recent_distinct_scans(stream, count, seconds):
    scans, window = timed(stream), []
    for each in scans:
        levels = {RADIOS[ap]: level for ap, level in zip(each.bssid, each.rssi, strict=True) if ap in RADIOS}
        if window and window[-1][1] == levels:
            window.pop()
        window = [member for member in [*window, (each.t, levels)][-count:] if member[0] >= each.t - seconds]
    found = last(Sliding(count, seconds), scans)
    assert found.keys() == {radio for _, levels in window for radio in levels}
    for radio, figures in found.items():
        values = [levels[radio] for _, levels in window if radio in levels]
        assert figures == pytest.approx([fmean(values), pstdev(values), len(values) / len(window)], abs=1e-2)


@settings(max_examples=60)
@given(streams)
def test_a_window_is_the_same_alone_as_in_a_batch(stream):
    sliding = Sliding(4, 30, fade=0.7, noise=20, readings=3)
    windows = slid(sliding, timed(stream))
    together, _ = sliding.summarise(windows, len(RADIOS))
    assert np.all((together.weight > FAINT) & (together.weight < 1.001))
    for row, window in enumerate(windows):
        alone, _ = sliding.summarise([window], len(RADIOS))
        for field in ("ap", "mean", "std", "weight"):
            assert getattr(together.take(np.array([row])), field) == pytest.approx(getattr(alone, field))


def test_a_reading_from_the_phones_cache_counts_once():
    scans = [
        scan(0, {"a": -40, "b": -70}, age=[0.1, 0.1]),
        scan(2, {"a": -40, "b": -71}, age=[2.1, 0.1]),
        scan(4, {"a": -60, "b": -72}, age=[0.1, 0.1]),
    ]
    assert last(Sliding(5), scans)[RADIOS["a"]][0] < -50  # counted twice, it would be above that


def test_old_readings_count_less_and_then_not_at_all():
    found = last(Sliding(), [scan(0, {"a": -50, "b": -50, "c": -50}, age=[1, 7, 60])])
    assert [round(float(weight), 2) for *_, weight in found.values()] == [1, 0.37]


def test_a_large_change_shortens_the_window():
    def mean_after(level):
        return last(Sliding(4, noise=3), [scan(0, {"a": -60}), scan(2, {"a": level})])[0][0]

    assert mean_after(-62) == pytest.approx(-61)
    assert mean_after(-75) == pytest.approx(-75)


def test_the_networks_of_one_radio_are_averaged():
    assert last(Sliding(), [scan(0, {"a": -50, "b": -54})], {"a": 0, "b": 0})[0][0] == -52


def test_a_crowded_scan_keeps_its_loudest_and_freshest_readings():
    crowded = scan(0, {"a": -80, "b": -50, "c": -60, "d": -58}, age=[0, 0, 0, 10])
    assert last(Sliding(readings=2), [crowded]).keys() == {RADIOS["b"], RADIOS["c"]}
