"""Any survey comes back as it was written, and no damage to a file gives anything but a clear error."""

import csv
import io
from contextlib import suppress

import msgspec
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from wifix_scans.errors import FileError
from wifix_scans.lists import read_ap_names, read_aps, read_points
from wifix_scans.reader import read
from wifix_scans.records import Scan

quick = settings(
    max_examples=150, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)

APS = [f"0a:11:22:33:44:{i:02x}" for i in range(4)]
metres = st.integers(-4000, 4000).map(lambda eighths: eighths / 8)
readings = st.dictionaries(st.sampled_from(APS), st.integers(-94, -20), min_size=2)
surveys = st.lists(st.tuples(metres, metres, st.integers(-2, 9), readings), min_size=1, max_size=6)
SAMPLES = [
    b"t,device,bssid,ssid,rssi,mhz,age,x,y,floor\n2026-01-01T00:00:00Z,p,0a:11:22:33:44:55,Cafe,-50,2437,1,1.5,2,0\n",
    b"lon;lat;building;z;date;time;AP1;AP2\n1000,5;2;A;1;13/1/2026;10:00:00;-50;100\n1003;4;B;1;;;-100;-60\n",
    b'{"device":"p","t":5,"bssid":["a"],"rssi":[-50],"x":1,"y":2}\n{"bssid":[],"rssi":[]}\n',
]
pieces = st.sampled_from([b"", *(bytes([c]) for c in b',;\t\n\r"-.:e9%#\0\xff {[')]) | st.text(
    max_size=4
).map(str.encode)


@quick
@given(
    surveys,
    st.sampled_from(",;\t"),
    st.sampled_from(["", "100", "-110", "NaN"]),
    st.booleans(),
    st.booleans(),
)
def test_a_written_table_reads_back(scans, survey, separator, mark, commas, wide):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator)
    writer.writerow(["t", "x", "y", "floor", *(APS if wide else ["bssid", "rssi"])])
    for t, (x, y, floor, levels) in enumerate(survey):
        labels = [t, *(f"{v:.4f}".replace(".", "," if commas else ".") for v in (x, y)), floor]
        rests = [[levels.get(ap, mark) for ap in APS]] if wide else levels.items()
        writer.writerows([*labels, *rest] for rest in rests)
    assert [
        (s.x, s.y, s.floor, dict(zip(s.bssid, s.rssi, strict=True))) for s in scans(file.getvalue())
    ] == survey


@settings(quick, max_examples=400)
@given(
    st.sampled_from(SAMPLES), st.lists(st.tuples(st.integers(0, 120), st.integers(0, 6), pieces), max_size=4)
)
def test_damage_gives_valid_scans_or_a_clear_error(saved, content, edits):
    for at, length, piece in edits:
        content = content[:at] + piece + content[at + length :]
    path = saved(content)
    for reader in (read_aps, read_points, read_ap_names):
        with suppress(FileError):
            reader(path)
    with suppress(FileError):
        scans = read(path)
        assert msgspec.json.decode(msgspec.json.encode(scans), type=list[Scan]) == scans
