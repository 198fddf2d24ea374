"""An experiment's outcome, as a table and a plot."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from matplotlib.axes import Axes


class Panel(NamedTuple):
    title: str
    columns: Sequence[object]
    rows: Mapping[str, Sequence[float]]
    draw: Callable[[Axes], object]

    def table(self) -> str:
        """In Markdown, with its columns aligned."""
        rows = [["", *map(str, self.columns)], ["---"] * (len(self.columns) + 1)]
        rows += [[name, *(f"{value:.2f}" for value in row)] for name, row in self.rows.items()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = (f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
        return "\n".join([self.title, "", *lines, ""])


def curves(
    title: str,
    xlabel: str,
    ylabel: str,
    xs: Sequence[int] | Sequence[str],
    rows: Mapping[str, Sequence[float]],
) -> Panel:
    def draw(axes: Axes) -> None:
        for name, ys in rows.items():
            axes.plot(xs, ys, "o:" if isinstance(xs[0], str) else "o-", markersize=4, label=name)
        axes.set(xlabel=xlabel, ylabel=ylabel)
        axes.legend(frameon=False, fontsize="small", ncols=2)
        axes.grid(alpha=0.25)

    return Panel(title, xs, rows, draw)
