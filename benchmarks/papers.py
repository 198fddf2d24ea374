"""Redraw the two papers' experiments: tables on standard output, plots in one picture.

python benchmarks/papers.py [--data DIR] [--out papers.png] [EXPERIMENT...]

DIR holds the real sites office, corridor and library-3-months. Without it, only the simulations run.
"""

import argparse
from pathlib import Path

from matplotlib.figure import Figure

from experiments import positioning, signals

EXPERIMENTS = {
    "crowd": signals.crowd,
    "ranging": signals.ranging_errors,
    "aps": positioning.against_aps,
    "scenes": positioning.four_scenes,
    "time": signals.training_time,
    "k": positioning.against_k,
}
COLUMNS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("experiments", nargs="*", help=f"among {', '.join(EXPERIMENTS)}; default: all")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--out", type=Path, default=Path("papers.png"))
    args = parser.parse_args()
    if wrong := set(args.experiments) - set(EXPERIMENTS):
        parser.error(f"no experiment is called {min(wrong)}")
    for folder in filter(None, (args.data, args.out.parent)):
        if not folder.is_dir():
            parser.error(f"there is no folder {folder}")

    panels = []
    for name in args.experiments or EXPERIMENTS:
        for panel in EXPERIMENTS[name](args.data):
            print(panel.table(), flush=True)
            panels.append(panel)
    rows = -(-len(panels) // COLUMNS)
    figure = Figure((5 * COLUMNS, 3.6 * rows), layout="constrained")
    for number, panel in enumerate(panels, 1):
        axes = figure.add_subplot(rows, COLUMNS, number, title=panel.title)
        panel.draw(axes)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(args.out, dpi=80)
    print(f"Plots: {args.out}")


if __name__ == "__main__":
    main()
