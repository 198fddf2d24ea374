"""Places of access points, points to visit, and allow and deny lists."""

import pytest

from wifix_scans.errors import FileError
from wifix_scans.lists import Point, read_ap_names, read_aps, read_points

A, B = "0a:11:22:33:44:55", "be:ef:00:12:34:56"


@pytest.mark.parametrize(
    "text",
    [
        f"bssid,x,y,floor\n{A},1.5,2,0\nWAP007,-3,4,1\n{B},,,\n",
        "Hall B\n\nMAC address;Level;X (m);Y (m)\n0A-11-22-33-44-55;G;1,5;2\nWAP007;1;-3;4\nTotal;1;-1,5;6\n",
        f"name\tx_cm\ty_cm\tfloor\n{A}\t150\t200\t0\nWAP007\t-300\t400\t1\n",
    ],
)
def test_places_of_access_points(saved, text):
    assert read_aps(saved(text)) == {A: (1.5, 2, 0), "WAP007": (-3, 4, 1)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"bssid,x,y\n{A},1,2\n{A.upper()},3,4\n", "line 3: gives a second place"),
        (f"bssid,x,y\n{A},1\n", "line 2.*'y'"),
        (f"bssid,lat,lon\n{A},50.05,8.57\n", "degrees"),
        (f"{A},1,2,0\n", "header such as bssid,x,y,floor"),
        ("bssid,x,y\n", "empty"),
    ],
)
def test_doubtful_places_are_refused(saved, text, cause):
    with pytest.raises(FileError, match=cause):
        read_aps(saved(text))


def test_points_keep_their_order(saved):
    assert read_points(saved("x, y, floor, name\n5, 2, 1, Gate 12\n-1.5, 2, 0\n")) == [
        Point(5, 2, 1, "Gate 12"),
        Point(-1.5, 2, 0),
    ]
    assert read_points(saved("X Y\n1 2\n")) == [Point(1, 2)]


@pytest.mark.parametrize(
    "text",
    [
        f"# hotspots\n{A.upper()}  # a bus\n\n{B}\n",
        f"{A}, {B}",
        f"{A} {B}\n",
        f"{A},a bus\n{B},my phone\n",
        f"ssid,bssid\nBus,{A}\nMine,{B.replace(':', '')}\n",
    ],
)
def test_lists_of_access_points(saved, text):
    assert read_ap_names(saved(text)) == {A, B}


def test_lists_can_be_empty_or_hold_names(saved):
    assert read_ap_names(saved("")) == set()
    assert read_ap_names(saved("WAP001\nLobby east\n")) == {"WAP001", "Lobby east"}
