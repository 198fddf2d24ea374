import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wifix_models.order import Order, Turn
from wifix_scans.records import Scan

HOURS = [("a", float(t)) for t in range(0, 7201, 100)]


def turns(stream):
    order, letters = Order(), ""
    for run, t in stream:
        letters += order.admit(Scan(run=run, t=t, bssid=[], rssi=[])).name[0]
        order = msgspec.msgpack.decode(msgspec.msgpack.encode(order), type=Order)
    return letters


@pytest.mark.parametrize(
    ("stream", "ending"),
    [
        pytest.param([("a", 1), ("a", 3), ("a", 2), ("a", 3), ("a", 4)], "FNLLN", id="late and repeated"),
        pytest.param(
            [("a", 5), ("b", 1), ("a", 5), ("a", 7), ("b", 2)], "FFLLN", id="an earlier run's stragglers"
        ),
        pytest.param([("a", 5), ("b", 1), ("a", 70), ("a", 72)], "FFFN", id="an earlier run that goes on"),
        pytest.param([(None, 9e8), (None, 9e9), (None, 9e8 + 2)], "FFF", id="one wrong time"),
        pytest.param(
            [("a", 9e8), ("a", 9e9), ("a", 9e8), ("a", 9e9 + 2)], "FFLN", id="a repeat across a jump"
        ),
        pytest.param([("a", 9e8), ("a", 9e8 - 3600), ("a", 9e8 - 3598)], "FFN", id="a clock set back"),
        pytest.param([*HOURS, ("a", 50)], "NL", id="held up for hours within a run"),
        pytest.param([*((None, t) for _, t in HOURS), (None, 3602)], "NF", id="set back with no run"),
        pytest.param([("a", None), ("a", 1)], "LF", id="no time"),
    ],
)
def test_turns(stream, ending):
    assert turns(stream).endswith(ending)


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 50)), max_size=30))
def test_within_a_run_live_scans_only_go_forward(stream):
    live = [scan for scan, turn in zip(stream, turns(stream), strict=True) if turn != Turn.LATE.name[0]]
    for run in "abc":
        times = [t for name, t in live if name == run]
        assert times == sorted(set(times))
