from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def train(surveys: list[Path], output: Annotated[Path, typer.Option("-o")], aps: Path | None = None) -> None:
    from wifix_models import model_file, training
    from wifix_scans.reader import read

    model_file.save(training.train([s for p in surveys for s in read(p)]), output)


@app.command()
def locate(model: Path, recording: Path) -> None:
    from wifix.cli.output import show_positions
    from wifix_models import model_file
    from wifix_models.engine import Engine
    from wifix_scans.reader import read

    show_positions(Engine(model_file.load(model)).locate(read(recording)))
