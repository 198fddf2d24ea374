"""The collector's side of adb, against simulated phones."""

import time
from pathlib import Path

import pytest

from support.phones import numbered
from support.waiting import wait_for
from wifix.stack.process import is_listening
from wifix_collector import direct
from wifix_collector.adb_server import AdbServer
from wifix_collector.clock import RunClock
from wifix_collector.fleet import Fleet
from wifix_collector.keys import Signer
from wifix_collector.problems import PhoneError, Problem
from wifix_collector.scanner import Seen
from wifix_scans.errors import WifixError


def has_problem(fleet, phone, problem):
    def found():
        error = fleet.phones[phone.address].problem
        return error if error and error.problem is problem else None

    return wait_for(found, lambda: f"{problem}; there is {fleet.phones}")


@pytest.mark.parametrize(
    ("android", "asked"),
    [
        ("4.4", {"dumpsys wifi", "input keyevent 224", "am start -a android.settings.WIFI_SETTINGS"}),
        ("9", {"dumpsys wifiscanner", "input keyevent 224", "am start -a android.settings.WIFI_SETTINGS"}),
        ("14", {"cmd wifi list-scan-results", "cmd wifi start-scan"}),
    ],
)
def test_each_generation_is_asked_its_own_way_and_no_setting_changes(android, asked, make_phone, start_fleet):
    phone = make_phone(android)
    phone.android.table = numbered(9, age=[500, 500])  # from before the collector started
    _, scans = start_fleet(phone, patience=600)
    phone.hears(numbered(1))
    wait_for(lambda: scans)
    assert {command for command in list(phone.commands) if not command.startswith("getprop")} == asked
    phone.looked_again()
    assert [scan.rssi for scan in scans] == [numbered(1).rssi]


def test_the_table_is_found_where_the_version_does_not_predict_it(make_phone, start_fleet):
    phone = make_phone("7")
    phone.android.generation = phone.android.generation._replace(api_level=27, layout="C")
    _, scans = start_fleet(phone)
    phone.hears(numbered(1))
    assert wait_for(lambda: scans)[0].rssi == numbered(1).rssi


def test_what_counts_as_fresh():
    seen = Seen(looked=0)
    assert not seen.admit(numbered(1, age=[5, 5]), True, now=1)  # an earlier collector may have sent it
    assert not seen.admit(numbered(1, age=[0, 0]), True, now=2)
    assert seen.admit(numbered(2, age=[3, 300]), True, now=3)
    assert not seen.admit(numbered(3, age=[200, 300]), True, now=400)
    assert not seen.admit(numbered(4, age=[0, 0]), False, now=900)  # made at some time while it was unplugged
    assert seen.admit(numbered(5), False, now=901)


def test_a_hung_phone_holds_up_no_other(route, make_phone, start_fleet):
    hung, well = make_phone(), make_phone()
    hung.responds.clear()
    fleet, scans = start_fleet(hung, well, timeout=600)
    wait_for(lambda: hung.commands)
    for n in range(3):
        well.hears(numbered(n))
    wait_for(lambda: len(scans) == 3)
    assert fleet.phones[hung.address].scans == 0


def test_a_hung_phone_times_out_and_comes_back(route, make_phone, start_fleet):
    phone = make_phone()
    phone.responds.clear()
    fleet, scans = start_fleet(phone, timeout=1)
    has_problem(fleet, phone, Problem.LOST)
    phone.responds.set()
    phone.hears(numbered(1))
    wait_for(lambda: scans)


def test_an_unauthorised_phone_works_once_its_user_agrees(route, make_phone, start_fleet):
    phone = make_phone()
    phone.allows.clear()
    fleet, scans = start_fleet(phone, timeout=1)
    has_problem(fleet, phone, Problem.UNAUTHORISED)
    assert not phone.commands
    phone.allows.set()
    phone.hears(numbered(1))
    wait_for(lambda: scans and not fleet.phones[phone.address].problem)


def test_an_unanswered_prompt_is_not_taken_for_a_lost_phone(make_phone, options, monkeypatch):
    monkeypatch.setattr(direct, "PROMPT_S", 0.1)
    phone = make_phone()
    phone.allows.clear()
    host, port = phone.address.split(":")
    link = direct.tcp_link(phone.address, host, int(port), options())
    with pytest.raises(PhoneError, match="not authorised"):
        link.open(lambda: None)
    link.close()


@pytest.mark.parametrize("android", ["4.4", "14"])
def test_stale_scans_and_wifi_off_are_told_apart_and_pass(android, make_phone, start_fleet):
    phone = make_phone(android)
    fleet, scans = start_fleet(phone, patience=0.2)
    has_problem(fleet, phone, Problem.NOTHING_HEARD)
    phone.hears(numbered(1))
    has_problem(fleet, phone, Problem.STALE)
    phone.android.wifi_on = False
    has_problem(fleet, phone, Problem.WIFI_OFF)
    phone.android.wifi_on = True
    phone.hears(numbered(2))
    wait_for(lambda: len(scans) == 2)


def test_phones_come_and_go_on_a_running_server(adb, make_phone, start_fleet):
    fleet, scans = start_fleet()
    assert fleet.problem.problem is Problem.NO_PHONE
    for n in range(2):
        adb.attach(phone := make_phone())
        phone.hears(numbered(n))
        wait_for(lambda n=n: len(scans) > n)
        adb("disconnect", phone.address)
    assert scans[0].device != scans[1].device
    assert adb.alive


def test_no_adb_server_is_started(dead_port):
    with pytest.raises(PhoneError):
        AdbServer(dead_port, 5).states()
    assert not is_listening(dead_port)


def test_a_phone_attached_twice_is_read_once(make_phone, start_fleet):
    phone = make_phone()
    fleet, scans = start_fleet(phones=[phone.address, phone.address.replace("127.0.0.1", "localhost")])
    wait_for(lambda: any(p.problem and p.problem.problem is Problem.TWIN for p in fleet.phones.values()))
    phone.hears(numbered(1))
    phone.looked_again()
    assert len(wait_for(lambda: scans)) == 1


def test_one_name_for_several_phones_is_refused(make_phone, start_fleet):
    with pytest.raises(WifixError, match="PHONE=NAME"):
        start_fleet(make_phone(), make_phone(), names={"": "trolley"})


def test_a_failure_to_store_a_scan_stops_the_fleet(make_phone, options):
    phone = make_phone()
    phone.hears(numbered(1))
    with Fleet(options(phone), lambda scan: Path("/nowhere/file").touch()) as fleet, pytest.raises(OSError):
        fleet.wait(90)


def test_a_key_is_made_private_and_never_replaced(tmp_path):
    path = tmp_path / ".android" / "adbkey"
    assert Signer(path).GetPublicKey() == Signer(path).GetPublicKey()
    assert path.stat().st_mode & 0o077 == 0
    path.write_text("something else")
    with pytest.raises(WifixError, match="not an adb key"):
        Signer(path)
    assert path.read_text() == "something else"


def test_a_step_of_the_clock_starts_a_new_run(monkeypatch):
    clock, real = RunClock(), time.time
    run, t = clock.stamp()
    monkeypatch.setattr(time, "time", lambda: real() - 1)
    same, later = clock.stamp()
    assert same == run and later >= t
    monkeypatch.setattr(time, "time", lambda: real() - 600)
    other, earlier = clock.stamp()
    assert other != run and earlier < t - 500
