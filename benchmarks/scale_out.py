"""What several workers do to a recording's error, and how far the stream is from `locate`."""

import argparse
import json
import math
import statistics
import time
from collections import defaultdict
from itertools import zip_longest

from rig import Rig, add_site_options, sites
from wifix_models import model_file
from wifix_models.engine import Engine


def in_step(scans):
    """Rounds of one scan from each device, as if all had walked at once."""
    walks = defaultdict(list)
    for scan in scans:
        walks[scan.device].append(scan)
    return [list(filter(None, scans)) for scans in zip_longest(*walks.values())]


def stream(model, workers, rounds, pause):
    """The history, and the live positions as an MQTT subscriber got them."""
    with Rig() as rig:
        for _ in range(workers):
            rig.worker(model)
        positions, history, live = rig.listen(), [], []
        for scans in rounds:
            rig.send(scans)
            time.sleep(pause)
        while len(history) < sum(map(len, rounds)):
            time.sleep(0.5)
            history = [position for one in rig.store.history() for position in one]
        while messages := positions.receive():
            live += [json.loads(message.payload) for message in messages]
    return history, live


def distances(positions, others):
    by_scan = {(other.device, other.t): other for other in others}
    pairs = [(p, by_scan[p.device, p.t]) for p in positions]
    return [math.dist((a.x, a.y), (b.x, b.y)) for a, b in pairs if a.x is not None and b.x is not None]


def error(positions, test):
    return statistics.fmean(distances(positions, test))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_site_options(parser, "mall")
    for name, _, model, test in sites(parser.parse_args()):
        located = [p for batch in Engine(model_file.load(model)).locate(test) for p in batch]
        print(f"{name}: {len(test):,} scans; `locate` errs by {error(located, test):.2f} m")
        paces = {"flat out": ([test], 0), "a scan a device every 0.2 s": (in_step(test), 0.2)}
        for workers, pace in [(1, "flat out"), *((3, pace) for pace in paces)]:
            history, live = stream(model, workers, *paces[pace])
            newest, backwards = {}, 0
            for position in live:
                backwards += position["t"] <= newest.get(position["device"], -1)
                newest[position["device"]] = position["t"]
            print(
                f"  {workers} worker(s), {pace}: {len(history):,} stored, {len(live):,} live, "
                f"{backwards} backwards; error {error(history, test):.2f} m; "
                f"at most {max(distances(history, located)):.2f} m from `locate`"
            )


if __name__ == "__main__":
    main()
