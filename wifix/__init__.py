"""Wi-Fi indoor positioning. These names load on first use, so the command line imports no SciPy."""

from importlib import import_module
from typing import TYPE_CHECKING

_HOMES = {
    "LSSVM": "wifix.estimators.lssvm",
    "SRKDA": "wifix.estimators.srkda",
    "SRKDAWKNN": "wifix.estimators.srkda_wknn",
    "Locator": "wifix.locator",
    "load": "wifix.locator",
    "Scans": "wifix.scans",
    "read": "wifix.scans",
    "Position": "wifix_scans.records",
    "Scan": "wifix_scans.records",
    "WifixError": "wifix_scans.errors",
}
__all__ = [
    "LSSVM",
    "SRKDA",
    "SRKDAWKNN",
    "Locator",
    "Position",
    "Scan",
    "Scans",
    "WifixError",
    "load",
    "read",
]

if TYPE_CHECKING:
    from wifix.estimators.lssvm import LSSVM
    from wifix.estimators.srkda import SRKDA
    from wifix.estimators.srkda_wknn import SRKDAWKNN
    from wifix.locator import Locator, load
    from wifix.scans import Scans, read
    from wifix_scans.errors import WifixError
    from wifix_scans.records import Position, Scan
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'wifix' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return __all__
