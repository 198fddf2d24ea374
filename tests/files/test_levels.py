"""Which columns and cells are signal levels."""

import random

import pytest

from wifix_scans.errors import FileError

HEARD = [{"AP1": -45, "AP2": -71}, {"AP1": -52}, {"AP2": -60}]


def with_mark(mark):
    return f"x,y,AP1,AP2\n0,0,-45,-71\n1,0,-52,{mark}\n2,0,{mark},-60\n"


def weak_site(mark, unheard):
    """Levels that thin out smoothly down to -104, with a share of the cells marked."""
    rng = random.Random(1)
    rows = [
        [None if rng.random() < unheard else round(rng.triangular(-105, -40, -90)) for _ in range(8)]
        for _ in range(400)
    ]
    rows = [row for row in rows if any(row)]
    text = "\n".join(",".join(str(mark if v is None else v) for v in row) for row in rows)
    levels = [{f"AP{i}": v for i, v in enumerate(row) if v is not None} for row in rows]
    return ",".join(f"AP{i}" for i in range(8)) + "\n" + text, levels


@pytest.mark.parametrize(
    "mark",
    [
        "",
        " ",
        "-",
        "NaN",
        "NA",
        "#N/A",
        "null",
        "-inf",
        0,
        -1,
        100,
        "+100.0",
        -100,
        -105,
        -110,
        -127,
        -200,
        -999,
    ],
)
def test_marks_for_not_heard(heard, mark):
    assert heard(with_mark(mark)) == HEARD


@pytest.mark.parametrize("mark", ["", 100, -200])
def test_beside_another_mark_minus_100_is_a_reading(heard, mark):
    assert heard(f"AP1,AP2,AP3\n-100,-104,{mark}\n-100,-110,-50\n") == [
        {"AP1": -100, "AP2": -104},
        {"AP1": -100, "AP2": -110, "AP3": -50},
    ]


@pytest.mark.parametrize(("mark", "unheard"), [("", 0.6), (100, 0.6), (-110, 0.6), (-110, 0.01), ("", 0)])
def test_weak_readings_are_kept(heard, mark, unheard):
    text, levels = weak_site(mark, unheard)
    assert any(-100 in scan.values() for scan in levels)
    assert heard(text) == levels


def test_a_stray_zero_is_not_the_table_s_mark(heard):
    text, levels = weak_site(-110, 0.6)
    assert heard(text + "\n0" + ",-110" * 7) == [*levels, {}]


def test_a_fill_among_weaker_readings(heard):
    text, levels = weak_site(-100, 0.6)
    assert heard(text) == [{ap: v for ap, v in scan.items() if v != -100} for scan in levels]


@pytest.mark.parametrize(("fill", "last_row"), [(-98, ""), (-100, "\n-50,,,,,,,")])
def test_a_doubtful_fill_must_be_settled(heard, fill, last_row):
    text = weak_site(fill, 0.6)[0] + last_row
    with pytest.raises(FileError, match=f"unheard={fill} or --column unheard=none"):
        heard(text)
    assert not any(fill in scan.values() for scan in heard(text, unheard=fill))
    assert any(fill in scan.values() for scan in heard(text, unheard="none"))


def test_a_long_table_lists_what_was_heard(heard):
    assert heard("bssid,rssi\na,-50\nb,-100\nc,100\nd,0\n") == [{"a": -50, "b": -100}]


def test_percent_is_refused_until_named(heard):
    text = "x,y,AP1,AP2\n0,0,100,0\n1,0,80,35%\n"
    with pytest.raises(FileError, match=r"line 3: '80' in column 'AP1'.*percent"):
        heard(text)
    assert heard(text, levels="percent") == [{"AP1": -50}, {"AP1": -60, "AP2": -82.5}]


def test_levels_without_their_sign(heard):
    assert heard(with_mark(100).replace("-", ""), levels="positive") == HEARD


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("bssid,signal (%)\na,100\n", "percent"),
        ("AP1,AP2\n-0.4,-1.2\n-0.9,0\n", "normalised"),
        ("AP1,AP2\n0.4,0.2\n", "not a level in dBm"),
        ("AP1,AP2,Bx\n-50,-60,-43\n", "'Bx' has values like levels"),
        ("AP1,AP2\n-50,weak\n", "line 2: 'weak' in column 'AP2'"),
        ("Lobby,Cafe\n-50,-60\n-51,-61\n-52,oops\n", "line 4: 'oops'"),
        ("0A-11-22-33-44-55,0a:11:22:33:44:55\n-50,-60\n", "one access point"),
        ("ssid1,rssi1,ssid2,rssi2\nCafe,-50,Gate,-60\n", "'Cafe' in column 'ssid1'"),
        ("AP1,1.23457E+11\n-50,-60\n", "1.23457E"),
        ("x,y,AP1 RTT\n1,2,3000\n", "no signal levels"),
        ("1,2,-50,-60\n1,3,-51,-62\n", "header"),
    ],
)
def test_what_is_not_a_level_is_refused(heard, text, cause):
    with pytest.raises(FileError, match=cause):
        heard(text)


def test_other_quantities_are_left_out(heard):
    text = "X,Y,AP1 RTT(mm),AP2 RTT(mm),AP1 RSS(dBm),AP2 RSS(dBm),noise (dBm),magZ,mean_rssi,LOS APs\n"
    assert heard(text + "0,0,-90,100000,-52.0,-200.0,-95,-40,-52,1 2\n") == [{"AP1": -52}]


def test_an_address_is_an_access_point_unless_the_heading_says_otherwise(heard):
    text = "0a11.2acc.4455,Cafe be:ef:00:12:34:56 (ch 6),be:ef:00:12:34:56 noise\n-50,-60,-92\n"
    assert heard(text) == [{"0a:11:2a:cc:44:55": -50, "be:ef:00:12:34:56": -60}]


def test_access_points_with_any_names_are_known_by_their_values(heard):
    text = ",x,y,Lobby,Cafe,Roof,steps\n0,1,2,-50,,,7\n1,1,3,-55,-70,,8\n"
    assert heard(text) == [{"Lobby": -50}, {"Lobby": -55, "Cafe": -70}]


def test_access_points_can_be_named_or_skipped(heard):
    text = "AP1,AP2,Bx\n-50,-60,-43\n"
    assert heard(text, skip="bx") == heard(text, ap="AP*") == [{"AP1": -50, "AP2": -60}]
    assert heard(text, ap="AP*, Bx") == [{"AP1": -50, "AP2": -60, "Bx": -43}]
