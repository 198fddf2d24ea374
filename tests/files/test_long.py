"""Which rows of a long table make a scan."""

import pytest

from wifix_scans.errors import FileError

TWO = [{"a": -50, "b": -60}, {"a": -51, "b": -61}]


@pytest.mark.parametrize(
    "text",
    [
        "t,ap,rssi\n10,a,-50\n10,b,-60\n12,a,-51\n12,b,-61\n",
        "t,ap,rssi\n10,a,-50\n12,a,-51\n10,b,-60\n12.0,b,-61\n",  # sorted by access point
        "t,ap,rssi\n10.001,a,-50\n10.002,b,-60\n10.501,a,-51\n10.502,b,-61\n",  # each row stamped
        "t,ap,rssi\n10,a,-50\n10,b,-60\n10,a,-51\n10,b,-61\n",  # a coarse clock
        "t,x,y,ap,rssi\n10,1,1,a,-50\n,,,b,-60\n12,1,1,a,-51\n,,,b,-61\n",  # labels given once
        "t,phone,ap,rssi\n10,p,a,-50\n10,q,a,-51\n10,p,b,-60\n10,q,b,-61\n",
        "scan,t,ap,rssi\n1,10,a,-50\n1,13,b,-60\n2,14,a,-51\n2,17,b,-61\n",
        "x,y,ap,rssi\n1,1,a,-50\n1,1,b,-60\n1,1,a,-51\n1,1,b,-61\n",
        "x,y,ap,rssi\n1,1,a,-50\n1,1,a,-51\n1,1,b,-60\n1,1,b,-61\n",
        "room,ap,rssi\nhall,a,-50\ncafe,a,-51\ncafe,b,-61\nhall,b,-60\n",
        "t,ap,rssi\n10,a,-50\n10,b,-60\n10,b,-62\n12,a,-51\n12,b,-61\n",  # a hidden network listed twice
    ],
)
def test_rows_group_into_scans(heard, text):
    assert heard(text) == TWO


def test_android_s_names_and_the_lists_beside_the_levels(scans):
    [s] = scans('BSSID,SSID,frequency,level,age (ms)\na,"Cafe, 2nd",2437,-50,400\nb,,5.18,-60,\n')
    assert (s.rssi, s.ssid, s.mhz, s.age, s.floor) == (
        [-50, -60],
        ["Cafe, 2nd", ""],
        [2437, 5180],
        [0.4, None],
        None,
    )


def test_a_scan_that_heard_nothing(heard):
    assert heard("t,bssid,rssi\n10,,\n12,a,-50\n") == [{}, {"a": -50}]


@pytest.mark.parametrize("address", ["1.23457E+11", "1122334455", "aa:bb:**:**:ee:ff", "aa:bb:cc:dd:ee"])
def test_damaged_addresses_are_refused(scans, address):
    with pytest.raises(FileError, match=r"line 3.*masked or damaged"):
        scans(f"bssid,rssi\n0a:11:22:33:44:55,-50\n{address},-60\n")


def test_rows_that_never_group_are_refused(scans):
    text = "sweep,t,bssid,rssi\n" + "".join(f"{i // 4},{2 * i},ap{i % 4},-50\n" for i in range(12))
    with pytest.raises(FileError, match="scan=NAME"):
        scans(text)
    assert [len(s.rssi) for s in scans(text, scan="sweep")] == [4, 4, 4]
