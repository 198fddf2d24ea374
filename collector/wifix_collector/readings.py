"""Choosing among the readings of a scan."""

from collections.abc import Sequence
from itertools import compress

from msgspec.structs import replace

from wifix_scans.records import Scan


def keep(scan: Scan, wanted: Sequence[bool]) -> Scan:
    columns = {name: getattr(scan, name) for name in ("bssid", "rssi", "mhz", "age", "ssid")}
    return replace(
        scan, **{name: list(compress(values, wanted)) for name, values in columns.items() if values}
    )


def without_nomap(scan: Scan) -> Scan:
    """Owners ask for a network to be left out of positioning by ending its name in `_nomap`."""
    return keep(scan, [not name.lower().endswith("_nomap") for name in scan.ssid]) if scan.ssid else scan


def freshest(scan: Scan) -> float:
    """The age of the reading that was heard last; 0 where ages are not known."""
    return min((age for age in scan.age or () if age is not None), default=0.0)
