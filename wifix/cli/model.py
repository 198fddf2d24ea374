"""`wifix train` and `wifix locate`."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wifix.cli.files import Columns, column_hints, read_scans
from wifix.cli.options import Layout
from wifix.cli.output import printable, progress_bar, show_positions, write_lines
from wifix_models.settings import METHODS, Settings
from wifix_scans.errors import WifixError

if TYPE_CHECKING:
    from wifix_models.explain import Explained
    from wifix_models.report import Report, Spot

app = typer.Typer()
_USUAL = Settings()


def _fixes(text: str, metavar: str | None = None) -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel="Fix what is otherwise chosen for you")


@app.command()
def train(
    surveys: Annotated[list[Path], typer.Argument(help="Recordings or tables of scans with x and y.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    aps: Annotated[Path | None, typer.Option(help="Known places of access points: bssid,x,y,floor.")] = None,
    method: Annotated[str, typer.Option(help=f"One of {', '.join(METHODS)}.")] = _USUAL.method,
    allow: Annotated[Path | None, typer.Option(help="Use only the access points in this list.")] = None,
    deny: Annotated[Path | None, typer.Option(help="Leave out the access points in this list.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed and survey give the same model.")] = _USUAL.seed,
    column: Columns = None,
    k: Annotated[int | None, _fixes("Neighbours.")] = None,
    window: Annotated[int | None, _fixes("Scans in a device's window, at most.")] = None,
    window_seconds: Annotated[float, _fixes("Age of a window's oldest scan.")] = _USUAL.window_seconds,
    track: Annotated[bool | None, _fixes("Smooth each device's fixes into a track.")] = None,
    kernel_width: Annotated[float | None, _fixes("As a multiple of the method's usual width.")] = None,
    ridge: Annotated[float | None, _fixes("The regression's regularisation.")] = None,
    ranging: Annotated[str | None, _fixes("Distances to APs as features.", "lssvm|spm|bpm|off")] = None,
    ranging_features: Annotated[str, _fixes("LS-SVM's inputs, of mean, log-mean and std.")] = ",".join(
        _USUAL.ranging_features
    ),
    smoothing: Annotated[float | None, _fixes("Of the radio map: 0.01 is sharp, 0.8 smooth.")] = None,
    weights: Annotated[
        tuple[float, float, float, float, float] | None,
        _fixes("Of the evidence for a neighbour.", "SRKDA HEARD UNHEARD LEVELS OFFSET"),
    ] = None,
) -> None:
    """Make a model from a survey, and say how good it is."""
    from wifix_models import model_file, training
    from wifix_models.report import report
    from wifix_scans.lists import read_ap_names, read_aps

    if output.exists() and not model_file.is_model(output) and output.stat().st_size:
        raise WifixError(f"{output} exists and is not a model, so it is kept: give -o another name")
    if not output.absolute().parent.is_dir():
        raise WifixError(f"there is no folder {output.parent} to write the model in")
    settings = Settings(
        method=method,
        seed=seed,
        k=k,
        window=window,
        window_seconds=window_seconds,
        track=track,
        kernel_width=kernel_width,
        ridge=ridge,
        ranging=ranging,
        ranging_features=tuple(name.strip() for name in ranging_features.split(",")),
        smoothing=smoothing,
        weights=weights,
        allow=frozenset(read_ap_names(allow)) if allow else None,
        deny=frozenset(read_ap_names(deny) if deny else ()),
    )
    settings.check()
    known = read_aps(aps, column_hints(column)) if aps else None
    with progress_bar() as progress:
        progress("Reading", 0)
        model = training.train(read_scans(surveys, column), settings, known, progress)
        model_file.save(model, output)
    if sys.stdout.isatty():
        _show_report(report(model), output)
    else:
        write_lines([report(model)])


def _show_report(report: "Report", path: Path) -> None:
    def spot(at: "Spot") -> str:
        return f"({at.x:g}, {at.y:g}) on floor {at.floor}" + (f": {at.error} m" if at.error else "")

    print(f"Wrote {path}: {report.settings.method}, model {report.id}")
    print(f"Survey: {report.scans:,} scans at {report.points:,} points on {len(report.floors)} floor(s)")
    print(f"Access points: {report.aps:,} used, as {report.radios:,} radios")
    for reason, count in Counter(report.left_out.values()).items():
        names = [printable(ap) for ap, why in report.left_out.items() if why == reason]
        print(f"  {count} left out, {reason}: {', '.join(names[:3])}{', …' * (count > 3)}")
    for title, spots in (
        ("Left out as mislabelled: they sound like somewhere else", report.mislabelled),
        ("The survey is thin here; more scans would help most", report.thin),
    ):
        if spots:
            print(f"{title}:", *map(spot, spots[:10]), *["…"] * (len(spots) > 10), sep="\n  ")
    print(f"Mean error on held-out scans: {report.error} m")


@app.command()
def locate(
    model: Annotated[Path, typer.Argument(help="A model from `wifix train`.")],
    recording: Annotated[
        Path, typer.Argument(help="A recording or a table of scans; `-` is standard input.")
    ],
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the window's means and deviations, and the neighbours.")
    ] = False,
    layout: Layout = None,
    column: Columns = None,
) -> None:
    """Print a position for each scan in a file, as the worker would give it."""
    from wifix_models import explain as explaining
    from wifix_models import model_file
    from wifix_models.engine import Engine
    from wifix_models.zones import Zones

    engine, scans = Engine(model_file.load(model), Zones.load(layout)), read_scans([recording], column)
    if explain:
        show_positions(explaining.explain(engine, scans), _show_reasons)
    else:
        show_positions(engine.locate(scans))


def _show_reasons(position: "Explained") -> None:
    for radio in position.window:
        name = printable(radio.bssid[0]) + (f" +{len(radio.bssid) - 1}" if radio.bssid[1:] else "")
        print(f"    heard {name:22} {radio.mean:6.1f} ± {radio.std:4.1f} dBm, weight {radio.weight:.2f}")
    for at in position.neighbours:
        print(f"    near  ({at.x:g}, {at.y:g}) on floor {at.floor}, weight {at.weight:.3f}")
