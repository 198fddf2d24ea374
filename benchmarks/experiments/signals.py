"""The experiments that need no positions: crowds, ranging and training time."""

import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from experiments import sites
from experiments.panels import Panel, curves
from wifix import Scans
from wifix.evaluation.plots import draw_cdf
from wifix.simulation import Terminal
from wifix_models import ranging
from wifix_models.arrays import Floats
from wifix_models.kernels import gaussian
from wifix_models.papers import projections
from wifix_models.survey import windows_of
from wifix_models.windows import Sliding, Windows

RANGERS = {
    "mean": ("lssvm", ["mean"]),
    "log-mean": ("lssvm", ["log-mean"]),
    "mean, log-mean": ("lssvm", ["mean", "log-mean"]),
    "mean, std": ("lssvm", ["mean", "std"]),
    "mean, log-mean, std": ("lssvm", ["mean", "log-mean", "std"]),
    "SPM": ("spm", []),
    "BPM": ("bpm", []),
}
FOLDS = WINDOW = 10


def crowd(data: Path | None) -> Iterator[Panel]:
    """No real site says how crowded it was, so this shows what the simulation assumes."""
    heard = {
        name: Terminal(hotspots=0, crowd=crowd).levels([sites.LOUNGE] * 1000, np.arange(1000) * 2.0)
        for name, crowd in (("sparse", 0.1), ("crowded", 1.5))
    }
    strongest = np.nan_to_num(heard["sparse"], nan=-100).mean(axis=0).argmax()
    levels = {name: table[~np.isnan(table[:, strongest]), strongest] for name, table in heard.items()}

    def draw(axes: Axes) -> None:
        for name, values in levels.items():
            axes.hist(values, np.arange(values.min(), values.max() + 2) - 0.5, alpha=0.6, label=name)
        axes.set(xlabel="dBm", ylabel="scans")
        axes.legend(frameon=False)

    rows = {name: [values.mean(), values.std()] for name, values in levels.items()}
    yield Panel("One AP at one place: simulated", ["mean dBm", "deviation"], rows, draw)


def inverted_spm(seen: Windows, metres: Floats, unseen: Windows) -> Floats:
    """The textbook way: fit the level to log(distance), then solve for the distance. It magnifies noise."""
    slope, at_one_metre = np.polyfit(np.log10(np.maximum(metres, 0.5)), seen.mean, 1)
    return np.power(10, (unseen.mean - at_one_metre) / slope, dtype=float)


def ranging_errors(data: Path | None) -> Iterator[Panel]:
    terminal = Terminal(hotspots=0)
    simulated = sites.Site("simulated terminal", terminal.survey(6, 10), [], terminal.ap_places)
    for site in (simulated, *sites.real(data, "office", "corridor")):
        survey = Scans(site.survey)
        ap_places = np.array([site.ap_places[name] for name in survey.aps])
        windows = windows_of(survey, {name: i for i, name in enumerate(survey.aps)}, Sliding(WINDOW))[0]
        metres, groups = ranging.true_distances(windows, survey.places, ap_places), survey.groups
        fold = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % FOLDS
        parts = defaultdict(list)
        for number in range(FOLDS):
            held = fold[windows.row] == number
            seen, unseen = windows.keep(np.flatnonzero(~held)), windows.keep(np.flatnonzero(held))
            for name, (model, features) in RANGERS.items():
                ranger = ranging.fit(model, seen, metres[~held], features)
                parts[name].append(abs(ranger.distances(unseen) - metres[held]))
            parts["SPM, inverted"].append(abs(inverted_spm(seen, metres[~held], unseen) - metres[held]))
        errors = {name: np.concatenate(folds) for name, folds in parts.items()}
        rows = {name: [e.mean(), np.percentile(e, 90), 100 * (e <= 2).mean()] for name, e in errors.items()}
        yield Panel(
            f"Ranging: {site.name}", ["mean m", "p90 m", "% in 2 m"], rows, partial(draw_cdf, errors=errors)
        )


def training_time(data: Path | None) -> Iterator[Panel]:
    """From the kernel matrix to α, with ten classes as in the paper. The data does not affect the time."""
    sizes = (500, 1000, 2000, 3000)
    rows: dict[str, list[float]] = {"KDA": [], "SRKDA": []}
    for size in sizes:
        survey = Scans(Terminal().stand(np.add(sites.SCENES["line"], sites.LOUNGE), size // 10))
        levels, labels = np.nan_to_num(survey.arrays()[0], nan=-100), np.arange(size) // (size // 10)
        kernel = gaussian(levels, levels, projections.typical_distance(levels))
        for name, solve in (("KDA", projections.kda), ("SRKDA", projections.srkda)):
            start = time.process_time()
            solve(kernel, labels, 0.3)
            rows[name].append(time.process_time() - start)
    yield curves("Training time", "samples", "CPU seconds", sizes, rows)
