"""Degrees and metres."""

import math

_EQUATOR_M, _ECCENTRICITY_SQUARED = 6_378_137.0, 0.00669437999014  # WGS 84


def metres_per_degree(lat: float) -> tuple[float, float]:
    """Eastwards and northwards, on the plane that touches the ellipsoid at this latitude."""
    squeeze = 1 - _ECCENTRICITY_SQUARED * math.sin(math.radians(lat)) ** 2
    across = math.radians(_EQUATOR_M / math.sqrt(squeeze))
    return across * math.cos(math.radians(lat)), across * (1 - _ECCENTRICITY_SQUARED) / squeeze
