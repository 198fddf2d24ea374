"""The default model on real sites: the tables of docs/accuracy.md.

    python benchmarks/accuracy.py --data DIR [sites changes parts thinning off-map] [--sites NAME...]

DIR is laid out as benchmarks/sites.py says.
"""

import argparse
import time
import zlib
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from msgspec.structs import replace

from sites import real_sites
from wifix_models.metrics import coordinates
from wifix_models.settings import Settings
from wifix_models.srkda_wknn import USUAL_WEIGHTS
from wifix_models.survey import holdout_groups
from wifix_scans.records import Scan

FEWEST_APS = 20  # a site with fewer cannot lose 30% of them


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(*headings):
    print()
    row(*headings)
    print("|---" * len(headings) + "|")


def ratios(heading, by_name):
    """`by_name` has, for each row, each site's error relative to the default's."""
    table(heading, "error", "least", "most")
    for name, by_site in by_name.items():
        ends = [f"×{by_site[site]:.2f} {site}" for site in (f(by_site, key=by_site.get) for f in (min, max))]
        row(name, f"×{geometric_mean(by_site.values()):.3f}", *ends)


def sites(trained):
    table("site", "scans", "5-NN", "best peer", "wifix", "÷ best", "floor", "radius", "unknown", "training")
    against = []
    for site, model, seconds in trained:
        errors, usual, best = site.errors(model), site.facts["usual"], site.facts["best"]
        mean, figures = site.mean(errors), errors.figures()
        shares = f"{figures.floor_hits:.1%}", f"{figures.radius_coverage:.0%}", f"{figures.unknown:.1%}"
        means = (f"{value:.2f}" for value in (usual, best, mean, mean / best))
        row(site.name, site.facts["kind"], *means, *shares, f"{seconds:.0f} s")
        against.append((mean / best, mean / usual))
    best, usual = map(geometric_mean, zip(*against, strict=True))
    print(f"\n{best:.3f} of the best peer's error, {usual:.3f} of 5-NN's")


def changed(scan, offset, faintest, lost):
    kept = [
        i
        for i, (ap, level) in enumerate(zip(scan.bssid, scan.rssi, strict=True))
        if level + offset >= faintest and zlib.crc32(ap.encode()) % 10 >= 10 * lost
    ]
    return Scan(
        **{name: getattr(scan, name) for name in ("device", "t", "x", "y", "floor")},
        bssid=[scan.bssid[i] for i in kept],
        rssi=[min(scan.rssi[i] + offset, -1) for i in kept],
        age=scan.age and [scan.age[i] for i in kept],
    )


def changes(trained):
    found = defaultdict(dict)
    for site, model, _ in trained:
        if len(model.aps) < FEWEST_APS:
            continue
        usual, faintest = site.mean(site.errors(model)), min(min(s.rssi, default=0) for s in site.survey)
        for name, change in {
            "30% of the APs are gone": (0, -np.inf, 0.3),
            "the phone reads 8 dB lower": (-8, faintest, 0),
            "the phone reads 8 dB higher": (8, faintest, 0),
        }.items():
            scans = [changed(scan, *change) for scan in site.test]
            found[name][site.name] = site.mean(site.errors(model, scans)) / usual
    ratios("change", found)


def parts(trained):
    found = defaultdict(dict)
    for site, model, _ in trained:
        usual, locator, chosen = site.mean(site.errors(model)), model.locator, model.settings

        def weighed(*factors, model=model, locator=locator):
            return replace(model, locator=replace(locator, weights=locator.weights * np.float32(factors)))

        others = {
            "no radio map: SRKDA alone weighs the neighbours": weighed(3, 0, 0, 0, 0),
            "SRKDA only picks the neighbours": weighed(0, 1, 1, 1, 1),
            "no tuning": site.train(
                Settings(ranging="off", smoothing=0.2, k=64, weights=tuple(USUAL_WEIGHTS.tolist()))
            ),
            "LS-SVM features forced on": site.train(replace(chosen, ranging="lssvm")),
            "the paper's pipeline, one scan at a time": site.train(Settings(method="paper", window=1)),
        }
        if site.facts["kind"] != "single":
            others["no window"] = replace(model, sliding=replace(model.sliding, scans=1))
            others["no track"] = replace(model, settings=replace(chosen, track=False))
            others["neither"] = replace(others["no window"], settings=replace(chosen, track=False))
        for name, other in others.items():
            found[name][site.name] = site.mean(site.errors(other)) / usual
    ratios("variant", found)


def of_each_point(scans, pick):
    """`pick` takes the number of a point's scans to those to keep."""
    points = defaultdict(list)
    for scan in scans:
        points[scan.x, scan.y, scan.floor].append(scan)
    return [there[i] for there in points.values() for i in pick(len(there))]


def spaced(scans, metres):
    """The scans of points that are at least this far apart."""
    kept = np.empty((0, 3))
    for place in dict.fromkeys(map(tuple, coordinates(scans))):
        if (np.linalg.norm((kept - place) * (1, 1, 1000), axis=1) >= metres).all():
            kept = np.vstack([kept, place])
    places = set(map(tuple, kept.tolist()))
    return [scan for scan in scans if (scan.x, scan.y, scan.floor) in places]


def thinning(trained):
    found = defaultdict(dict)
    for site, model, _ in trained:
        usual, survey, thinned = site.mean(site.errors(model)), site.survey, {}
        if site.facts["kind"] == "walking":
            walks = holdout_groups(survey)
            thinned["every other scan of each walk"] = survey[::2]
            thinned["every other walk"] = [survey[i] for i in np.flatnonzero(walks % 2 == 0)]
        else:
            thinned |= {
                f"points at least {metres} m apart": spaced(survey, metres) for metres in (2, 3, 5, 8)
            }
            if len(survey) >= 6 * len(model.points):
                for most in (1, 2, 4):
                    thinned[f"{most} of each point's scans, evenly spread"] = of_each_point(
                        survey, lambda count, most=most: sorted({count * i // most for i in range(most)})
                    )
                thinned["the first half of each point's scans"] = of_each_point(
                    survey, lambda count: range((count + 1) // 2)
                )
        for name, scans in thinned.items():
            if len({(scan.x, scan.y) for scan in scans}) >= 3:
                found[name][site.name] = site.mean(site.errors(site.train(survey=scans))) / usual
    ratios("survey", found)


def off_map(trained):
    table("left out", "test scans there", "unknown", "unknown or inside the radius")
    for site, _, _ in trained:
        surveyed, tested = coordinates(site.survey), coordinates(site.test)
        if np.ptp(surveyed[:, :2], axis=0).min() < 150:
            continue  # too small to have wings
        low, middle, high = np.quantile(surveyed, (0.25, 0.5, 0.75), axis=0)
        for name, axis, side, edge in (
            ("west wing", 0, np.less, low),
            ("east wing", 0, np.greater, high),
            ("south wing", 1, np.less, low),
            ("north wing", 1, np.greater, high),
            (f"floor {middle[2]:.0f}", 2, np.equal, middle),
        ):
            rest = [site.survey[i] for i in np.flatnonzero(~side(surveyed[:, axis], edge[axis]))]
            there = site.errors(site.train(survey=rest)).in_radius[side(tested[:, axis], edge[axis])]
            row(
                f"{site.name}, {name}",
                len(there),
                f"{np.isnan(there).mean():.0%}",
                f"{(there != 0).mean():.0%}",
            )


TABLES = {"sites": sites, "changes": changes, "parts": parts, "thinning": thinning, "off-map": off_map}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sites", nargs="*", default=())
    parser.add_argument("tables", nargs="*", default=list(TABLES))
    arguments, trained = parser.parse_args(), []
    for site in real_sites(arguments.data, arguments.sites):
        start = time.perf_counter()
        trained.append((site, site.train(), time.perf_counter() - start))
    for name in arguments.tables:
        TABLES[name](trained)


if __name__ == "__main__":
    main()
