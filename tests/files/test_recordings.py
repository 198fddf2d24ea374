"""Recordings, whole and damaged, and the limits on any file."""

import gzip
import json
import zlib

import pytest

from wifix_scans import source
from wifix_scans.errors import EmptyFileError, FileError

SCANS = [
    {
        "device": "phone",
        "t": 1767225600.25 + i,
        "bssid": ["0a:11:22:33:44:55"],
        "rssi": [-100],
        "ssid": ["机场"],
    }
    for i in range(3)
]
LINES = [json.dumps(scan, ensure_ascii=False) + "\n" for scan in SCANS]
TEXT = "".join(LINES)


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(LINES[0].encode()) + gzip.compress("".join(LINES[1:]).encode()),
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode("utf-16"),  # as PowerShell's > writes
        "\n \n".join(LINES)[:-1],
        f"# Monday\n{TEXT}",
        json.dumps(SCANS, indent=2),
        json.dumps(SCANS),
        "".join(json.dumps(scan, indent=2) for scan in SCANS),
        TEXT.replace("0a:11:22:33:44:55", "0A-11-22-33-44-55"),
        TEXT.replace(".25", "250"),
        TEXT.replace("1767225600.25", '"2026-01-01T00:00:00.250Z"').replace("-100", '"-100"'),
        TEXT.replace('"device"', '"battery": 80, "device"'),
    ],
    ids=range(12),
)
def test_a_saved_form_reads_the_same(scans, content):
    assert [(s.device, s.t, s.bssid, s.rssi, s.ssid) for s in scans(content)] == [
        tuple(s.values()) for s in SCANS
    ]


def test_a_recording_cut_off_anywhere_gives_its_whole_lines(scans, caplog):
    for cut in range(2, len(LINES[2].encode())):
        caplog.clear()
        assert len(scans(TEXT.encode()[:-cut])) == 2
        assert "line 3: the recording is cut off" in caplog.text


def test_a_gzipped_recording_that_was_never_closed(scans, caplog):
    packer = zlib.compressobj(wbits=31)
    assert len(scans(packer.compress(TEXT.encode()[:-9]) + packer.flush(zlib.Z_SYNC_FLUSH))) == 2
    assert "cut off" in caplog.text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"bssid": ["a"], "rs', "JSON|truncated"),
        ('{"bssid": ["a"], "rssi": [-50, -60]}', "1 entries but `rssi` has 2"),
        ('{"bssid": ["a"], "rssi": [80]}', "rssi"),
        ('{"bssid": [], "rssi": [], "x": 1}', "one of `x` and `y`"),
        ('{"bssid": [], "rssi": [], "more": ' + "[" * 100_000, "recursion|depth"),
        (json.dumps({"bssid": ["a"] * 2001, "rssi": [-50] * 2001}), "2000"),
    ],
    ids=range(6),
)
def test_a_bad_line_is_named(scans, line, cause):
    with pytest.raises(FileError, match=f"survey.csv, line 2: .*({cause})"):
        scans(f"{LINES[0]}{line}\n{LINES[1]}")


def test_a_misnamed_label_is_not_dropped(scans):
    with pytest.raises(FileError, match=r"line 1.*'Floor'.*`floor`"):
        scans('{"bssid": [], "rssi": [], "x": 1, "y": 2, "Floor": 3}\n')


@pytest.mark.parametrize("content", ["", " \n", ",,\n", gzip.compress(b""), '{"bssid": ['], ids=range(5))
def test_an_empty_file_says_so(scans, content):
    with pytest.raises(EmptyFileError, match="empty"):
        scans(content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x1f\x8b\x08" + bytes(range(200)), "gzip"),
        (b"PK\x03\x04 and no more", "workbook"),
        (bytes(range(256))[::-1] * 9, "not text"),
        ("AP1," * 600_000, "limit"),
        ("AP1," * 60_000, "limit"),
    ],
    ids=range(5),
)
def test_other_files_are_refused(scans, content, cause):
    with pytest.raises(FileError, match=cause):
        scans(content)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_size_limit_holds_unpacked_too(scans, monkeypatch, pack):
    monkeypatch.setattr(source, "MAX_BYTES", 10_000)
    with pytest.raises(FileError, match="limit"):
        scans(pack(TEXT.encode() * 100))
