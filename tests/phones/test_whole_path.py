"""Phone, collector, Mosquitto, worker and Redis together."""

import json
import signal

from support.phones import levels, numbered
from support.waiting import wait_for
from wifix.simulation.android import GENERATIONS
from wifix_broker_worker.store import Store
from wifix_scans.reader import read

SCANS = "wifix/default/scans/+"


def lines_in(path):
    return path.read_bytes().count(b"\n") if path.exists() else 0


def test_every_android_through_a_disconnect_and_a_broker_outage(
    route, broker, redis_server, make_phone, listen, wifix, model_path, terminal, tmp_path
):
    phones = {f"android-{version}": make_phone(version) for version in GENERATIONS}
    heard = [terminal.scan("any", 20 + n, 42, n) for n in range(5)]
    wifix.start("worker", model_path).says("ready")
    wire = listen(broker.url, SCANS, "witness")
    flags = [f"--phone={p.address}" for p in phones.values()] + [
        f"--name={p.serial}={n}" for n, p in phones.items()
    ]
    collector = wifix.start("collect", *flags, "--interval=0.15", "--record=sent.jsonl")

    def all_hear(n):
        for phone in phones.values():
            phone.hears(heard[n])
        recorded(n + 1)

    def recorded(each):
        collector.until(lambda: lines_in(tmp_path / "sent.jsonl") >= each * len(phones))

    def placed(each):
        with Store(redis_server.url) as store:
            wait_for(lambda: sum(map(len, store.history())) >= each * len(phones))
            return {positions[0].device: positions for positions in store.history()}

    all_hear(0)
    for phone in phones.values():
        phone.hears(heard[1], breaks_off=True)
    collector.until(lambda: collector.err.count("was disconnected") >= len(phones))
    for phone in phones.values():
        phone.plug()
    placed(2)
    wire.wait(2 * len(phones))
    broker.stop()
    collector.says("MQTT broker")
    all_hear(2)
    all_hear(3)
    broker.start()
    all_hear(4)
    history = placed(5)
    wire.wait(5 * len(phones))
    assert collector.stop() == 0

    sent = read(tmp_path / "sent.jsonl")
    for name in phones:
        own = [scan for scan in sent if scan.device == name]
        assert list(map(levels, own)) == list(map(levels, heard))
        assert [position.t for position in history[name]] == [scan.t for scan in own]
        assert {position.status for position in history[name]} == {"ok"}
        assert all((scan.age is None) == (name == "android-4.4") for scan in own)
    assert {(scan.device, scan.t) for scan in wire.scans} == {(scan.device, scan.t) for scan in sent}
    assert f"by {route}" in collector.err
    assert not collector.out


def test_the_spool_outlives_a_killed_collector(broker, make_phone, listen, wifix, tmp_path):
    phone = make_phone()
    broker.stop()
    collect = ["collect", "--phone", phone.address, "--interval=0.05", "--record=sent.jsonl"]
    first = wifix.start(*collect)
    for n in range(3):
        phone.hears(numbered(n))
    first.until(lambda: lines_in(tmp_path / "sent.jsonl") == 3)
    first.stop(signal.SIGKILL)

    broker.start()
    wifix.start(*collect).says("No worker has subscribed").says("connected")
    phone.looked_again()
    wire = listen(broker.url, SCANS)
    phone.hears(numbered(3))
    scans = wire.wait(4).scans
    assert [scan.rssi for scan in scans] == [numbered(n).rssi for n in range(4)]
    assert len({scan.device for scan in scans}) == 1
    assert scans[2].run != scans[3].run


def test_neither_serial_nor_ssids_go_on_the_wire_unless_asked(broker, make_phone, listen, wifix, tmp_path):
    wire = listen(broker.url, SCANS)
    for count, flags in enumerate([[], ["--ssids", "--name", "trolley/7"]], 1):
        phone = make_phone()
        phone.hears(numbered(1, ssid=["Lounge", "Home_nomap"], age=[1.5, 2]))
        collector = wifix.start(
            "collect", "--phone", phone.address, "--interval=0.05", "--record=r.jsonl", *flags
        )
        phone.hears(numbered(2, ssid=["Lounge", "Home_nomap"], age=[1.5, 2]))
        collector.until(lambda n=count: len({scan.device for scan in wire.scans}) == n)
        collector.stop()
        assert phone.serial.lower() not in str([(m.topic, m.payload) for m in wire.messages]).lower()
    plain, named = wire.scans[0], wire.scans[-1]
    assert (plain.ssid, plain.bssid, plain.age) == (None, numbered(1).bssid[:1], [1.5])
    assert (named.ssid, named.device) == (["Lounge"], "trolley/7")
    assert "ssid" not in json.loads((tmp_path / "r.jsonl").read_text().split("\n")[0])
    assert (tmp_path / "r.jsonl").stat().st_mode & 0o077 == 0
