"""Who, when and where."""

import pytest

from wifix_scans.errors import FileError, WifixError
from wifix_scans.reader import read_all

NEW_YEAR = 1767225600


def test_ujiindoorloc_s_columns(scans):
    a, b, c = scans(
        "WAP001,WAP002,LONGITUDE,LATITUDE,FLOOR,BUILDINGID,SPACEID,RELATIVEPOSITION,USERID,PHONEID,TIMESTAMP\n"
        "100,-104,-7600.25,4864900.5,2,0,106,2,1,14,1371700000\n"
        "0,100,-7350.5,4864800.125,0,2,201,1,9,14,1371700001\n"
        "100,100,-7351,4864801,0,2,201,1,3,7,1371700002\n"
    )
    assert (a.bssid, a.rssi, a.x, a.y, a.floor, a.t) == (
        ["WAP002"],
        [-104],
        -7600.25,
        4864900.5,
        2,
        1371700000,
    )
    assert (b.rssi, c.rssi) == ([0], [])
    assert [s.device for s in (a, b, c)] == ["14-1", "14-9", "7"]


def test_sodindoorloc_s_columns(scans):
    header = "MAC1,MAC2,ECoord,NCoord,FloorID,BuildingID,SceneID,UserID,PhoneID,SampleTimes\n"
    [s] = scans(header + "-48,100,45.5,17.25,1,1,1,4,3,30\n")
    assert (s.bssid, s.x, s.y, s.floor, s.device, s.t) == (["MAC1"], 45.5, 17.25, 1, "3", None)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "1767225600",
            "1767225600000",
            "1767225600000000",
            "1.7672256e+18",
            '"1,767,225,600"',
            "20260101000000",
        ),
        *("2026-01-01T00:00:00Z", "2026-01-01 01:00:00+01:00", "2026-01-01T00:00", "2026/01/01 00:00:00"),
        *(
            "01.01.2026 00:00:00",
            "12/31/2025 7:00 PM -0500",
            "31/12/2025 23:00 -0100",
            "1 Jan 2026 00:00 UTC",
        ),
    ],
)
def test_times(scans, text):
    assert scans(f"time,AP1\n{text},-50\n")[0].t == NEW_YEAR


def test_times_that_the_header_or_a_hint_explains(scans):
    assert scans("time (ms),AP1\n2500,-50\n")[0].t == 2.5
    assert scans("date,time,AP1\n2026-01-01,00:00:07,-50\n")[0].t == NEW_YEAR + 7
    assert scans("t,AP1\n02/01/2026 00:00,-50\n", dates="dmy")[0].t == NEW_YEAR + 86400


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("t,AP1\n02/01/2026 00:00,-50\n", "line 2.*dates=dmy"),
        ("t,AP1\n1.76723E+12,-50\n", "line 2.*rounded"),
        ("t,AP1\n31:05.2,-50\n", "line 2.*not a time"),
        ("t,AP1\n2026-01-01 00:00 CST,-50\n", "line 2.*zone"),
        ("t,AP1\n46023.41667,-50\n46023.41669,-50\n", "count of days"),
        ("t,AP1\n-5,-50\n", "line 2"),
        ("x,y,AP1\n1,2,-50\n3,,-50\n", "line 3.*no value in column 'y'"),
        ("x,y,floor,AP1\n1,2,1,-50\n3,4,,-50\n", "line 3.*no value in column 'floor'"),
        ("x,y,floor,AP1\n1,2,Mezzanine,-50\n", "line 2.*not a floor"),
        ("x,Hoch,AP1\n1,2,-50\n", "--column y=NAME"),
        ("x,y,x,AP1\n1,2,3,-50\n", "two columns"),
        ('x,y,AP1\n"1,234",2,-50\n', "line 2.*thousands"),
        ("x;y;AP1\n01. Mai;2;-50\n", "line 2.*not a number"),
        ("x;y;AP1\n12.345.678;2;-50\n3;2;-50\n", "km apart"),
        ("x,y,AP1\n1,5,2,5,-50\n", "line 2: has 5 cells"),
        ("x,y,AP1,AP2\n1,2,-50,-60\n1,2,-5", "line 3: has 3 cells"),
        ('x,y,AP1\n1,2,-50\n"1,2,-50\n1,2,-50\n', "line 3.*quote"),
        ("x (px),y (px),AP1\n100,200,-50\n", "pixels"),
        ("x,y,z,AP1\n1,2,0,-50\n1,2,3.7,-50\n", "floor=z"),
        ("lon,lat,AP1\n8.57,50.05,-50\n", "degrees"),
        ("x,y,AP1\n8.5701,50.0502,-50\n8.5704,50.0507,-50\n", "degrees"),
        ("device,AP1\nphone,-50\nPHONE,-50\n", "line 3.*one device or two"),
        ("device,AP1\n3.56938E+14,-50\n", "line 2.*rounded"),
        ("x,y,AP1\n", "empty"),
    ],
)
def test_what_could_be_misread_is_refused(scans, text, cause):
    with pytest.raises(FileError, match=f"survey.csv.*{cause}"):
        scans(text)


@pytest.mark.parametrize(
    ("text", "hints"),
    [
        ("x;y;AP1\n1.234,5;2,125;-50\n", {}),
        ("x\ty\tAP1\n1234,5\t2,125\t-50\n", {}),
        ('x,y,AP1\n"1,234.5",2.125,-50\n', {}),
        ("true_x_mm,PosY (mm),AP1\n1234500,2125,-50\n", {}),
        ("x,y,AP1\ncm,cm,dBm\n123450,212.5,-50\n", {}),
        ("x (px),y (px),AP1\n2469,4.25,-50\n", {"unit": 0.5}),
        ("lon,lat,x,y,AP1\n8.5,50.1,1234.5,2.125,-50\n", {}),
        ("x,Rechts,Hoch,AP1\n7,1234.5,2.125,-50\n", {"x": "rechts", "y": "Hoch"}),
    ],
)
def test_coordinates_come_out_in_metres(scans, text, hints):
    [s] = scans(text, **hints)
    assert (s.x, s.y) == (1234.5, 2.125)


def test_one_number_shows_that_points_separate_thousands(scans):
    [s] = scans("x;y;AP1\n-7.515;4.864.889;-50\n")
    assert (s.x, s.y) == (-7515, 4864889)


def test_degrees_are_measured_from_the_given_origin(scans):
    [s] = scans("latitude,longitude,AP1\n45.001,10.001,-50\n", origin="45,10")
    assert (s.x, s.y) == pytest.approx((78.847, 111.132), abs=0.002)  # a degree at 45°, from geodetic tables


def test_floors_as_lifts_name_them(scans):
    assert [s.floor for s in scans("level,AP1\nB2,-50\nG,-50\nL1,-50\n2F,-50\n3.0,-50\n")] == [-2, 0, 1, 2, 3]


def test_buildings_with_coordinates_of_their_own(scans):
    text = "building,x,y,AP1\nA,0,0,-50\nA,30,20,-51\nB,1,1,-52\nB,25,22,-53\n"
    with pytest.raises(FileError, match="'A' and 'B' overlap"):
        scans(text)
    assert [s.rssi for s in scans(text, only="B")] == [[-52], [-53]]
    assert len(scans(text, skip="building")) == 4


def test_timed_scans_of_no_named_device_are_not_one_phone(saved):
    paths = [saved("t,AP1\n1,-50\n2,-60\n"), saved('{"t": 3, "bssid": [], "rssi": []}\n', "more.jsonl")]
    assert len({s.device for s in read_all(paths)}) == 3
    assert {s.device for s in read_all(paths, {"phone": "mine"})} == {"mine"}


@pytest.mark.parametrize(
    ("hints", "cause"),
    [({"x": "Eest"}, "no column 'eest'"), ({"colour": "red"}, "colour"), ({"levels": "bars"}, "bars")],
)
def test_a_mistyped_hint_is_named(scans, hints, cause):
    with pytest.raises(WifixError, match=cause):
        scans("x,y,AP1\n1,2,-50\n", **hints)
