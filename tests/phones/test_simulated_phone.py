"""Debian's own adb client and server take the simulated phone for a real one."""

import pytest

from support.phones import numbered
from support.waiting import wait_for
from wifix.simulation.adbd import PACKET
from wifix_scans.dumps import parse_dump


def test_adb_reads_the_mate7s_whole_dump(adb, make_phone):
    phone = make_phone("4.4")
    phone.android.table = numbered(1, ssid=["机场贵宾室", ""])
    adb.attach(phone)
    dump = adb("-s", phone.address, "shell", "dumpsys wifi")
    assert 190_000 < len(dump) < 220_000
    assert dump.count(b"\r\n") == dump.count(b"\n")
    assert any(dump[cut] & 0xC0 == 0x80 for cut in range(0, len(dump), PACKET))  # inside a character
    assert parse_dump(dump.decode()).ssid == ["机场贵宾室", ""]
    assert b"model:HUAWEI_MT7_TL10" in adb("devices", "-l")


def test_it_runs_no_shell(adb, make_phone, tmp_path):
    adb.attach(phone := make_phone())
    assert b"not found" in adb("-s", phone.address, "shell", f"touch {tmp_path}/made")
    assert not adb("-s", phone.address, "exec-out", "getprop ro.serialno")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("same_key", [True, False])
def test_it_checks_signatures_so_only_adbs_key_needs_no_second_prompt(
    same_key, adb, make_phone, start_fleet, tmp_path
):
    adb.attach(phone := make_phone())
    _, scans = start_fleet(phone, use_server=False, **({} if same_key else {"key": tmp_path / "other"}))
    phone.hears(numbered(1))
    wait_for(lambda: scans)
    assert len(phone.trusted) == (1 if same_key else 2)
