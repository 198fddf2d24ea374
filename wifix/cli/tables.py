"""Zone events, occupancy and CSV on standard output."""

import csv
import sys
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import astuple

from wifix.cli.output import printable, write_lines
from wifix_scans.records import Position, ZoneEvent


def show_events(batches: Iterable[Sequence[ZoneEvent]]) -> None:
    for batch in batches:
        if not sys.stdout.isatty():
            write_lines(batch)
            continue
        for e in batch:
            reason = f" ({e.reason})" if e.reason else ""
            print(f"{printable(e.device):24} {e.t or 0:14.1f} {e.event:5} {printable(e.zone + reason)}")


def show_occupancy(zones: Mapping[str, Sequence[str]]) -> None:
    if not sys.stdout.isatty():
        write_lines([{"zone": zone, "count": len(names), "devices": names} for zone, names in zones.items()])
        return
    print(f"{'zone':24} {'count':>6}  devices")
    for zone, names in zones.items():
        some = ", ".join(names[:5]) + ", …" * (len(names) > 5)
        print(f"{printable(zone):24} {len(names):6}  {printable(some)}")


def write_csv(batches: Iterable[Sequence[Position]]) -> None:
    writer = csv.writer(sys.stdout)
    writer.writerow(Position.__struct_fields__)
    for batch in batches:
        writer.writerows([as_text(v) if type(v) is str else v for v in astuple(p)] for p in batch)


def as_text(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return "'" * name.lstrip().startswith(("=", "+", "-", "@")) + printable(name)
