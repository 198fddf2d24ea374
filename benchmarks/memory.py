"""Bytes a device and a position, the time to read 10,000 devices, and memory under a churn of names."""

import argparse
import statistics
import time
import timeit

from msgspec.structs import replace

from rig import Rig, add_site_options, crowd, receive, sites
from wifix_scans import wire


def redis_bytes(rig):
    return rig.store.redis.client.info("memory")["used_memory"]


def grown_by(rig, positions, scans):
    before = redis_bytes(rig)
    rig.send(scans)
    receive(positions, len(scans))
    time.sleep(4)  # Redis shrinks its buffers
    return redis_bytes(rig) - before


def costs(model, test):
    with Rig() as rig:
        rig.worker(model)
        positions = rig.listen()
        per_device = grown_by(rig, positions, list(crowd(test, 10_000, 5))) / 10_000
        print(f"  Redis: {per_device:,.0f} bytes an active device with five scans")
        for read in (rig.store.latest, rig.store.occupancy):
            seconds = statistics.median(timeit.repeat(read, number=1, repeat=9))
            print(f"  {read.__name__} of {len(rig.store.latest()):,} devices: {seconds * 1000:.0f} ms")
        long = [replace(scan, device=f"long-{scan.device}") for scan in crowd(test, 20, 1000)]
        print(f"  Redis: {grown_by(rig, positions, long) / len(long):.0f} bytes a position in long histories")


def cost_at_rest(model, test):
    with Rig() as rig:
        rig.worker(model, "--silence", "1s")
        per_device = grown_by(rig, rig.listen(), list(crowd(test, 4000, 5))) / 4000
        print(f"  Redis: {per_device:,.0f} bytes a silent device with five scans")


def churn(model, test, names):
    with Rig() as rig:
        worker = rig.worker(model, "--silence", "1s", "--expiry", "2s", "--retention", "3s")
        positions, scans = rig.listen(), list(crowd(test, names, 1))
        start = time.monotonic()
        for sent in range(1000, names + 1, 1000):
            rig.send(scans[sent - 1000 : sent])
            receive(positions, 1000)
            time.sleep(max(0, start + sent / 2500 - time.monotonic()))
            if sent % 20_000 == 0:
                print(
                    f"  after {sent:7,} names: worker {worker.memory_info().rss / 1e6:.0f} MB, "
                    f"Redis {redis_bytes(rig) / 1e6:.1f} MB"
                )
        time.sleep(7)
        print(
            f"  7 s later: Redis {redis_bytes(rig) / 1e6:.1f} MB in {rig.store.redis.client.dbsize()} key(s)"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_site_options(parser, "mall", "uji1")
    parser.add_argument("--names", type=int, default=100_000)
    arguments = parser.parse_args()
    for name, _, model, test in sites(arguments):
        size = statistics.fmean(len(wire.encode(scan)) for scan in crowd(test, len(test), 1))
        print(f"{name}: {size:,.0f} bytes a scan")
        costs(model, test)
        cost_at_rest(model, test)
        churn(model, test, arguments.names)


if __name__ == "__main__":
    main()
