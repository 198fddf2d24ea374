"""`wifix evaluate`."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wifix.cli.files import Columns, column_hints, read_scans
from wifix.cli.options import Layout
from wifix.cli.output import progress_bar
from wifix_scans.atomic import write_atomically
from wifix_scans.errors import WifixError
from wifix_scans.records import Scan

if TYPE_CHECKING:
    from wifix.evaluation.runs import Trainer
    from wifix_models.model import Model

app = typer.Typer()
log = logging.getLogger(__name__)


@app.command()
def evaluate(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="[MODEL|SURVEY]... RECORDING", help="The last file holds the labelled scans."),
    ],
    method: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A method of `train` to try on the survey; repeatable, or `all`."),
    ] = None,
    folds: Annotated[
        int | None,
        typer.Option(min=2, help="Cross-validate all the files as one survey. Default for one file: 5."),
    ] = None,
    aps: Annotated[Path | None, typer.Option(help="Known AP places, as for `train`.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Makes the folds and the training repeatable.")] = 0,
    floor_height: Annotated[
        float, typer.Option(min=0, metavar="METRES", help="Count this much for each wrong floor.")
    ] = 0,
    report: Annotated[Path, typer.Option("--report", "-o", help="The HTML report.")] = Path(
        "wifix-report.html"
    ),
    no_report: Annotated[bool, typer.Option("--no-report", help="Only print the figures.")] = False,
    errors: Annotated[
        Path | None, typer.Option(help="Write each scan's error to this .csv or .jsonl file.")
    ] = None,
    layout: Layout = None,
    column: Columns = None,
) -> None:
    """Measure accuracy against labelled scans, and write a report with plots.

    * `wifix evaluate MODEL RECORDING` tests a model. Give several models to compare them.

    * `wifix evaluate SURVEY RECORDING --method all` trains on the survey first.

    * `wifix evaluate SURVEY` cross-validates, holding out whole points or walks.
    """
    from wifix.cli import evaluation_output
    from wifix.evaluation import runs
    from wifix_models import model_file
    from wifix_models.layout import load as load_layout

    if errors:
        _check_output(errors, ".csv", ".jsonl")
        if errors.is_file() and not evaluation_output.is_export(errors):
            raise WifixError(f"{errors} holds something else, so it is kept: give --errors another name")
    if not no_report:
        _check_output(report, ".html", ".htm")
        if layout:
            load_layout(layout)  # refuse before training, not after
    saved = [path for path in files if model_file.is_model(path)]
    if files[-1] in saved:
        raise WifixError(f"{files[-1]} is a model; labelled scans come last: wifix evaluate MODEL RECORDING")
    recordings = [path for path in files if path not in saved]
    if saved and (method or folds or aps):
        raise WifixError(
            "--method, --folds and --aps train afresh, so they need a survey in place of the model"
        )

    if saved:
        models = {str(path): model_file.load(path) for path in saved}
        evaluation = runs.on_recording(models, read_scans(recordings, column), floor_height)
    elif folds or len(files) == 1:
        trainers, survey = _trainers(method, aps, seed, column), read_scans(files, column)
        evaluation = runs.cross_validate(trainers, survey, folds or 5, seed, floor_height)
    else:
        trainers, survey = _trainers(method, aps, seed, column), read_scans(files[:-1], column)
        runs.labelled(test := read_scans(files[-1:], column))  # refuse before training, not after
        evaluation = runs.on_recording(
            {name: train(survey) for name, train in trainers.items()}, test, floor_height
        )

    evaluation_output.show(evaluation)
    # Both files show where people were, so only their owner may read them.
    if errors:
        write_atomically(errors, evaluation_output.per_scan(evaluation, errors.suffix.lower()), 0o600)
    if not no_report:
        from wifix.evaluation.report import html

        write_atomically(report, html(evaluation, files[-1].name, layout), 0o600)
        log.info("Report: %s", report)


def _check_output(path: Path, *suffixes: str) -> None:
    if path.suffix.lower() not in suffixes:
        raise WifixError(f"cannot write {path}: its name must end in {' or '.join(suffixes)}")
    if not path.parent.is_dir():
        raise WifixError(f"cannot write {path}: there is no folder {path.parent}")


def _trainers(
    methods: list[str] | None, aps: Path | None, seed: int, column: Columns
) -> "dict[str, Trainer]":
    from wifix_models import training
    from wifix_models.settings import METHODS, Settings
    from wifix_scans.lists import read_aps

    names = [name.strip() for option in methods or METHODS[:1] for name in option.split(",")]
    if wrong := set(names) - {*METHODS, "all"}:
        raise WifixError(f"no method is called {min(wrong)!r}; there are {', '.join(METHODS)} and all")
    known = read_aps(aps, column_hints(column)) if aps else None

    def train(method: str, survey: Sequence[Scan]) -> "Model":
        with progress_bar() as show:
            settings = Settings(method=method, seed=seed)
            model: Model = training.train(
                survey, settings, known, lambda stage, done: show(f"{method}: {stage}", done)
            )
        return model

    return {name: partial(train, name) for name in (METHODS if "all" in names else names)}
