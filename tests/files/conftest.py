import pytest

from wifix_scans.reader import read


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file, and give its path."""

    def save(content, name="survey.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def scans(saved):
    """Read text or bytes as a file, with `--column` hints as keywords."""
    return lambda content, **columns: read(saved(content), columns)


@pytest.fixture
def heard(scans):
    """Each scan's levels by access point."""
    return lambda content, **columns: [
        dict(zip(s.bssid, s.rssi, strict=True)) for s in scans(content, **columns)
    ]
