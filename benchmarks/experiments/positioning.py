"""Position errors, by the product's own training and engine."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from msgspec.structs import replace

from experiments import sites
from experiments.panels import Panel, curves
from experiments.sites import Site
from wifix import SRKDAWKNN, Scan
from wifix_models.metrics import NEAR_M, Errors

AIRPORT_METHODS = ("knn", "wknn", "kpca", "kda", "paper", "srkda-wknn")
SEEDS = 3


def trained(site: Site, method: str, k: int | None = None) -> SRKDAWKNN:
    return SRKDAWKNN(method, k=k, ap_places=site.ap_places).fit(site.survey)


def mean_error(group: Sequence[Site], method: str, k: int | None = None) -> float:
    """An unknown counts as the survey's centre, so that no method gains by declining hard scans."""
    return -fmean(trained(site, method, k).score(site.test) for site in group)


def percent_near(group: Sequence[Site], method: str) -> float:
    """An unknown is a miss."""
    errors = (Errors.of(site.test, trained(site, method).locator_.locate(site.test)) for site in group)
    return 100 * fmean(np.mean(each.metres <= NEAR_M) for each in errors)


def with_aps(site: Site, count: int, seed: int) -> Site:
    """A random choice among the 120 APs heard most. A larger one includes the smaller."""
    common = [name for name, _ in Counter(b for scan in site.survey for b in scan.bssid).most_common(120)]
    kept = set(np.random.default_rng(seed).permutation(common)[:count])

    def thinned(scan: Scan) -> Scan:
        heard = [i for i, name in enumerate(scan.bssid) if name in kept]
        names, levels = [scan.bssid[i] for i in heard], [scan.rssi[i] for i in heard]
        return replace(scan, bssid=names, rssi=levels, mhz=None, age=None, ssid=None)

    known = {name: place for name, place in site.ap_places.items() if name in kept}
    return Site(site.name, list(map(thinned, site.survey)), list(map(thinned, site.test)), known)


def against_aps(data: Path | None) -> Iterator[Panel]:
    counts = (10, 20, 30, 60, 90, 120)
    for site in (sites.rest_area("line"), *sites.real(data, "library-3-months")):
        groups = [[with_aps(site, count, seed) for seed in range(SEEDS)] for count in counts]
        rows = {method: [mean_error(group, method) for group in groups] for method in AIRPORT_METHODS}
        yield curves(f"Error against APs: {site.name}", "APs", "mean error (m)", counts, rows)


def four_scenes(data: Path | None) -> Iterator[Panel]:
    simulated = {scene: [sites.rest_area(scene, seed) for seed in range(SEEDS)] for scene in sites.SCENES}
    real = {site.name: [site] for site in sites.real(data, "office", "corridor", "library-3-months")}
    for kind, groups in (("simulated scenes", simulated), ("real sites", real)):
        if groups:
            rows = {
                name: [percent_near(group, name) for group in groups.values()] for name in AIRPORT_METHODS
            }
            yield curves(f"Within 1.5 m: {kind}", "", "share (%)", list(groups), rows)


def against_k(data: Path | None) -> Iterator[Panel]:
    ks = (1, 2, 3, 4, 6, 8, 12)
    for group in ([sites.room(seed) for seed in range(10)], sites.real(data, "office", "corridor")):
        if group:
            rows = {
                method: [mean_error(group, method, k) for k in ks]
                for method in ("knn", "wknn", "modified-knn")
            }
            names = " and ".join(dict.fromkeys(site.name for site in group))
            yield curves(f"Error against K: {names}", "K", "mean error (m)", ks, rows)
