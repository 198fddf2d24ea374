"""The site description: floors with their plans, zones, and an anchor to the globe."""

import re
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

import msgspec
import shapely
from msgspec import Meta, Struct, field

from wifix_scans.atomic import write_atomically
from wifix_scans.errors import WifixError
from wifix_scans.records import Floor, Metres, Name

VERSION = 1
MAX_BYTES = 8 * 2**20
MAX_ZONES = 10_000
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")  # not SVG, which can hold scripts

Length = Annotated[float, Meta(gt=0, le=1e5)]
Corner = Annotated[list[Metres], Meta(min_length=2, max_length=3)]  # GeoJSON allows a height
Rings = Annotated[list[Annotated[list[Corner], Meta(min_length=3)]], Meta(min_length=1)]


class LayoutError(WifixError, ValueError):
    """A site description that cannot be used."""


class Plan(Struct, kw_only=True, forbid_unknown_fields=True):
    """An image that spans `width` × `height` metres, with its bottom left corner at (`x`, `y`)."""

    image: Annotated[str, Meta(max_length=255)]  # relative to the description's folder
    width: Length
    height: Length
    x: Metres = 0.0
    y: Metres = 0.0

    def __post_init__(self) -> None:
        # The map serves this file, so a description must not be able to name just any.
        path = PurePosixPath(self.image)
        if path.is_absolute() or ".." in path.parts or set(self.image) & set("\\:\0"):
            raise LayoutError(f"the image {self.image!r} must be in the description's folder or below it")
        if path.suffix.lower() not in IMAGE_SUFFIXES:
            raise LayoutError(f"the image {self.image!r} must be one of {', '.join(IMAGE_SUFFIXES)}")


class Storey(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    floor: Floor
    name: Name | None = None
    plan: Plan | None = None


class Anchor(Struct, kw_only=True, forbid_unknown_fields=True):
    """(`x`, `y`) lies at (`lat`, `lon`), and the y axis points `bearing` degrees clockwise from north."""

    lat: Annotated[float, Meta(ge=-89, le=89)]
    lon: Annotated[float, Meta(ge=-180, le=180)]
    x: Metres = 0.0
    y: Metres = 0.0
    bearing: Annotated[float, Meta(ge=-360, le=360)] = 0.0


class Polygon(Struct, tag=True):
    coordinates: Rings


class MultiPolygon(Struct, tag=True):
    coordinates: Annotated[list[Rings], Meta(min_length=1)]


class Label(Struct):
    name: Name
    floor: Floor = 0


class Zone(Struct, tag="Feature"):
    """A GeoJSON feature in the site's metres. Properties besides `name` and `floor` are kept as they are."""

    properties: dict[str, Any]
    geometry: Polygon | MultiPolygon

    def __post_init__(self) -> None:
        name, reason = self.label.name, shapely.is_valid_reason(self.shape)
        if reason != "Valid Geometry":
            raise LayoutError(f"the outline of {name!r} is not a simple polygon: {reason}")

    @property
    def label(self) -> Label:
        return msgspec.convert(self.properties, Label, strict=False)

    @property
    def shape(self) -> shapely.Geometry:
        return shapely.force_2d(shapely.geometry.shape(msgspec.to_builtins(self.geometry)))


class FeatureCollection(Struct, tag=True):
    features: Annotated[list[Zone], Meta(max_length=MAX_ZONES)] = []


class Layout(Struct, kw_only=True, forbid_unknown_fields=True):
    version: Annotated[int, Meta(ge=1, le=VERSION)] = VERSION
    name: Name | None = None
    floors: list[Storey] = []
    zones: FeatureCollection = field(default_factory=FeatureCollection)
    anchor: Anchor | None = None

    def __post_init__(self) -> None:
        if len({storey.floor for storey in self.floors}) < len(self.floors):
            raise LayoutError("a floor is described twice")


class _Versioned(Struct):
    version: int = VERSION


def zone(name: str, floor: int, corners: list[tuple[float, float]]) -> Zone:
    """A zone from the corners of its outline."""
    ring = [[float(x), float(y)] for x, y in (*corners, corners[0])]
    return Zone({"name": name, "floor": floor}, Polygon([ring]))


def decode(data: bytes, source: object = "site description") -> Layout:
    if len(data) > MAX_BYTES:
        raise LayoutError(f"{source}: larger than the limit of {MAX_BYTES >> 20} MB")
    try:
        text = data.decode("utf-8-sig")
        version = msgspec.json.decode(text, type=_Versioned, strict=False).version
        if version <= VERSION:
            return msgspec.json.decode(text, type=Layout, strict=False)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        offset = re.search(r"\(byte (\d+)\)$", str(error))
        line = f", line {len(data[: int(offset[1]) + 1].splitlines())}" if offset else ""
        raise LayoutError(f"{source}{line}: {error}") from None
    raise LayoutError(f"{source}: has format version {version}; upgrade wifix to open it")


def load(path: Path) -> Layout:
    with path.open("rb") as file:
        return decode(file.read(MAX_BYTES + 1), path)


def save(layout: Layout, path: Path) -> None:
    """Replace the file in one step, and only with what `load` would accept."""
    data = msgspec.json.encode(layout)
    decode(data, path)
    indented = msgspec.json.format(data) + b"\n"
    write_atomically(path, indented if len(indented) <= MAX_BYTES else data)
