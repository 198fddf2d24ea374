"""How fast files are read and converted, beside pandas and the standard library.

    python benchmarks/reading.py [--rows 20000] [--data DIR]

The tables are simulated in UJIIndoorLoc's shape: 529 columns, about 18 access points heard in a row.
"""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import msgspec
import numpy as np
import openpyxl
import pandas as pd

from wifix_scans.reader import read

APS = 520
LABELS = "LONGITUDE,LATITUDE,FLOOR,BUILDINGID,SPACEID,RELATIVEPOSITION,USERID,PHONEID,TIMESTAMP"


def write_wide(path, rows):
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        print(*(f"WAP{i + 1:03}" for i in range(APS)), LABELS, sep=",", file=file)
        for row in range(rows):
            cells = ["100"] * APS
            for ap, level in rng.integers((0, -104), (APS, -30), (18, 2)).tolist():
                cells[ap] = str(level)
            place = f"{-7500 + row // 20 % 97 * 1.37},{4864800 + row // 20 % 89 * 1.73},{row % 4}"
            file.write(f"{','.join(cells)},{place},0,1,2,3,{row % 16},{1371700000 + row}\n")


def write_long(path, scans):
    with path.open("w") as file:
        file.write("t,device,bssid,rssi,x,y,floor\n")
        for s in scans:
            for bssid, rssi in zip(s.bssid, s.rssi, strict=True):
                file.write(f"{s.t},{s.device},{bssid},{rssi},{s.x},{s.y},{s.floor}\n")


def write_workbook(path, table, rows):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    frame = pd.read_csv(table, nrows=rows)
    for row in [list(frame.columns), *frame.to_numpy().tolist()]:
        sheet.append(row)
    book.save(path)


def json_lines(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
        return [json.loads(line) for line in lines]


def read_excel(path):
    return pd.read_excel(path, engine="calamine")


def seconds(call, *arguments, **options):
    start = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - start


def report(name, path, peer_name, peer):
    ours, theirs = seconds(read, path), seconds(peer, path)
    command = [sys.executable, "-m", "wifix", "convert", path]
    whole = seconds(subprocess.run, command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    size = path.stat().st_size / 1e6
    print(f"{name:28} {size:6.1f} {ours:7.2f} {whole:8.2f} {theirs:7.2f} {ours / theirs:6.2f}  {peer_name}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument(
        "--data", type=Path, help="a folder of sites; the largest survey.jsonl.gz is read too"
    )
    arguments = parser.parse_args()
    rows = arguments.rows
    print(f"{'file':28} {'MB':>6} {'read s':>7} {'convert':>8} {'peer s':>7} {'ratio':>6}  peer")
    with tempfile.TemporaryDirectory() as folder:
        wide, other = Path(folder, "wide.csv"), Path(folder, "other")
        for count in (10, 10 * rows, rows):
            write_wide(wide, count)
            report(f"wide CSV, {count:,} rows", wide, "pandas.read_csv", pd.read_csv)
        scans = read(wide)
        write_long(other, scans)
        report(f"long CSV, {sum(len(s.bssid) for s in scans):,} rows", other, "pandas.read_csv", pd.read_csv)
        write_workbook(other, wide, rows // 10)
        report(f"wide xlsx, {rows // 10:,} rows", other, "pandas.read_excel", read_excel)
        other.write_bytes(msgspec.json.Encoder().encode_lines(scans))
        report(f"recording, {rows:,} scans", other, "json.loads", json_lines)
    if arguments.data:
        largest = max(arguments.data.glob("*/survey.jsonl.gz"), key=lambda path: path.stat().st_size)
        report(f"recording, {largest.parent.name}", largest, "json.loads", json_lines)


if __name__ == "__main__":
    main()
