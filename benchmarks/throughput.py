"""Scans per CPU second, worker plus Redis, for wifix and its peers through the same Mosquitto and Redis."""

import argparse
from pathlib import Path

import psutil

from rig import Rig, add_site_options, cpu_seconds, crowd, receive, sites

PEER = Path(__file__).with_name("peer.py")
YARDSTICK = "scikit-learn, batched"


def measure(command, scans):
    """CPU microseconds a scan in the worker and in Redis, for a queue that waits when the worker wakes."""
    with Rig() as rig:
        worker, positions = rig.start(*command), rig.listen()
        processes = worker, psutil.Process(rig.redis.process.pid)
        for part in (scans[: len(scans) // 10], scans[len(scans) // 10 :]):  # the first warms up
            worker.suspend()
            rig.send(part)
            before = cpu_seconds(*processes)
            worker.resume()
            receive(positions, len(part))
        return [(b - a) / len(part) * 1e6 for a, b in zip(before, cpu_seconds(*processes), strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_site_options(parser, "mall", "uji1", "dsi1")
    parser.add_argument("--devices", type=int, default=1000)
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    print(f"{'site':10} {'worker':28} {'µs, worker':>10} {'µs, Redis':>10} {'scans/CPU s':>12} {'ratio':>6}")
    for name, survey, model, test in sites(arguments):
        scans = list(crowd(test, arguments.devices, 15))
        contenders = {
            YARDSTICK: ([PEER, survey], scans[:5000]),
            "scikit-learn, one at a time": ([PEER, survey, "--batch", 1], scans[:110]),
            "FAISS, batched": ([PEER, survey, "--faiss"], scans[:5000]),
        }
        contenders = {} if arguments.no_peers else contenders
        contenders["wifix"] = (["-m", "wifix", "worker", model], scans)
        rates = {}
        for contender, (command, some) in contenders.items():
            worker, redis = measure(command, some)
            rate = rates[contender] = 1e6 / (worker + redis)
            ratio = rate / rates.get(YARDSTICK, rate)
            print(
                f"{name:10} {contender:28} {worker:10.0f} {redis:10.0f} {rate:12,.0f} {ratio:6.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
