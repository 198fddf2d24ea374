"""Time from publishing a scan to a subscriber having its position, and the worker's CPU, busy and idle."""

import argparse
import gc
import time
from threading import Thread

import numpy as np

from rig import Rig, add_site_options, cpu_seconds, crowd, sites


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_site_options(parser, "mall", "uji1")
    parser.add_argument("--rate", type=int, default=1000)
    parser.add_argument("--devices", type=int, default=3000)
    parser.add_argument("--seconds", type=int, default=15)
    arguments = parser.parse_args()
    for name, _, model, test in sites(arguments):
        scans = list(
            crowd(test, arguments.devices, -(-arguments.rate * arguments.seconds // arguments.devices))
        )
        gc.freeze()  # or collecting among these scans would stall the sender and the subscriber
        with Rig() as rig, rig.store.subscribe() as feed:
            worker, sent, delays = rig.worker(model), {}, []
            sender = Thread(target=send_steadily, args=(rig, scans, arguments.rate, sent))
            [before] = cpu_seconds(worker)
            sender.start()
            while len(delays) < len(scans):
                positions = feed.read()
                delays += [time.perf_counter() - sent[p.device, p.t] for p in positions]
            sender.join()
            [busy] = cpu_seconds(worker)
            time.sleep(5)
            [idle] = cpu_seconds(worker)
        p50, p99, worst = np.percentile(delays, [50, 99, 100]) * 1000
        print(
            f"{name}: {len(scans):,} scans at {arguments.rate:,}/s from {arguments.devices:,} devices: "
            f"median {p50:.0f} ms, p99 {p99:.0f} ms, worst {worst:.0f} ms; the worker took "
            f"{(busy - before) * arguments.rate / len(scans):.0%} of a core, and {(idle - busy) / 5:.1%} idle"
        )


def send_steadily(rig, scans, rate, sent):
    start = time.perf_counter()
    for number, scan in enumerate(scans):
        sent[scan.device, scan.t] = due = start + number / rate  # a publisher that lags counts against us
        time.sleep(max(0, due - time.perf_counter()))
        rig.publisher.publish(scan)


if __name__ == "__main__":
    main()
