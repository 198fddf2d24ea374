import signal
import time
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.waiting import wait_for
from wifix_collector import pacing, replay
from wifix_collector.replay import SHORT_PAUSE_S, schedule, with_new_runs
from wifix_scans.errors import WifixError
from wifix_scans.records import Scan
from wifix_scans.wire import Topics

TOPICS = Topics()


def scans(*rows):
    return [Scan(device=device, t=t, bssid=[], rssi=[]) for device, t in rows]


recordings = st.lists(st.tuples(st.sampled_from("abc"), st.none() | st.floats(0, 200) | st.just(5.0)))


@given(recordings)
def test_time_advances_within_every_run_and_no_run_is_used_twice(rows):
    sent = with_new_runs(scans(*rows))
    assert [(scan.device, scan.t) for scan in sent] == rows
    for key in {(scan.device, scan.run) for scan in sent}:
        assert all(a < b for a, b in pairwise(scan.t for scan in sent if (scan.device, scan.run) == key))
    assert not {scan.run for scan in sent} & {scan.run for scan in with_new_runs(scans(*rows))}


@given(recordings)
def test_a_schedule_keeps_every_scan_and_each_devices_order(rows):
    plan = schedule(scans(*rows))
    assert [at for at, _ in plan] == sorted(at for at, _ in plan)
    for device in "abc":
        assert [scan.t for _, scan in plan if scan.device == device] == [t for d, t in rows if d == device]


def test_devices_play_side_by_side_and_long_pauses_are_cut():
    plan = schedule(scans(("a", 1e9), ("a", 1e9 + 30), ("a", 1.5e9), ("b", 1e9 + 1), ("b", 1.5e9 + 2)))
    expected = [(0, "a"), (1, "b"), (30, "a"), (30 + SHORT_PAUSE_S, "a"), (32 + SHORT_PAUSE_S, "b")]
    assert [(at, scan.device) for at, scan in plan] == expected


def test_scans_are_not_sent_early_and_carry_no_labels_or_ssids(wifix, broker, listen, walk, write_recording):
    heard = listen(broker.url, TOPICS.of("scans"))
    wifix("replay", write_recording(walk), "--speed", 40)
    sent = heard.wait(len(walk)).scans
    assert [(s.device, s.t, s.bssid) for s in sent] == [(s.device, s.t, s.bssid) for s in walk]
    assert {(s.x, s.y, s.floor, s.ssid) for s in sent} == {(None, None, None, None)}
    assert heard.messages[-1].timestamp - heard.messages[0].timestamp > (walk[-1].t - walk[0].t) / 40 / 4


def test_every_scan_gives_one_position_each_time(
    wifix, broker, redis_server, listen, model_path, walk, write_recording
):
    times = [1.4e9, 1.4e9 + 1, 1.4e9 + 1, 1.4e9 + 1, None, None, 1.4e9 - 5, 1.4e9 + 2, 1.5e9, 1.4e9]
    recording = write_recording(
        [Scan(device="a", t=t, bssid=walk[0].bssid, rssi=walk[0].rssi) for t in times]
    )
    heard = listen(broker.url, TOPICS.of("positions"))
    wifix.start("worker", model_path).says("ready")
    for speed in (0, 100):
        wifix("replay", recording, "--speed", speed)
    placed = [position["t"] for position in heard.wait(2 * len(times)).json]
    assert [t and got for t, got in zip(2 * times, placed, strict=True)] == 2 * times
    assert len(wifix("history").lines) == 2 * len(times)


def test_flat_out_a_default_mosquitto_drops_nothing_though_the_worker_stalls(
    wifix, make_broker, redis_server, listen, model_path, write_recording, monkeypatch
):
    broker = make_broker(settings="")
    monkeypatch.setenv("WIFIX_MQTT", broker.url)
    rows = [(f"phone-{n % 50}", 1.4e9 + n) for n in range(4000)]
    heard = listen(broker.url, TOPICS.of("positions"))
    worker = wifix.start("worker", model_path, "--no-share").says("ready")
    replaying = wifix.start("replay", write_recording(scans(*rows)), "--speed", 0)
    heard.wait(1)
    worker.send_signal(signal.SIGSTOP)
    time.sleep(1.5)  # the stall itself: ample for an unpaced replay to overflow the queue
    worker.send_signal(signal.SIGCONT)
    replaying.finish()
    assert sorted((p["device"], p["t"]) for p in heard.wait(len(rows)).json) == sorted(rows)


def test_with_no_positions_coming_back_it_says_so_and_sends_all(broker, listen, monkeypatch, caplog):
    monkeypatch.setattr(pacing, "SILENCE_S", 0.1)
    heard = listen(broker.url, TOPICS.of("scans"))
    replay.replay(scans(*[("a", t) for t in range(pacing.AHEAD + 50)]), broker.url, TOPICS, speed=0)
    assert "No positions come back" in caplog.text
    wait_for(lambda: len(heard.messages) == pacing.AHEAD + 50)


def test_scans_are_not_thrown_at_a_broker_where_nothing_listens(broker, monkeypatch):
    monkeypatch.setattr(replay, "WORKER_START_S", 0.2)
    with pytest.raises(WifixError, match="nothing listens to wifix/default/scans"):
        replay.replay(scans(("a", 1)), broker.url, TOPICS)


def test_an_absent_broker_is_named_without_its_password(wifix, walk_path, dead_port):
    failed = wifix("replay", walk_path, "--mqtt", f"mqtt://ann:secret@127.0.0.1:{dead_port}", status=1)
    assert f"cannot reach the MQTT broker at mqtt://127.0.0.1:{dead_port}" in failed.err
    assert "secret" not in failed.err
