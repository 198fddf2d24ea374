"""One worker, real servers: what comes out for what goes in."""

import itertools
import json
import time

import msgspec
import pytest
from msgspec.structs import replace

from support.stream import changed, counted, heard, identities, send, send_raw, stored
from support.waiting import wait_for
from wifix_broker_worker.probe import probe
from wifix_broker_worker.store import Store
from wifix_models.engine import Engine
from wifix_scans.records import Scan
from wifix_scans.wire import Topics


def test_every_output_has_what_locate_gives(start_worker, broker, store, listen, model, walk):
    start_worker()
    on_mqtt = listen(broker.url, "wifix/default/positions/+")
    with store.subscribe() as feed:
        send(broker.url, walk)
        live = sorted(heard(feed, len(walk)), key=lambda p: p.device)
    expected = sorted((p for batch in Engine(model).locate(walk) for p in batch), key=lambda p: p.device)

    assert identities(live) == identities(walk)
    for got, wanted in zip(live, expected, strict=True):
        assert (got.t, got.status, got.floor) == (wanted.t, wanted.status, wanted.floor)
        assert (got.x, got.y) == pytest.approx((wanted.x, wanted.y), abs=0.05)
    assert stored(store) == live
    assert store.latest() == list({p.device: p for p in live}.values())
    assert sorted(on_mqtt.wait(len(walk)).json, key=lambda p: p["device"]) == msgspec.to_builtins(live)


def test_each_run_is_live_and_a_repeat_changes_nothing(start_worker, broker, store, phone):
    worker = start_worker()
    first, second = changed(phone, run="first"), changed(phone, run="second")
    with store.subscribe() as feed:
        send(broker.url, first + first[5:] + second)
        stored(store, 2 * len(phone))
        send(broker.url, first + second)
        wait_for(lambda: counted(worker, "repeated") == 3 * len(phone) - 5)
        live = heard(feed, 2 * len(phone))
    assert [(p.run, p.t) for p in live] == [(scan.run, scan.t) for scan in first + second]
    assert identities(stored(store)) == identities(first + second)


def test_a_repeat_is_known_after_the_device_has_expired(start_worker, broker, store, phone):
    worker = start_worker(silence=0.1, expiry=0.1)
    send(broker.url, phone)
    stored(store, len(phone))
    wait_for(lambda: not store.latest())
    send(broker.url, phone)
    wait_for(lambda: counted(worker, "repeated") == len(phone))
    assert len(stored(store)) == len(phone)


def test_a_late_scan_reaches_only_the_history(start_worker, broker, store, phone):
    start_worker()
    with store.subscribe() as feed:
        send(broker.url, [phone[0], phone[2], phone[1], phone[1], phone[3]])
        assert [p.t for p in heard(feed, 3)] == [phone[i].t for i in (0, 2, 3)]
    assert [p.t for p in stored(store)] == [scan.t for scan in phone[:4]]


def test_a_wrong_clock_freezes_nobody(start_worker, broker, store, phone):
    start_worker()
    stream = [*phone[:3], *changed(phone[3:4], t=phone[3].t + 3e8), *changed(phone[4:5], t=5.0), *phone[5:]]
    with store.subscribe() as feed:
        send(broker.url, stream)
        assert [p.t for p in heard(feed, len(stream))] == [scan.t for scan in stream]


def test_a_clock_set_back_into_a_long_stream_is_followed_after_the_silence(
    start_worker, broker, store, phone
):
    start_worker(silence=0.3)
    send(broker.url, [replace(phone[0], t=1e9 + t, run="r") for t in range(0, 7201, 200)])
    stored(store, 37)
    times = itertools.count(1e9 + 3600.5, 0.01)

    def followed():
        send(broker.url, changed(phone[:1], t=next(times), run="r"))
        return store.latest()[0].t < 1e9 + 7200

    wait_for(followed)


def test_history_bounds_are_inclusive_and_runs_may_share_a_time(start_worker, broker, store, phone):
    start_worker()
    runs = [None, "a", "ab", "ÿ"]
    send(broker.url, 2 * [replace(phone[0], t=t, run=run) for t in (-0.0, 2.5, 1e9) for run in runs])
    send(broker.url, changed(phone[:1], t=1e10))
    assert len(stored(store, 13)) == 13

    def times(since, until):
        return [p.t for one in store.history(None, since, until) for p in one]

    assert times(2.5, 2.5) == [2.5] * 4
    assert times(-5, 0) == [0] * 4
    assert times(2.6, None) == [1e9] * 4 + [1e10]
    assert times(None, -1) == times(3, 2) == []


def test_json_with_no_time_from_the_device_that_the_topic_names(start_worker, broker, store, phone):
    start_worker()
    payload = json.dumps({"device": "someone-else", "bssid": phone[0].bssid, "rssi": phone[0].rssi})
    send_raw(broker.url, [("honest", payload)] * 500)
    for position in stored(store, 500):
        assert (position.device, position.status) == ("honest", "ok")
        assert position.t == pytest.approx(time.time(), abs=600)


def test_no_known_access_point_gives_unknown(start_worker, broker, store):
    start_worker()
    send(broker.url, [Scan(device="lost", t=1.0, bssid=["02:00:00:00:00:01"], rssi=[-50])])
    [position] = stored(store, 1)
    assert (position.status, position.x) == ("unknown", None)
    assert position.reason
    assert store.latest("lost") == [position]


def test_names_stay_text_and_sites_stay_apart(start_worker, broker, redis_server, store, phone):
    names = ["a/b", "+", "#", "*", "{1}", "a:b c", "%41", "A", "Zoë 📱"]
    start_worker(site="Terminal {2}/*", prefix="venue/wifi")
    with Store(redis_server.url, "Terminal {2}/*", "venue/wifi") as ours, ours.subscribe("*") as feed:
        scans = [scan for name in names for scan in changed(phone[:1], device=name)]
        send(broker.url, scans, Topics("Terminal {2}/*", "venue/wifi"))
        assert [p.device for p in stored(ours, len(names))] == sorted(names)
        assert [p.device for p in heard(feed, 1)] == ["*"]
        assert ours.forget("*")
        assert [p.device for p in ours.latest()] == sorted(set(names) - {"*"})
    assert store.latest() == stored(store) == []


def test_a_probe_finds_the_worker_and_leaves_nothing(start_worker, broker, store, model, phone):
    assert probe(broker.url, store, timeout=0.1) is None
    assert store.workers() == []
    start_worker()
    assert probe(broker.url, store, phone[0].bssid, phone[0].rssi, timeout=60).status == "ok"
    assert [lease.model for lease in store.workers()] == [model.id]
    assert store.latest() == store.devices() == []
