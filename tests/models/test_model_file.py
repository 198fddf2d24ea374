import json
import random
from pathlib import Path

import pytest

from wifix import load, read
from wifix_models import model_file
from wifix_scans.errors import WifixError

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"


def test_a_model_is_the_same_after_saving(model, model_path, tmp_path):
    model_file.save(model, tmp_path / "again.wifix")
    assert (tmp_path / "again.wifix").read_bytes() == model_path.read_bytes()


def test_any_damage_is_noticed(tmp_path):
    whole, rng, path = (FORMAT_1 / "srkda-wknn.wifix").read_bytes(), random.Random(0), tmp_path / "site.wifix"
    places = [*range(12), *rng.sample(range(14, len(whole) - 8), 30)]
    flipped = [whole[:i] + bytes([whole[i] ^ 0x41]) + whole[i + 1 :] for i in places]
    for data in [*flipped, *(whole[:i] for i in places), whole + b"\n", whole.replace(b"\n", b"\r\n")]:
        path.write_bytes(data)
        with pytest.raises(WifixError, match=r"site\.wifix .*damaged"):
            model_file.load(path)


def test_a_newer_model_asks_for_an_upgrade(tmp_path):
    (tmp_path / "new.wifix").write_bytes(model_file.MAGIC + (model_file.VERSION + 1).to_bytes(2) + b"...")
    with pytest.raises(WifixError, match="upgrade wifix"):
        model_file.load(tmp_path / "new.wifix")


@pytest.mark.parametrize("method", ["srkda-wknn", "paper", "modified-knn"])
def test_files_of_format_1_still_open_and_place_the_walk(method):
    scans, kept = read(FORMAT_1 / "walk.jsonl"), (FORMAT_1 / f"{method}.positions.jsonl").read_text()
    assert len(scans) == 20
    assert all(scan.bssid and scan.mhz and scan.age and scan.ssid and scan.run for scan in scans)
    positions = load(FORMAT_1 / f"{method}.wifix").locate(scans)
    for position, then in zip(positions, map(json.loads, kept.splitlines()), strict=True):
        assert (position.device, position.t, position.floor) == (then["device"], then["t"], then["floor"])
        assert (position.x, position.y) == pytest.approx((then["x"], then["y"]), abs=1)
