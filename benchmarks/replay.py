"""Replay flat out through a default Mosquitto, a worker and Redis, beside an unpaced paho loop.

Fails unless each replay gives every scan one position, within 0.1 m of what `locate` gives.
"""

import argparse
import math
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from rig import add_site_options, crowd, sites
from wifix.stack.home import Running
from wifix.stack.servers import Mosquitto, Redis
from wifix.stack.worker import Worker
from wifix_broker_worker.store import Store
from wifix_collector.replay import replay, with_new_runs
from wifix_models import model_file
from wifix_models.engine import Engine
from wifix_scans import mqtt, wire
from wifix_scans.records import Position, Scan


def plain(scans: list[Scan], url: str, topics: wire.Topics) -> None:
    client = mqtt.connect(url)
    client.loop_start()
    for scan in with_new_runs(scans):
        sent = client.publish(topics.of("scans", scan.device), wire.encode(scan), qos=1)
    sent.wait_for_publish()
    client.disconnect()
    client.loop_stop()


def distance(a: Position, b: Position) -> float:
    if (a.status, a.floor) != (b.status, b.floor):
        return math.inf
    return math.dist((a.x or 0, a.y or 0), (b.x or 0, b.y or 0))


def measure(model: Path, scans: list[Scan], folder: Path) -> None:
    located = {(p.device, p.t): p for batch in Engine(model_file.load(model)).locate(scans) for p in batch}
    flat_out = partial(replay, speed=0)
    with Mosquitto(folder, settings="") as broker, Redis(folder) as redis, Store(redis.url) as store:
        system = Running(broker.url, redis.url, "default", "wifix", str(model), str(folder / "site.json"))
        with Worker(system, "--no-share") as worker:  # MQTT 3.1.1, where the broker's limits bind most
            worker.wait_until_ready()
            for label, send in {"replay": flat_out, "replay again": flat_out, "plain paho": plain}.items():
                with store.subscribe() as feed:
                    start = time.perf_counter()
                    send(scans, broker.url, wire.Topics())
                    seconds = time.perf_counter() - start
                    got = [p for batch in iter(feed.read, []) for p in batch if isinstance(p, Position)]
                apart = max(distance(p, located[p.device, p.t]) for p in got)
                print(f"{label:14} {len(scans) / seconds:8.0f} {len(got):10} {apart:19.2f}")
                once_each = len(got) == len({(p.device, p.t) for p in got}) == len(scans)
                if send is flat_out and not (once_each and apart <= 0.1):
                    sys.exit("the stream differs from `locate`")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_site_options(parser, "mall")
    arguments = parser.parse_args()
    for name, _, model, test in sites(arguments):
        scans = test if arguments.data else list(crowd(test, devices=200, each=100))
        print(
            f"{name}: {len(scans)} scans\n{'':14} {'scans/s':>8} {'positions':>10} {'most m from locate':>19}"
        )
        with tempfile.TemporaryDirectory() as folder:
            measure(model, scans, Path(folder))


if __name__ == "__main__":
    main()
