"""`wifix train` and `wifix locate`."""

import os
import pty
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version

import pytest


def on_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "wifix", *map(str, arguments)]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env={**os.environ, "TERM": "xterm"}):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # Linux's way to say that the other end has closed
            while more := os.read(ours, 65536):
                shown += more
    os.close(ours)
    return shown.decode()


def test_train_then_locate(wifix, tmp_path, terminal, survey_path, walk_path, walk):
    (tmp_path / "deny.txt").write_text(terminal.bssid[0].upper() + "\n")
    [report] = wifix("train", survey_path, "-o", "site.wifix", "--deny", "deny.txt", "--k", 20).lines
    assert report["left_out"][terminal.bssid[0]] == "on the deny list"
    assert report["settings"]["k"] == 20
    assert 0 < report["error"] < 10
    positions = wifix("locate", "site.wifix", "-", input=walk_path.read_bytes()).lines
    assert [(p["device"], p["t"], p["status"]) for p in positions] == [(s.device, s.t, "ok") for s in walk]


def test_explain_shows_the_window_and_the_neighbours(wifix, model_path, walk_path, walk):
    first, *_, last = wifix("locate", model_path, walk_path, "--explain").lines
    levels = dict(zip(walk[0].bssid, walk[0].rssi, strict=True))
    assert all(radio["mean"] == levels[radio["bssid"][0]] for radio in first["window"])
    assert any(radio["std"] > 0 for radio in last["window"])
    assert sum(neighbour["weight"] for neighbour in last["neighbours"]) == pytest.approx(1, abs=0.1)


def test_a_terminal_gets_a_progress_bar_and_tables(tmp_path, survey_path, walk_path):
    trained = on_a_terminal("train", survey_path, "-o", tmp_path / "site.wifix")
    assert "Cross-validating" in trained
    assert "Mean error on held-out scans" in trained
    located = on_a_terminal("locate", tmp_path / "site.wifix", walk_path, "--explain")
    assert all(word in located for word in ("device", "passenger-1", "heard", "near"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "notes.txt"], "is not a model"),
        (["-o", "missing/site.wifix"], "no folder"),
        (["-o", "site.wifix", "--method", "magic"], "choose from srkda-wknn"),
        (["-o", "site.wifix", "--k", "0"], "k cannot be 0"),
    ],
)
def test_train_refuses_with_the_cause_and_harms_nothing(wifix, tmp_path, survey_path, options, cause):
    (tmp_path / "notes.txt").write_text("mine")
    assert cause in wifix("train", survey_path, *options, status=1).err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("notes.txt", "mine")]


def test_locate_with_its_files_swapped_says_which_is_not_a_model(wifix, model_path, walk_path):
    assert f"{walk_path} is not a wifix model" in wifix("locate", walk_path, model_path, status=1).err


def test_version(wifix):
    assert wifix("--version").out == f"wifix {version('wifix')}\n"
