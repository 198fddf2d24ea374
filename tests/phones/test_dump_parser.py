import random
from contextlib import suppress

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wifix.simulation.dumps import FLAGS, scanner_dump, table, wifi_dump
from wifix_scans.dumps import DumpError, looks_like_dump, parse_dump, parse_dumps
from wifix_scans.records import MAX_READINGS, Scan

A, B, C = "02:11:22:33:44:01", "02:11:22:33:44:02", "02:11:22:33:44:03"
SCAN = Scan(bssid=[A, B, C], rssi=[-47, -100, -8], mhz=[2437, 5180, 6215], ssid=["[Gate] 12", "", "🛫 出发"])
EMPTY = Scan(bssid=[], rssi=[])
layouts = pytest.mark.parametrize("layout", "ABCD")

# Pieces that look like other parts of a dump, mixed with any characters at all.
pieces = st.sampled_from(
    ["\n", "  ", "[ESS]", "🛫", f"\n{A}", " 2412 -40 1.0", "\nLatest scan results:\n", "\x85"]
)
ssids = st.lists(pieces | st.characters(codec="utf-8", exclude_characters="\r"), max_size=32).map(
    lambda parts: "".join(parts).encode()[:32].decode(errors="ignore")
)


def readings(scan):
    return scan.bssid, scan.rssi, scan.mhz, scan.ssid


@layouts
@settings(max_examples=150)
@given(names=st.tuples(ssids, ssids, ssids), flags=st.sampled_from([FLAGS, "[ESS]", ""]), crlf=st.booleans())
def test_no_ssid_hides_forges_or_changes_a_reading(layout, names, flags, crlf):
    scan = msgspec.structs.replace(SCAN, ssid=list(names))
    text = scanner_dump(table(scan, layout, 1.5, flags), layout)
    (read,) = parse_dumps(text.replace("\n", "\r\n") if crlf else text)
    if layout == "A":  # nothing marks the end of the last row's name
        expected = [*names[:2], names[2].partition("\n")[0]]
    else:  # trailing spaces cannot be told from padding
        expected = [name.rstrip(" ") for name in names]
    assert readings(read) == (scan.bssid, scan.rssi, scan.mhz, expected)
    assert read.age == (None if layout == "A" else [1.5] * 3)


@layouts
def test_damaged_dumps_give_valid_scans_or_a_message(layout):
    rng, whole, parsed = random.Random(layout), scanner_dump(table(SCAN, layout), layout), 0
    for _ in range(1500):
        text = list(whole)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(text))
            text[at : at + rng.choice([0, 1, 1, 9])] = rng.choice("\n\r 09-.,:*[(>_²٣\0") * rng.choice(
                [0, 1, 1, 200]
            )
        with suppress(DumpError):
            for scan in parse_dumps("".join(text)):
                assert msgspec.json.decode(msgspec.json.encode(scan), type=Scan) == scan
                parsed += 1
    assert parsed > 500


@layouts
def test_a_dump_cut_anywhere_never_gives_a_wrong_level(layout):
    text = table(SCAN, layout)
    for end in range(len(text)):
        with suppress(DumpError):
            scan = parse_dump(text[:end])
            assert scan.rssi == SCAN.rssi[: len(scan.rssi)]


@layouts
@pytest.mark.parametrize("flags", [FLAGS, "[ESS]", ""])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\r\n"),
        lambda text: "\n".join(line.strip() for line in text.split("\n")),
        lambda text: text.partition("\n\nLatest native")[0],
    ],
    ids=["windows", "trimmed", "no last line break"],
)
def test_dumps_as_people_save_them(layout, flags, save):
    text = save(scanner_dump(table(SCAN, layout, flags=flags), layout))
    assert looks_like_dump(text)
    assert readings(parse_dump(text)) == readings(SCAN)


@pytest.mark.parametrize(
    ("printed", "age"),
    [("___?___", None), (">1000.0", 1000), ("498,477", 498.477), ("٣٫٥٠٠", 3.5), ("12345.678", 12345.678)],
)
def test_ages(printed, age):
    scan = parse_dump(table(SCAN, "D").replace("  0.000", printed.rjust(7), 1))
    assert scan.age == [age, 0, 0]
    assert scan.ssid == SCAN.ssid


def test_unknown_levels_are_left_out_and_a_hidden_network_counts_once():
    rows = Scan(bssid=[A, B, B], rssi=[0, -60, -62], age=[0, 9, 1], ssid=["", "Staff", ""])
    scan = parse_dump(table(rows, "C"))
    assert (scan.bssid, scan.rssi, scan.age, scan.ssid) == ([B], [-62], [1], ["Staff"])


@pytest.mark.parametrize("text", ["No scan results\n", wifi_dump("", True), scanner_dump("", "D")], ids=len)
def test_no_results_is_an_empty_scan_whatever_other_tables_hold(text):
    assert parse_dumps(text) == [EMPTY]


def test_dumps_saved_in_a_loop_count_each_scan_once():
    later = msgspec.structs.replace(SCAN, rssi=[-50, -90, -8])
    shrunk = Scan(bssid=[A], rssi=[-50])
    text = "".join(wifi_dump(table(scan, "A"), True) for scan in [SCAN, SCAN, later, shrunk, later, SCAN])
    assert [scan.rssi for scan in parse_dumps(text)] == [SCAN.rssi, later.rssi, SCAN.rssi]


TOO_MANY = Scan(
    bssid=[f"02:00:00:00:{n // 256:02x}:{n % 256:02x}" for n in range(MAX_READINGS + 1)],
    rssi=[-50] * (MAX_READINGS + 1),
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (wifi_dump(None, True), "wifiscanner"),
        ("Permission Denial: can't dump WifiService from pid=1\n", "Permission Denial"),
        ("Wifi Service is not started\n", "not started"),
        (table(SCAN, "D").replace(B, "02:11:**:**:44:02"), "masks"),
        (table(SCAN, "C").replace("5180", "5 GHz"), "line 3"),
        ("Latest scan results:\n" + table(SCAN, "A").replace("Flags", "Width"), "known layout"),
        (table(TOO_MANY, "D"), "more than"),
    ],
    ids=lambda value: value[:20],
)
def test_unusable_dumps_name_the_cause(text, cause):
    assert looks_like_dump(text)
    with pytest.raises(DumpError, match=cause):
        parse_dump(text)


def test_convert_reads_a_saved_dump(wifix, tmp_path):
    (tmp_path / "dump.txt").write_bytes(wifi_dump(table(SCAN, "A"), True).replace("\n", "\r\n").encode())
    (line,) = wifix("convert", "dump.txt").lines
    assert (line["bssid"], line["rssi"], line["mhz"], line["ssid"]) == readings(SCAN)
