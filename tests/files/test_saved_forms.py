"""One survey, saved in the ways that people and programs save it, always reads the same."""

import gzip
import io
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from wifix_scans.errors import FileError

A, B, C = "0a:11:22:33:44:55", "be:ef:00:12:34:56", "12:34:56:78:90:12"
WIDE = f"x,y,floor,{A},{B},{C}\n0.5,3,0,-41,-67,\n6.25,3,0,-58,,-83\n9,-1.5,2,,-49,-72\n"
LONG = f"""scan,x,y,floor,bssid,rssi
1,0.5,3,0,{A},-41
1,0.5,3,0,{B},-67
2,6.25,3,0,{A},-58
2,6.25,3,0,{C},-83
3,9,-1.5,2,{B},-49
3,9,-1.5,2,{C},-72
"""
SURVEY = [(0.5, 3, 0, {A: -41, B: -67}), (6.25, 3, 0, {A: -58, C: -83}), (9, -1.5, 2, {B: -49, C: -72})]


def plain(scans):
    return [(s.x, s.y, s.floor, dict(zip(s.bssid, s.rssi, strict=True))) for s in scans]


def frame(text):
    return pd.read_csv(io.StringIO(text))


def workbook(merged=(), **sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(file)
    return file.getvalue()


def cells(text):
    table = frame(text).astype(object)
    return [list(table.columns), *table.where(table.notna(), None).to_numpy().tolist()]


FORMS = {
    "as it is": lambda text: text,
    "Windows line ends": lambda text: text.replace("\n", "\r\n"),
    "old Mac line ends": lambda text: text.replace("\n", "\r"),
    "no last line end": lambda text: text[:-1],
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16 with tabs": lambda text: text.replace(",", "\t").encode("utf-16"),
    "UTF-16 unmarked": lambda text: text.encode("utf-16-le"),
    "Windows-1252 title": lambda text: f"Relevé du hall d'arrivée\n{text}".encode("cp1252"),
    "GBK title": lambda text: f"机场航站楼无线信号测量\n{text}".encode("gbk"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lambda text: frame(text).to_csv(index=False, decimal=","),
    "bars": lambda text: text.replace(",", "|"),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "NumPy's savetxt": lambda text: "# " + frame(text).to_csv(index=False, sep=" ", na_rep="nan"),
    "titles": lambda text: f'sep=,\n"Hall B, east",\nDevice,Pixel\n,,,\n\n{text},,,\n',
    "comments": lambda text: f"# made on Monday\n{text}# end\n",
    "total": lambda text: text + "Total,1,2,3,4,5\n",
    "header again": lambda text: text + text.splitlines()[0] + "\n",
    "capitals": lambda text: text.upper(),
    "dashed addresses": lambda text: text.replace(":", "-"),
    "bare addresses": lambda text: text.replace(":", ""),
    "Cisco's addresses": lambda text: text.replace(A, "0a11.2233.4455"),
    "macOS drops zeros": lambda text: text.replace(A, A[1:]),
    "named addresses": lambda text: text.replace(A, f"Lobby ({A})"),
    "typographic minus": lambda text: text.replace("-", "−"),
    "units in cells": lambda text: text.replace("-41", "-41 dBm"),
    "pandas with its index": lambda text: frame(text).to_csv(),
    "pandas twice": lambda text: frame(frame(text).to_csv()).to_csv(),
    "R": lambda text: frame(text).to_csv(na_rep="NA", quoting=2).replace(A, "X" + A.replace(":", ".")),
    "another column": lambda text: frame(text).assign(note="checked", temperature=-25).to_csv(index=False),
    "gzip": lambda text: gzip.compress(text.encode()),
    "xlsx": lambda text: workbook(data=cells(text)),
    "xlsx with notes": lambda text: workbook(notes=[["Read me"]], data=[["Hall B"], [], *cells(text)]),
    "gzipped xlsx": lambda text: gzip.compress(workbook(data=cells(text))),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("table", [WIDE, LONG], ids=["wide", "long"])
def test_a_saved_form_reads_the_same(scans, table, form):
    assert plain(scans(FORMS[form](table))) == SURVEY


def test_a_header_in_two_rows(scans):
    assert plain(scans("x,y,floor,Signal,,\n" + WIDE.replace("x,y,floor", ",,"))) == SURVEY


def test_rows_that_leave_out_empty_last_cells(heard):
    assert heard("x,y,AP1,AP2\n0,0,-50\n1,0,-60\n2,0,,-70\n") == [{"AP1": -50}, {"AP1": -60}, {"AP2": -70}]


def test_cells_merged_downwards_hold_for_each_row(scans):
    assert plain(scans(workbook(merged=["C2:C5", "D2:D5"], data=cells(LONG)))) == SURVEY


def test_a_workbook_s_dates_and_numbers(scans):
    rows = [
        ["time", "x", "y", "bssid", "rssi"],
        [datetime(2026, 1, 1, 0, 0, 5), 1.234, "2,5", 123456789012, -50],
    ]
    [scan] = scans(workbook(data=rows))
    assert (scan.t, scan.x, scan.y, scan.bssid) == (1767225605, 1.234, 2.5, [C])


def test_a_workbook_s_error_cell_is_not_taken_for_blank(scans):
    with pytest.raises(FileError, match="sheet 'data', line 2: '#REF!'"):
        scans(workbook(data=[["x", "y", "AP1"], [1, 2, "#REF!"]]))


def test_one_of_several_sheets_must_be_picked(scans):
    book = workbook(train=cells(WIDE), test=cells(WIDE)[:2])
    with pytest.raises(FileError, match="sheet=NAME"):
        scans(book)
    assert plain(scans(book, sheet="Test")) == SURVEY[:1]


def test_a_workbook_with_a_far_off_cell_is_refused(scans):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD1048576"] = "x", 1
    book.save(file)
    with pytest.raises(FileError, match="limit"):
        scans(file.getvalue())
