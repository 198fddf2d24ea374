import csv
import math
import os
import pty
import re
import statistics

import pytest
from msgspec.structs import replace

from wifix.evaluation import runs
from wifix.simulation.site import write_site
from wifix_models import training
from wifix_models.settings import Settings

AWKWARD = ["=1+1", "<img src=x onerror=alert(1)>", "[red]\x1b[2J$\\frac$"]


@pytest.fixture(scope="module")
def awkward_path(walk, write_recording):
    scans = [replace(scan, device=AWKWARD[i % 3], floor=i % 2) for i, scan in enumerate(walk)]
    return write_recording([*scans, replace(walk[0], device="deaf", bssid=[], rssi=[], mhz=None, ssid=None)])


def test_the_figures_are_those_of_locate(wifix, model_path, walk_path, walk, tmp_path):
    fixes = wifix("locate", model_path, walk_path).lines
    errors = [math.dist((p["x"], p["y"]), (s.x, s.y)) for p, s in zip(fixes, walk, strict=True)]
    (figures,) = wifix("evaluate", model_path, walk_path, "--no-report").lines
    assert figures["mean"] == pytest.approx(statistics.fmean(errors), abs=1e-3)
    assert figures["by_device"]["passenger-2"]["median"] == pytest.approx(
        statistics.median(errors[1::3]), abs=1e-3
    )
    assert (figures["scans"], figures["trained_on"], list(figures["by_floor"])) == (len(walk), 0, ["0"])
    assert not list(tmp_path.iterdir())


def test_the_report_and_export_are_private_whole_and_keep_names_as_text(
    wifix, model_path, awkward_path, tmp_path
):
    wifix("evaluate", model_path, awkward_path, "--errors", "errors.csv", "--layout", write_site(tmp_path))
    page = (tmp_path / "wifix-report.html").read_text()
    assert re.findall(r'<img src="(.{10})', page) == ["data:image"] * 3  # the CDF and two floors
    assert "&lt;img src=x" in page and "1 unknown" in page and "://" not in page
    rows = list(csv.DictReader((tmp_path / "errors.csv").read_text().splitlines()))
    assert rows[0]["device"] == "'=1+1" and float(rows[0]["error"]) >= 0
    assert (rows[-1]["status"], rows[-1]["error"]) == ("unknown", "")
    assert {(tmp_path / name).stat().st_mode & 0o077 for name in ("errors.csv", "wifix-report.html")} == {0}


@pytest.mark.parametrize("name", ["errors.csv", "errors.jsonl"])
def test_an_export_replaces_an_earlier_one(wifix, model_path, walk_path, awkward_path, tmp_path, name):
    for recording in (walk_path, awkward_path):
        wifix("evaluate", model_path, recording, "--errors", name, "--no-report")
    assert "deaf" in (tmp_path / name).read_text()


def test_a_terminal_gets_tables(wifix, model_path, awkward_path):
    screen, line = pty.openpty()
    wifix("evaluate", model_path, awkward_path, "--no-report", stdout=line, env={"COLUMNS": 120})
    os.close(line)
    shown = ""
    while "honest" not in shown:
        shown += os.read(screen, 1 << 16).decode(errors="replace")
    os.close(screen)
    assert "By device" in shown and "By floor" in shown and "[red]\\x1b[2J" in shown


def test_methods_are_compared_from_a_survey(wifix, survey_path, walk_path):
    lines = wifix(
        "evaluate", survey_path, walk_path, "--method", "knn,kda", "--method", "paper", "--no-report"
    ).lines
    assert [line["method"] for line in lines] == ["knn", "kda", "paper"]
    assert len({line["mean"] for line in lines}) == 3


def test_a_lone_survey_is_cross_validated(wifix, survey_path, survey):
    done = wifix("evaluate", survey_path, "--method", "wknn", "--no-report")
    assert done.lines[0]["scans"] == len(survey) and 2 < done.lines[0]["mean"] < 12
    assert "5 folds" in done.err


def test_cross_validation_holds_out_whole_points_once_each(survey):
    held_out = []

    def train(scans):
        held_out.extend({(s.x, s.y) for s in survey} - {(s.x, s.y) for s in scans})
        return training.train(scans, Settings(method="knn"))

    runs.cross_validate({"knn": train}, survey, folds=3)
    assert sorted(held_out) == sorted({(s.x, s.y) for s in survey})


def test_trained_on_and_unlabelled_scans_are_left_out(model, survey, walk):
    mixed = runs.on_recording({"m": model}, [*survey[:20], *walk, replace(walk[0], x=None, y=None)])
    assert (mixed.trained_on, mixed.results[0].scans, len(mixed.notes)) == (20, walk, 2)
    assert "training errors" in runs.on_recording({"m": model}, survey).notes[0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("MODEL", "labelled scans come last"),
        ("MODEL BARE", "no scan has an x and y"),
        ("MODEL WALK --method knn", "need a survey"),
        ("WALK --method best", "no method is called 'best'"),
        ("MODEL WALK -o MODEL", "must end in .html"),
        ("WALK --errors BARE", "so it is kept"),
        ("MODEL BARE --layout missing.json", "missing.json"),
        ("MODEL WALK --errors e.xlsx", ".csv or .jsonl"),
        ("missing.wifix WALK", "missing.wifix"),
    ],
)
def test_a_mistake_is_explained(wifix, model_path, walk_path, walk, write_recording, arguments, cause):
    paths = {
        "MODEL": model_path,
        "WALK": walk_path,
        "BARE": write_recording([replace(walk[0], x=None, y=None)]),
    }
    assert cause in wifix("evaluate", *(paths.get(word, word) for word in arguments.split()), status=1).err
