import json

import pytest

from wifix_models import layout
from wifix_models.layout import Anchor, FeatureCollection, Layout, LayoutError, Plan, Storey, zone

# Format version 1, which every later release must open.
STORED = """{
  "version": 1, "name": "Terminal 2",
  "floors": [{"floor": 1, "name": "Departures",
              "plan": {"image": "plans/1.png", "width": 240, "height": 90}}],
  "zones": {"type": "FeatureCollection", "features": [{
    "type": "Feature", "properties": {"name": "Gate 12", "floor": 1, "colour": "red"},
    "geometry": {"type": "Polygon", "coordinates": [[[0, 0], [9, 0], [9, 4], [0, 4], [0, 0]]]}}]},
  "anchor": {"lat": 50.05, "lon": 8.57, "bearing": 20}
}"""


def test_a_stored_description_opens_and_saves_whole(tmp_path):
    site = layout.decode(STORED.encode("utf-8-sig"))
    [gate] = site.zones.features
    assert site.floors == [
        Storey(floor=1, name="Departures", plan=Plan(image="plans/1.png", width=240, height=90))
    ]
    assert (gate.label.name, gate.label.floor, gate.shape.area) == ("Gate 12", 1, 36)
    assert site.anchor == Anchor(lat=50.05, lon=8.57, bearing=20)
    layout.save(site, tmp_path / "site.json")
    assert layout.load(tmp_path / "site.json") == site
    assert json.loads((tmp_path / "site.json").read_text())["zones"] == json.loads(STORED)["zones"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2, "doors": []', "version 2; upgrade"),
        ('"anchor"', '"ancor"', "ancor"),
        ("plans/1.png", "../1.png", "folder"),
        ("plans/1.png", "/plans/1.png", "folder"),
        ("plans/1.png", "1.svg", "png"),
        ('"width": 240', '"width": 0', "width"),
        ("[9, 4], [0, 4]", "[0, 4], [9, 4]", "'Gate 12' is not a simple polygon"),
        ('"name": "Gate 12", ', "", "name"),
        ('"Polygon"', '"Point"', "Point"),
        ('"floors": [', '"floors": [{"floor": 1}, ', "twice"),
        ('"lat": 50.05', '"lat": 95', "lat"),
        ("20}", "20,}", "line 8"),
        pytest.param('"red"', "[" * 100_000, "recursion", id="deep"),
        pytest.param('"red"', " " * layout.MAX_BYTES, "limit", id="large"),
    ],
)
def test_a_faulty_description_is_refused(old, new, cause):
    with pytest.raises(LayoutError, match=cause):
        layout.decode(STORED.replace(old, new).encode())


def test_a_faulty_description_does_not_replace_a_good_one(tmp_path):
    path = tmp_path / "site.json"
    good = Layout(zones=FeatureCollection([zone("Hall", 0, [(0, 0), (5, 0), (5, 5)])]))
    layout.save(good, path)
    with pytest.raises(LayoutError):
        layout.save(Layout(anchor=Anchor(lat=200, lon=0)), path)
    assert layout.load(path) == good
    assert list(tmp_path.iterdir()) == [path]
