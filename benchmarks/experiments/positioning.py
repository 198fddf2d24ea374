"""Position errors, by the product's own training and engine."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from experiments import sites
from experiments.panels import Panel, curves
from experiments.sites import Site
from wifix import Locator, Scan
from wifix_models import training
from wifix_models.arrays import Floats
from wifix_models.metrics import NEAR_M, Errors
from wifix_models.settings import Settings

AIRPORT_METHODS = {
    "knn": Settings(method="knn"),
    "wknn": Settings(method="wknn"),
    "kpca": Settings(method="kpca"),
    "kda": Settings(method="kda"),
    "paper": Settings(method="paper"),
    "default": Settings(),
}
SEEDS = 3


def errors(group: Sequence[Site], settings: Settings) -> Floats:
    """Metres for every test scan of the sites, NaN for an unknown."""
    models = (training.train(site.survey, settings, site.ap_places) for site in group)
    found = (
        Errors.of(site.test, Locator(model).locate(site.test))
        for site, model in zip(group, models, strict=True)
    )
    return np.concatenate([each.metres for each in found])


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
        rows = {
            name: [float(np.nanmean(errors(group, settings))) for group in groups]
            for name, settings in AIRPORT_METHODS.items()
        }
        yield curves(f"Error against APs: {site.name}", "APs", "mean error (m)", counts, rows)


def four_scenes(data: Path | None) -> Iterator[Panel]:
    simulated = {scene: [sites.rest_area(scene, seed) for seed in range(SEEDS)] for scene in sites.SCENES}
    real = {
        site.name.replace("-3-months", ""): [site]
        for site in sites.real(data, "office", "corridor", "library-3-months")
    }
    for kind, groups in (("simulated scenes", simulated), ("real sites", real)):
        if groups:
            rows = {
                name: [100 * float(np.mean(errors(group, settings) <= NEAR_M)) for group in groups.values()]
                for name, settings in AIRPORT_METHODS.items()
            }
            yield curves(f"Within 1.5 m: {kind}", "", "share (%)", list(groups), rows)


def against_k(data: Path | None) -> Iterator[Panel]:
    ks = (1, 2, 3, 4, 6, 8, 12)
    for group in ([sites.room(seed) for seed in range(10)], sites.real(data, "office", "corridor")):
        if group:
            rows = {
                method: [float(np.nanmean(errors(group, Settings(method=method, k=k)))) for k in ks]
                for method in ("knn", "wknn", "modified-knn")
            }
            names = " and ".join(dict.fromkeys(site.name for site in group))
            yield curves(f"Error against K: {names}", "K", "mean error (m)", ks, rows)
