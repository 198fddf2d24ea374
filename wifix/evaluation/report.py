"""One HTML file that needs nothing else to open."""

import base64
import io
from collections import Counter
from pathlib import Path

import jinja2
import numpy as np
from matplotlib.figure import Figure

from wifix.evaluation import plots
from wifix.evaluation.result import HEADINGS, Evaluation
from wifix_models import layout

MAX_MAPS = 12
MAX_ROWS = 25


def html(evaluation: Evaluation, title: str, site: Path | None = None) -> bytes:
    """`site` is a site description, whose plans go under the maps."""
    plans = {storey.floor: storey.plan for storey in layout.load(site).floors} if site else {}
    best = min(evaluation.results, key=lambda result: result.errors.figures().mean or np.inf)
    floors = Counter(scan.floor or 0 for scan in best.scans)
    maps = {
        floor: _embedded(plots.error_map(best, floor, plans.get(floor), site.parent if site else Path()))
        for floor, _ in sorted(floors.most_common(MAX_MAPS))
    }
    tables = evaluation.tables(MAX_ROWS)
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""), autoescape=True, trim_blocks=True
    )
    page = pages.get_template("report.html").render(
        title=title,
        evaluation=evaluation,
        headings=HEADINGS,
        best=tables["Overall"][evaluation.results.index(best)],
        overall=tables.pop("Overall"),
        breakdowns=tables,
        reasons=Counter(p.reason for p in best.positions if p.status != "ok").most_common(MAX_ROWS),
        cdf=_embedded(plots.cdf(evaluation.results)),
        maps=maps,
        floors=len(floors),
    )
    return page.encode(errors="replace")


def _embedded(figure: Figure) -> str:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=150, metadata={"Software": None})
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
