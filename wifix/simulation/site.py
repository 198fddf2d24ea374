"""The simulated terminal's site description."""

from pathlib import Path

from wifix.simulation import building, plan
from wifix_models import layout
from wifix_models.layout import Anchor, FeatureCollection, Layout, Plan, Storey
from wifix_scans.atomic import write_atomically


def write_site(folder: Path) -> Path:
    """Write the description and its plan into a folder. Returns the description's path."""
    picture = Plan(image="departures.png", width=building.WIDTH, height=building.HEIGHT)
    site = Layout(
        name="Simulated terminal",
        floors=[Storey(floor=0, name="Departures", plan=picture)],
        zones=FeatureCollection([layout.zone(name, 0, box.ring) for name, box in building.ZONES.items()]),
        anchor=Anchor(lat=39.13, lon=117.36),  # Tianjin, where the airport paper measured
    )
    write_atomically(folder / picture.image, plan.png())
    layout.save(site, folder / "site.json")
    return folder / "site.json"
