"""Where the experiments run: real sites, and simulations of the papers' own."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from sites import read_site
from wifix import Scan, Scans
from wifix.simulation import Terminal, radio
from wifix.simulation.terminal import SCAN_INTERVAL, SURVEY_START

# The airport paper's figure of its scenes is not available. These are ten points 1 m apart, in four shapes.
SCENES = {
    "line": [(i, 0) for i in range(10)],
    "block": [(i % 5, i // 5) for i in range(10)],
    "corner": [(max(i - 4, 0), max(4 - i, 0)) for i in range(10)],
    "ring": [(x, y) for x in range(4) for y in range(3) if x in (0, 3) or y in (0, 2)],
}
LOUNGE = (114, 31)  # in gate 12


class Site(NamedTuple):
    name: str
    survey: list[Scan]
    test: list[Scan]
    ap_places: dict[str, tuple[float, float, int]]


def real(data: Path | None, *names: str) -> list[Site]:
    return [Site(name, *read_site(data / name)) for name in names] if data else []


def rest_area(scene: str, seed: int = 0) -> Site:
    """The airport paper's survey: over 120 APs in earshot, 100 scans a point. Tests are beside the points."""
    terminal, points = Terminal(seed, aps=320, hotspots=0), np.add(SCENES[scene], LOUNGE)
    beside = np.repeat(points, 2, axis=0) + np.random.default_rng(seed).uniform(-0.7, 0.7, (20, 2))
    test = [
        scan
        for visit, point in enumerate(beside)
        for scan in terminal.stand([point], 20, SURVEY_START + 86_400 + 70 * visit, f"visit-{visit}")
    ]
    return Site("simulated rest area", terminal.stand(points, 100), test, terminal.ap_places)


def room(seed: int) -> Site:
    """The modified KNN paper's: 20 m × 15 m, 100 points, six APs at random, each with its own noise."""
    rng = np.random.default_rng(seed)
    aps, noise = rng.uniform(0, (20, 15), (6, 2)), rng.uniform(1, 6, 6)
    names = [f"AP{i + 1}" for i in range(6)]

    def stand(points: np.ndarray) -> list[Scan]:
        return Scans(
            Scan(
                device=f"visit-{visit}",
                t=SURVEY_START + i * SCAN_INTERVAL,
                bssid=names,
                rssi=levels,
                x=x,
                y=y,
            )
            for visit, (x, y) in enumerate(points.tolist())
            for i, levels in enumerate(
                rng.normal(-40 - radio.path_loss(points[visit], aps), noise, (10, 6)).tolist()
            )
        )

    grid = np.array([(1 + 2 * i, 0.75 + 1.5 * j) for i in range(10) for j in range(10)])
    return Site("simulated 20 m × 15 m", stand(grid), stand(rng.uniform(0, (20, 15), (50, 2))), {})
