"""Malformed, oversized and flooding input."""

import random
import sys
import tracemalloc
from contextlib import closing
from functools import partial

import msgpack
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.stream import changed, counted, send, send_raw, stored
from support.waiting import wait_for
from wifix_broker_worker import backlog, packets
from wifix_broker_worker.backlog import Backlog
from wifix_broker_worker.link import Link
from wifix_broker_worker.packets import Message, Parser
from wifix_broker_worker.store import Store
from wifix_models.engine import Engine
from wifix_scans import wire
from wifix_scans.errors import BadScanError, WifixError


def fuzzed(scan, count):
    rng = random.Random(0)
    odd = [None, -1, 0, 1e11, 1e308, float("nan"), 2**63, "", "x" * 500, [], [None], [[1]], {}, b"\xff", True]
    fields = ["t", "bssid", "rssi", "age", "mhz", "run", "device", "x", "ssid"]
    for _ in range(count):
        payload = bytearray(wire.encode(scan))
        for _ in range(rng.randrange(1, 4)):
            payload[rng.randrange(len(payload))] = rng.randrange(256)
        yield bytes(payload)
        yield bytes(payload[: rng.randrange(len(payload))])
        good = msgpack.unpackb(wire.encode(scan))
        yield msgpack.packb(good | {rng.choice(fields): rng.choice(odd)})
        yield msgpack.packb(good | {rng.choice(fields): [rng.choice(odd)] * len(scan.bssid)})
    yield from (
        b'{"a":' + b"[" * 200_000,
        b"\x81\xa1a" + b"\x91" * 200_000,
        b"\x81\xa5bssid\xdd\xff\xff\xff\xff",
    )


def test_a_fuzzed_stream_leaves_a_good_device_alone(start_worker, broker, store, model, phone):
    start_worker()
    names = ["fuzz", "%FF", "x" * 300, "%00", "%0A%1B", "a%"]
    messages = [(names[i % len(names)], payload) for i, payload in enumerate(fuzzed(phone[0], 200))]
    for place, scan in reversed(list(enumerate(phone))):
        messages.insert(place * 40, (scan.device, wire.encode(scan)))
    send_raw(broker.url, messages)
    expected = [p for batch in Engine(model).locate(phone) for p in batch]
    for got, wanted in zip(stored(store, len(phone), phone[0].device), expected, strict=True):
        assert (got.t, got.x, got.y) == pytest.approx((wanted.t, wanted.x, wanted.y), abs=0.05)


@pytest.mark.skipif(sys.platform != "linux", reason="caps the memory of another process")
def test_a_message_larger_than_the_worker_s_memory_is_skipped(
    wifix, make_broker, store, redis_server, model_path, phone
):
    broker = make_broker(settings="")
    worker = wifix.start("worker", model_path, "--mqtt", broker.url).says("ready")
    send(broker.url, phone[:5])
    stored(store, 5)
    process = psutil.Process(worker.pid)
    process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + 50_000_000,) * 2)
    with closing(Link(broker.url, "big", version_5=False, persistent=False)) as link:
        link.publish((b"wifix/default/scans/big", bytes(size)) for size in (100_000_000, 300_000))
        link.round_trip()
    send(broker.url, phone[5:])
    assert len(stored(store, len(phone))) == len(phone)
    worker.until(lambda: worker.err.count("scans/big' (malformed)") == 2)
    assert worker.stop() == 0


def test_a_scan_that_breaks_the_engine_stops_only_itself(start_worker, broker, store, phone, monkeypatch):
    step = Engine.step

    def fragile(engine, states, scans):
        assert all(scan.device != "poison" for scan in scans)
        return step(engine, states, scans)

    monkeypatch.setattr(Engine, "step", fragile)
    worker = start_worker()
    send(broker.url, phone[:9] + changed(phone[:1], device="poison") + phone[9:])
    assert [p.t for p in stored(store, len(phone))] == [scan.t for scan in phone]
    wait_for(lambda: counted(worker, "failed") == 1)


@given(st.binary(max_size=200), st.text(max_size=10))
def test_arbitrary_bytes_give_a_clear_error(payload, name):
    with pytest.raises(BadScanError):
        wire.decode(f"wifix/default/scans/{name}", payload)


@given(
    st.lists(st.tuples(st.binary(max_size=200), st.sampled_from([0, 1, 130, 17_000])), max_size=5),
    st.booleans(),
    st.integers(1, 400),
)
def test_packets_come_out_whole_however_the_bytes_are_cut(shapes, version_5, cut):
    sent = [(topic, b"p" * size) for topic, size in shapes]
    data = b"\xd0\x00".join(packets.publish(topic, payload, version_5) for topic, payload in sent)
    parser = Parser(version_5)
    parts = [parser.feed(data[at : at + cut]) for at in range(0, len(data), cut)]
    assert [(m.topic, m.payload) for messages, _ in parts for m in messages] == sent
    assert [kind for _, others in parts for kind, _ in others] == [packets.PINGRESP] * (len(sent) - 1)


def test_the_largest_packet_takes_no_memory():
    parser, piece = Parser(False), bytes(2**18)
    tracemalloc.start()
    messages, _ = parser.feed(b"\x32\xff\xff\xff\x7f\x00\x01t\x00\x07")
    for _ in range(1023):
        assert parser.feed(piece) == ([], [])
    after, _ = parser.feed(piece[6:] + packets.publish(b"next", b"scan", False))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [(m.payload, m.ack) for m in messages + after] == [(None, b"\x40\x02\x00\x07"), (b"scan", b"")]
    assert peak < 2**21


@pytest.mark.parametrize(
    ("site", "prefix"), [("", "wifix"), ("a", ""), ("a", "x/#"), ("a", "x*"), ("a", "{x}")]
)
def test_a_prefix_cannot_hold_wildcards(site, prefix):
    for names in (wire.Topics, partial(Store, "redis://127.0.0.1")):
        with pytest.raises(WifixError, match="must"):
            names(site, prefix)


def waiting(**counts):
    made = Backlog()
    made.add(Message(name.encode(), b"%d" % i, b"") for name, count in counts.items() for i in range(count))
    return made


def test_a_quiet_device_is_in_the_next_batch_behind_any_flood():
    batch = waiting(flood=15_000, quiet=2).take()
    assert [m.payload for m in batch if m.topic == b"quiet"] == [b"0", b"1"]
    assert [int(m.payload) for m in batch if m.topic == b"flood"] == list(range(backlog.BATCH - 2))


@pytest.mark.parametrize(
    ("counts", "sheds"),
    [({"flood": 19_000, "quiet": 5}, True), ({"alone": 19_000}, False), ({"a": 9_000, "b": 9_000}, False)],
)
def test_only_a_lasting_flood_among_others_loses_scans(counts, sheds):
    made = waiting(**counts)
    assert made.shed(0) == []
    assert {m.topic for m in made.shed(backlog.FLOOD_S + 1)} == ({b"flood"} if sheds else set())
