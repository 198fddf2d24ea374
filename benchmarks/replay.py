"""Replay flat out through a default Mosquitto, a worker and Redis, beside an unpaced paho loop."""

import argparse
import math
import tempfile
import time
from pathlib import Path

from wifix.simulation import Terminal
from wifix.stack.home import Running
from wifix.stack.servers import Mosquitto, Redis
from wifix.stack.worker import Worker
from wifix_broker_worker.store import Store
from wifix_collector.replay import replay, with_new_runs
from wifix_models import model_file, training
from wifix_models.engine import Engine
from wifix_scans import mqtt, wire
from wifix_scans.reader import read
from wifix_scans.records import Position, Scan


def plain(scans: list[Scan], url: str, topics: wire.Topics) -> None:
    client = mqtt.connect(url)
    client.loop_start()
    for scan in with_new_runs(scans):
        sent = client.publish(topics.of("scans", scan.device), wire.encode(scan), qos=1)
    sent.wait_for_publish()
    client.disconnect()
    client.loop_stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a site's folder, with survey.jsonl.gz and test.jsonl.gz")
    if site := parser.parse_args().data:
        survey, scans = read(site / "survey.jsonl.gz"), read(site / "test.jsonl.gz")
    else:
        survey, scans = Terminal().survey(), Terminal().walk(count=200, seconds=200)
    model = training.train(survey)
    located = {(p.device, p.t): p for batch in Engine(model).locate(scans) for p in batch}

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model_file.save(model, folder / "model.wifix")
        with Mosquitto(folder, settings="") as broker, Redis(folder) as redis, Store(redis.url) as store:
            system = Running(
                broker.url, redis.url, "default", "wifix", f"{name}/model.wifix", f"{name}/site.json"
            )
            senders = {
                "replay": lambda: replay(scans, broker.url, wire.Topics(), speed=0),
                "replay again": lambda: replay(scans, broker.url, wire.Topics(), speed=0),
                "plain paho": lambda: plain(scans, broker.url, wire.Topics()),
            }
            print(f"{len(scans)} scans\n{'':14} {'scans/s':>8} {'positions':>10} {'most m from locate':>19}")
            with Worker(system, "--no-share") as worker:
                worker.wait_until_ready()
                for label, send in senders.items():
                    with store.subscribe() as feed:
                        start = time.perf_counter()
                        send()
                        seconds = time.perf_counter() - start
                        got = [p for batch in iter(feed.read, []) for p in batch if isinstance(p, Position)]
                    apart = max(distance(p, located[p.device, p.t]) for p in got)
                    print(f"{label:14} {len(scans) / seconds:8.0f} {len(got):10} {apart:19.2f}")


def distance(a: Position, b: Position) -> float:
    return math.dist((a.x or 0, a.y or 0), (b.x or 0, b.y or 0))


if __name__ == "__main__":
    main()
