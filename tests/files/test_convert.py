"""`wifix convert`, as users run it."""

import gzip
import os
import pty

import pytest

from wifix_scans.errors import FileError

TABLE = "Rechts;Hoch;0A-11-22-33-44-55;Bx;By\n1,5;2;-50;-40;-41\n"
HINTS = [f"--column={hint}" for hint in ("x=Rechts", "y=Hoch", "skip=Bx", "skip=By")]
DUMP = (
    "Latest scan results:\n"
    "  BSSID              Frequency   RSSI  Flags             SSID\n"
    f"  be:ef:00:12:34:56  {2437:9}  {-47:5}  {'[ESS]':16}  机场\n"
    f"  be:ef:00:12:34:57  {5180:9}  {-80:5}  {'[ESS]':16}  Cafe\n\n"
)


def test_files_of_every_kind_become_one_recording_that_converts_to_itself(wifix, saved):
    piped = gzip.compress(b'{"device": "p", "t": 5, "bssid": ["a"], "rssi": [-60], "age": [900]}\n')
    done = wifix("convert", saved(TABLE), "-", saved(DUMP, "dump.txt"), *HINTS, input=piped)
    table, recording, dump = done.lines
    assert table == {"device": "unnamed", "bssid": ["0a:11:22:33:44:55"], "rssi": [-50], "x": 1.5, "y": 2}
    assert (recording["age"], dump["rssi"], dump["ssid"]) == ([900], [-47, -80], ["机场", "Cafe"])
    assert wifix("convert", "-", input=done.out).out == done.out


def test_a_fault_in_any_file_prints_no_scans(wifix, saved):
    done = wifix("convert", saved("AP1\n-50\n"), saved("AP1\n-50\nweak\n", "bad.csv"), status=1)
    assert done.out == ""
    assert "bad.csv, line 3: 'weak' in column 'AP1' is not a number" in done.err


def test_a_terminal_gets_a_preview_in_which_names_stay_text(wifix, saved):
    screen, terminal = pty.openpty()
    wifix("convert", saved("device,AP1,Ebene\n\x1b[2Jp,-50,1\n"), stdout=terminal, stderr=terminal)
    shown = os.read(screen, 10_000).decode()
    os.close(screen)
    os.close(terminal)
    assert all(text in shown for text in ("\\x1b[2Jp", "AP1 -50", "not reading 'Ebene'"))


def test_dumps_as_they_are_saved(scans):
    assert scans(DUMP.replace("\n", "\r\n").encode("utf-16"))[0].ssid == ["机场", "Cafe"]
    assert scans(DUMP.encode().replace(b"Cafe", b"Caf\xe9"))[0].ssid == ["机场", "Caf\ufffd"]
    with pytest.raises(FileError, match=r"survey.csv: .*masks"):
        scans(DUMP.replace("00:12", "**:**"))
