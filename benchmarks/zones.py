"""What the hysteresis of zones buys a standing phone, and what it costs a walking one.

    python benchmarks/zones.py --data DIR

DIR is laid out as benchmarks/sites.py says.
"Raw" is the zone that each of the engine's positions lies in.
"""

import argparse
import time
from collections import defaultdict
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from sites import real_sites
from wifix_models.engine import Engine
from wifix_models.layout import FeatureCollection, Layout, zone
from wifix_models.zones import ZoneMemory, Zones

FAR_M = 1000
SQUARE_M = 20


def rectangles(boxes):
    """Zones from (left, bottom, right, top, floor)."""
    outlines = [
        zone(str(i), floor, [(x0, y0), (x1, y0), (x1, y1), (x0, y1)])
        for i, (x0, y0, x1, y1, floor) in enumerate(boxes)
    ]
    return Zones(Layout(zones=FeatureCollection(outlines)))


def raw_and_steady(engine, scans, layouts):
    """For each set of zones, one device's zone at each scan, without and with hysteresis."""
    positions = [p for batch in engine.locate(scans) for p in batch if p.status == "ok"]
    for zones in layouts:
        zones.update(positions, [None] * len(positions))
        raw = [p.zone for p in positions]
        zones.update(positions, [ZoneMemory()] * len(positions))
        yield positions, raw, [p.zone for p in positions]


def changes(names):
    return sum(a != b for a, b in pairwise(names))


def grouped(scans, key):
    groups = defaultdict(list)
    for scan in scans:
        groups[key(scan)].append(scan)
    return list(groups.values())


def flips(engine, stays):
    """Zone changes with a border through each stay's true place, first north to south, then east to west."""
    total = np.zeros(2, int)
    for scans in stays:
        x, y, floor = scans[0].x, scans[0].y, scans[0].floor or 0
        x0, y0, x1, y1 = x - FAR_M, y - FAR_M, x + FAR_M, y + FAR_M
        layouts = [
            rectangles([(x0, y0, x, y1, floor), (x, y0, x1, y1, floor)]),
            rectangles([(x0, y0, x1, y, floor), (x0, y, x1, y1, floor)]),
        ]
        for _, raw, steady in raw_and_steady(engine, scans, layouts):
            total += changes(raw), changes(steady)
    return total


def standing(name, engine, scans):
    visits = grouped(scans, lambda s: s.device)
    # A visit is short, so all those to one point are also joined into one long stay.
    joined = [
        [replace(s, device="still", t=2.0 * i) for i, s in enumerate(stay)]
        for stay in grouped(scans, lambda s: (s.x, s.y, s.floor))
    ]
    for kind, stays in (("visits", visits), ("joined", joined)):
        raw, steady = flips(engine, stays)
        length = len(scans) / len(stays)
        print(f"{name:17} {kind} of {length:3.0f} scans: {raw:4} raw changes, {steady:3} steady, ", end="")
        print(f"{raw / steady:.1f}× rarer" if steady else "none left")


def walking(name, engine, scans):
    steps = range(0, int(max(max(s.x, s.y) for s in scans)) + SQUARE_M, SQUARE_M)
    floors = {s.floor or 0 for s in scans}
    zones = rectangles([(x, y, x + SQUARE_M, y + SQUARE_M, f) for x, y, f in product(steps, steps, floors)])
    delays, counts, right, everyone = [], np.zeros(3, int), np.zeros(2), []
    for walk in grouped(scans, lambda s: s.device):
        [(positions, raw, steady)] = raw_and_steady(engine, walk, [zones])
        place = {s.t: (s.x, s.y, s.floor or 0) for s in walk}
        true = zones.at(*np.array([place[p.t] for p in positions]).reshape(-1, 3).T)
        counts += changes(true), changes(raw), changes(steady)
        right += [sum(a == b for a, b in zip(names, true, strict=True)) for names in (raw, steady)]
        everyone += positions
        for i in range(1, len(steady)):
            if steady[i] != steady[i - 1]:  # count from where the raw zone left the old one for good
                left = max(j for j in range(i) if raw[j] == steady[i - 1]) + 1
                delays.append(positions[i].t - positions[left].t)
    print(f"{name}, {SQUARE_M} m squares: {counts[0]} true changes, {counts[1]} raw, {counts[2]} steady")
    print(
        f"  added delay: median {np.median(delays):.1f} s, 90th percentile {np.percentile(delays, 90):.1f} s"
    )
    print("  scans in the true zone: {:.1%} raw, {:.1%} steady".format(*right / len(everyone)))
    memories, start = defaultdict(ZoneMemory), time.process_time()
    for i in range(0, len(everyone), 256):
        zones.update(everyone[i : i + 256], [memories[p.device] for p in everyone[i : i + 256]])
    print(f"  cost: {(time.process_time() - start) / len(everyone) * 1e6:.1f} µs a position")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    for site in real_sites(parser.parse_args().data):
        if measure := {"standing": standing, "walking": walking}.get(site.facts["kind"]):
            measure(site.name, Engine(site.train()), site.test)


if __name__ == "__main__":
    main()
