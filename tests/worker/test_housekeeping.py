"""Zones, silence, expiry, retention, and files that change under a running worker."""

import shutil

import pytest
import redis
from msgspec.structs import replace

from support.stream import changed, heard, send, stored
from support.waiting import PATIENCE_S, wait_for
from wifix_models import layout, model_file
from wifix_models.training import train


def save_hall(path, name="Hall"):
    everywhere = layout.zone(name, 0, [(-999, -999), (999, -999), (999, 999), (-999, 999)])
    layout.save(layout.Layout(zones=layout.FeatureCollection([everywhere])), path)
    return path


def reloads(worker, outcome):
    return worker.metrics.registry.get_sample_value("wifix_reloads_total", {"outcome": outcome})


def test_several_workers_send_each_event_once(start_worker, broker, store, listen, tmp_path, phone):
    for _ in range(2):
        start_worker(layout=save_hall(tmp_path / "site.json"), silence=1.5)
    on_mqtt = listen(broker.url, "wifix/default/events/+")
    names = [f"d{number:02}" for number in range(21)]
    with store.subscribe(positions=False, events=True) as feed:
        send(broker.url, [replace(scan, device=name) for scan in phone[:2] for name in names])
        stored(store, 2 * len(names))
        wait_for(lambda: not store.occupancy())
        send(broker.url, changed(phone[:1], device="last"))  # its events come after all the others
        events = []
        wait_for(lambda: events.extend(feed.read(0.1)) or [e.device for e in events].count("last") == 2)
    for name in names:
        told = [(e.event, e.zone, e.reason) for e in events if e.device == name]
        # On a slow machine a device may fall silent between its two scans.
        assert told in [[("enter", "Hall", None), ("exit", "Hall", "silent")] * visits for visits in (1, 2)]
    assert sorted((e["device"], e["event"]) for e in on_mqtt.wait(len(events)).json) == sorted(
        (e.device, e.event) for e in events
    )


def test_a_silent_device_keeps_its_order_and_enters_again(start_worker, broker, store, tmp_path, phone):
    start_worker(layout=save_hall(tmp_path / "site.json"), silence=0.1)
    with store.subscribe(positions=False, events=True) as feed:
        send(broker.url, phone[1:2])
        assert [e.event for e in heard(feed, 2)] == ["enter", "exit"]
        assert [(p.t, p.zone) for p in store.latest()] == [(phone[1].t, None)]
        send(broker.url, [phone[0], phone[2]])
        assert [(e.event, e.t) for e in heard(feed, 2)] == [("enter", phone[2].t), ("exit", phone[2].t)]


def test_a_silent_device_s_state_shrinks(start_worker, broker, store, phone):
    start_worker(silence=0.2)
    send(broker.url, phone)
    stored(store, len(phone))
    states = store.keys.bucket(phone[0].device).states
    wait_for(lambda: 0 < store.redis.client.hstrlen(states, phone[0].device) < 100)


def test_occupancy_follows_a_changed_layout(start_worker, broker, store, tmp_path, phone):
    worker = start_worker(layout=save_hall(tmp_path / "site.json"))
    send(broker.url, phone[:1])
    assert wait_for(store.occupancy) == {"Hall": [phone[0].device]}
    save_hall(tmp_path / "site.json", "Atrium")
    wait_for(lambda: reloads(worker, "ok"))
    send(broker.url, phone[1:2])
    wait_for(lambda: store.occupancy() == {"Atrium": [phone[0].device]})


def test_nothing_is_left_of_devices_that_have_gone(start_worker, broker, redis_server, store, phone):
    start_worker(silence=0.1, expiry=0.2, retention=1)
    with store.subscribe() as feed:
        send(broker.url, [replace(phone[0], device=f"d{number}") for number in range(400)])
        heard(feed, 400)
    wait_for(lambda: redis.Redis.from_url(redis_server.url).keys() == [b"wifix:default:workers"])


def test_retention_goes_by_arrival_while_a_device_keeps_sending(start_worker, broker, store, phone):
    start_worker(retention=1)
    times = iter(range(100_000, 0, -1))
    send(broker.url, changed(phone[:1], t=next(times)))
    stored(store, 1)

    def the_first_has_gone():
        send(broker.url, changed(phone[:1], t=next(times)))
        return stored(store, 1)[-1].t < 100_000

    wait_for(the_first_has_gone)


def test_a_history_is_cut_to_its_size(start_worker, broker, store, phone):
    start_worker(history_size=5)
    send(broker.url, phone)
    wait_for(lambda: [p.t for p in stored(store)] == [scan.t for scan in phone[-5:]])


def test_the_model_is_awaited_swapped_and_outlives_a_bad_file(
    start_worker, broker, store, tmp_path, model_path, survey, phone
):
    path = tmp_path / "live.wifix"
    worker = start_worker(ready=False, model=path, layout=tmp_path / "none.json", wait=True)
    assert worker.problem() == "there is no model yet"
    shutil.copy(model_path, path)
    assert worker.ready.wait(PATIENCE_S)

    failed = reloads(worker, "failed") or 0
    path.write_bytes(model_path.read_bytes()[:1000])
    wait_for(lambda: (reloads(worker, "failed") or 0) > failed)
    send(broker.url, phone[:5])
    assert {p.floor for p in stored(store, 5)} == {0}

    model_file.save(train(changed(survey[::3], floor=7)), path)
    wait_for(lambda: store.workers()[0].model == model_file.load(path).id)
    send(broker.url, phone[5:10])
    assert [p.floor for p in stored(store, 10)] == [0] * 5 + [7] * 5


@pytest.mark.parametrize("missing", ["model", "layout"])
def test_a_missing_file_is_an_error_unless_awaited(wifix, model_path, missing):
    arguments = ["nowhere.wifix"] if missing == "model" else [model_path, "--layout", "nowhere.json"]
    assert "nowhere" in wifix("worker", *arguments, status=1).err
