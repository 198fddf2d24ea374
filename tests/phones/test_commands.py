"""`wifix survey` and `wifix doctor`, and the messages that `collect` shares with them."""

import os
import signal
import subprocess
from collections import Counter
from itertools import count

import pytest

from support.phones import numbered
from wifix.cli.guide import parse_place
from wifix.simulation.phone import SimulatedPhone
from wifix_collector.problems import Problem
from wifix_scans.errors import WifixError
from wifix_scans.reader import read


@pytest.fixture
def busy_phone(cleanup):
    """The flag for a phone that always has a new scan."""

    def make(android="11"):
        numbers = count()
        phone = SimulatedPhone(lambda t: numbered(next(numbers) % 3000), android, scan_seconds=0)
        return f"--phone={cleanup.enter_context(phone).address}"

    return make


def places(path):
    return Counter((scan.x, scan.y, scan.floor) for scan in read(path))


def test_a_list_of_points_with_two_phones_resumed_and_redone(wifix, busy_phone, tmp_path):
    (tmp_path / "points.csv").write_text("name;x;y\nDoor;0,5;1\nDesk;4;1\nWindow;8;1\n")
    survey = ["survey", "s.jsonl", busy_phone("4.4"), busy_phone(), "--scans=2", "--interval=0.05"]
    first = wifix(*survey, "--points=points.csv", input="\ns\n")  # then input ends: nobody is at the window
    assert places(tmp_path / "s.jsonl") == {(0.5, 1, 0): 4}
    assert "Go to Door (0.5, 1) on floor 0" in first.err and "2 more to go" in first.err
    assert not first.out

    wifix(*survey, "--points=points.csv", input="\nu\n\n\n")
    before = read(tmp_path / "s.jsonl")
    assert places(tmp_path / "s.jsonl") == {(0.5, 1, 0): 4, (4, 1, 0): 4, (8, 1, 0): 4}

    wifix(*survey, "--at=0.5,1", "--redo")
    after = read(tmp_path / "s.jsonl")
    assert after[:8] == before[4:] and len(after) == 12
    assert "Took out 4 scans" in wifix("survey", "s.jsonl", "--undo").err


def test_a_pulled_cable_and_ctrl_c_lose_nothing(wifix, make_phone, tmp_path):
    phone, path = make_phone(), tmp_path / "s.jsonl"
    survey = wifix.start(
        "survey", path, "--at=-1,2,3", "--scans=1000", "--phone", phone.address, "--interval=0.05"
    )
    numbers = count()

    def hear_until(scans):
        survey.until(
            lambda: (
                phone.hears(numbered(next(numbers)))
                or (path.exists() and len(path.read_bytes().splitlines()) >= scans)
            )
        )

    hear_until(2)
    phone.unplug()
    survey.says("was disconnected")
    saved = read(path)
    phone.plug()
    hear_until(len(saved) + 1)
    assert survey.stop(signal.SIGINT) == 0
    assert read(path)[: len(saved)] == saved
    assert list(places(path)) == [(-1, 2, 3)]


def test_on_a_terminal_a_stray_enter_does_not_start_the_next_point(wifix, busy_phone, tmp_path):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"\n\n")
    survey = wifix.start(
        "survey", "s.jsonl", "--at=0,0", "--at=5,0", busy_phone(), "--interval=0.05", stdin=terminal
    )
    survey.says("Go to (0, 0)")
    os.write(keyboard, b"q\n")
    assert "has 0 scans" in survey.finish().err
    os.close(keyboard)
    os.close(terminal)


def test_a_walk_with_typed_waypoints(wifix, make_phone, tmp_path):
    phone = make_phone()
    phone.hears(numbered(0))
    survey = wifix.start(
        "survey",
        "s.jsonl",
        "--walk",
        "--phone",
        phone.address,
        "--interval=0.05",
        stdin=subprocess.PIPE,
        bufsize=0,
    )
    survey.stdin.write(b"nonsense\n0 0 2\n")
    survey.says("is not a point").says("(0, 0) on floor 2: ")
    for n in (1, 2):
        phone.hears(numbered(n))
        phone.looked_again()
    survey.stdin.write(b"10, 20\nq\n")
    survey.finish().stdin.close()
    first, second = read(tmp_path / "s.jsonl")
    assert 0 < first.x < second.x < 10
    assert (second.y, second.floor) == (pytest.approx(2 * second.x, abs=0.01), 2)


@pytest.mark.parametrize("text", ["1,5 2", "1,5 2,5", "1", "1,2,0.5", "1,2,3,4", "nan,1", ""])
def test_a_point_that_could_be_misread_is_refused(text):
    with pytest.raises(WifixError):
        parse_place(text, 0)


def findings(doctor):
    return [(line["check"], line["status"]) for line in doctor.lines]


def test_each_trouble_with_a_phone_has_its_own_message(wifix, make_phone, dead_port):
    troubles = [Problem.TLS_ONLY, Problem.WIFI_OFF, Problem.UNREADABLE, Problem.UNREACHABLE]
    tls, off, masked = make_phone(), make_phone(), make_phone("10")
    tls.tls_only, off.android.wifi_on, masked.android.masked = True, False, True
    masked.android.table = numbered(1)
    flags = [
        f"--phone={address}"
        for address in (tls.address, off.address, masked.address, f"127.0.0.1:{dead_port}")
    ]
    collect, doctor = wifix.start("collect", *flags), wifix("doctor", *flags, "--wait=6", status=1)
    for trouble, line in zip(troubles, doctor.lines, strict=False):
        assert trouble.value in line["message"]
        collect.says(trouble.value)
    assert "masks" in doctor.lines[2]["message"]
    assert findings(doctor)[4:] == [
        ("broker", "fault"),
        ("redis", "fault"),
        ("model", "skipped"),
        ("path", "skipped"),
    ]
    assert "wifix up" in doctor.lines[4]["message"]
    assert all(collect.err.count(trouble.value) == 1 for trouble in troubles)


def test_doctor_finds_a_missing_worker_and_a_damaged_model(wifix, broker, redis_server, tmp_path):
    (tmp_path / "bad.wifix").write_text("not a model")
    doctor = wifix("doctor", "bad.wifix", "--no-phone", status=1)
    assert findings(doctor) == [("broker", "ok"), ("redis", "ok"), ("model", "fault"), ("path", "fault")]
    assert "No worker" in doctor.lines[-1]["message"]


def test_doctor_finds_a_model_of_another_building(wifix, broker, redis_server, model_path, busy_phone):
    wifix.start("worker", model_path).says("ready")
    doctor = wifix("doctor", model_path, busy_phone(), status=1)
    assert "knows no access point" in doctor.lines[-2]["message"]
    assert "cannot be placed" in doctor.lines[-1]["message"]
