"""The error CDF and the maps of errors. Matplotlib's objects only: no window opens and no state is shared."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from PIL import Image

from wifix.evaluation.result import Result
from wifix_models.arrays import Floats
from wifix_models.layout import Plan
from wifix_models.metrics import NEAR_M, coordinates

MAX_LINES = 300  # on a map; more would hide it


def draw_cdf(axes: Axes, errors: Mapping[str, Floats]) -> None:
    """NaN is an unknown: it keeps its curve from reaching 100%."""
    curves = [
        axes.step(np.append(0, np.sort(metres)), np.linspace(0, 100, len(metres) + 1), where="post")[0]
        for metres in errors.values()
    ]
    for text in axes.legend(curves, list(errors), loc="lower right", frameon=False).get_texts():
        text.set_parse_math(False)
    widest = max(_percentile(metres, 97) for metres in errors.values())
    axes.set(xlabel="error (m)", ylabel="share within it (%)", xlim=(0, widest * 1.1), ylim=(0, 100))
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)


def cdf(results: list[Result]) -> Figure:
    figure = Figure((9, 4), layout="constrained")
    draw_cdf(figure.subplots(), {result.name: result.errors.metres for result in results})
    return figure


def error_map(result: Result, floor: int, plan: Plan | None, folder: Path) -> Figure:
    """Each true place on a floor, coloured by its mean error, with lines to where some scans were put."""
    truth, found = coordinates(result.scans), coordinates(result.positions)
    here = np.nan_to_num(truth[:, 2]) == floor
    placed = here & ~np.isnan(result.errors.metres)
    width, height = (plan.width, plan.height) if plan else np.ptp(truth[here, :2], axis=0) + 1
    figure = Figure((9, np.clip(7.4 * height / width + 0.7, 3, 8)), layout="constrained")
    axes = figure.subplots()
    if plan:
        with Image.open(folder / plan.image) as picture:
            picture.thumbnail((1400, 1400))
            extent = (plan.x, plan.x + plan.width, plan.y, plan.y + plan.height)
            axes.imshow(picture.convert("RGBA"), extent=extent, alpha=0.3)

    lines = np.stack([truth[placed, :2], found[placed, :2]], axis=1)[:: placed.sum() // MAX_LINES + 1]
    axes.add_collection(LineCollection(list(lines), colors="#64748b", linewidths=0.5, alpha=0.6))
    points, point = np.unique(truth[placed, :2], axis=0, return_inverse=True)
    mean = np.bincount(point.ravel(), result.errors.metres[placed]) / np.bincount(point.ravel())
    size = 12 if len(points) > 500 else 28
    dots = axes.scatter(points[:, 0], points[:, 1], size, mean, cmap="plasma_r", zorder=3)
    dots.set_clim(0, _percentile(result.errors.metres, 95))
    axes.plot(*truth[here & ~placed, :2].T, "kx", markersize=5, zorder=4)
    axes.set(title=f"Floor {floor}", xlabel="x (m)", ylabel="y (m)")
    axes.set_aspect("equal", "box" if plan else "datalim")
    axes.ticklabel_format(useOffset=False, style="plain")
    figure.colorbar(dots, label="error (m)", extend="max", shrink=0.8)
    return figure


def _percentile(metres: Floats, share: float) -> float:
    placed = metres[~np.isnan(metres)]
    return max(float(np.percentile(placed, share)), NEAR_M) if len(placed) else NEAR_M
