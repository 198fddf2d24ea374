"""The steps of docs/phones.md, read from the page, with a simulated Mate7 in the terminal."""

import math
import re
import shlex
import subprocess
import textwrap
from pathlib import Path

from wifix.simulation.phone import SimulatedPhone
from wifix.stack import home

PAGE = Path(__file__).parents[2] / "docs" / "phones.md"
CORNER = (15, 36)  # the room's (0, 0), in the check-in hall
QUICKLY = "--interval=0.05"


def blocks(language):
    return [
        textwrap.dedent(text) for text in re.findall(rf"```{language}\n(.*?) *```", PAGE.read_text(), re.S)
    ]


def test_from_the_box_to_a_live_position(wifix, adb, terminal, cleanup, tmp_path, monkeypatch):
    doctor, survey, train, up, collect, watch = (
        shlex.split(line)[1:] for line in "".join(blocks("sh")).splitlines()
    )
    (tmp_path / "points.csv").write_text(points := blocks("csv")[0])
    at = [0.0, 0.0]
    phone = SimulatedPhone(lambda t: terminal.scan("any", CORNER[0] + at[0], CORNER[1] + at[1], t), "4.4", 0)
    adb.attach(cleanup.enter_context(phone))  # in place of the cable

    first = wifix(*doctor, status=1).lines[0]
    assert first["status"] == "ok" and "access points" in first["message"]

    surveying = wifix.start(*survey, QUICKLY, stdin=subprocess.PIPE, bufsize=0)
    for name, x, y in (row.split(",") for row in points.splitlines()[1:]):
        surveying.says(f"Go to {name}")
        at[:] = float(x), float(y)
        surveying.stdin.write(b"\n")
    surveying.finish().stdin.close()
    assert "40 scans at 4 places" in surveying.err

    wifix(*train)
    wifix.start(*up, "--port=0").until(home.running)
    for name in ("WIFIX_MQTT", "WIFIX_REDIS"):
        monkeypatch.delenv(name)  # from here on, commands find `wifix up` by themselves
    wifix.start(*collect, "--interval=0.2")
    watching = wifix.start(*watch)
    watching.until(lambda: len(watching.lines) >= 5)
    position = watching.lines[-1]
    assert (position["device"], position["status"]) == ("my-phone", "ok")
    assert math.dist((position["x"], position["y"]), at) < 6
    assert {line["status"] for line in wifix(*doctor).lines} == {"ok"}
