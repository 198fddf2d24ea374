"""The terminal's networks, and the scans that phones make of them."""

import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from wifix.simulation import building, radio
from wifix.simulation.passengers import Passenger, passenger
from wifix_models.arrays import Floats
from wifix_scans.records import Scan

SURVEY_START = 1_767_225_600.0  # 1 January 2026
SCAN_INTERVAL = 2.0

_CHANNELS = (2412, 2437, 2462, 5180, 5220, 5500, 5745)
_NETWORKS = ("Airport Free WiFi", "Airport Free WiFi", "Airport Staff", "Airline Ops", "Shop Tills", "")
_HOTSPOTS = ("iPhone", "AndroidAP", "Pocket WiFi")


class Terminal:
    """One floor, number 0. The same seed and the same calls give the same scans; threads may share it.

    `crowd` scales the number of people: 0 is an empty building. `bssid`, `ssid` and `mhz` list the fixed
    APs first, then the hotspots that passengers carry about.
    """

    def __init__(self, seed: int = 0, aps: int = 120, hotspots: int = 8, crowd: float = 1.0) -> None:
        self.seed, self.crowd = seed, crowd
        rng = np.random.default_rng(seed)
        mounts = building.grid(min(7.0, 75 / aps**0.5))
        self._aps = rng.permutation(mounts)[:aps] + rng.uniform(-1.5, 1.5, (aps, 2))
        self._shadowing = radio.Shadowing(aps, rng)
        self._carriers = [passenger("", rng) for _ in range(hotspots)]

        makers = [b"\x00\x1a\x1e"] * aps + [b"\xda\xa1\x19"] * hotspots
        serials = rng.choice(1 << 24, len(makers), replace=False).tolist()
        self.bssid = [
            (maker + serial.to_bytes(3)).hex(":") for maker, serial in zip(makers, serials, strict=True)
        ]
        self.ssid: list[str] = [
            *rng.choice(_NETWORKS, aps).tolist(),
            *rng.choice(_HOTSPOTS, hotspots).tolist(),
        ]
        self.mhz: list[int] = rng.choice(_CHANNELS, len(makers)).tolist()
        self._at_one_metre = rng.normal(-36, 2, len(makers)) - 5 * (np.array(self.mhz) > 5000)
        self._at_one_metre[aps:] -= 8

    @property
    def ap_places(self) -> dict[str, tuple[float, float, int]]:
        return {b: (x, y, 0) for b, (x, y) in zip(self.bssid, self._aps.round(2).tolist(), strict=False)}

    def levels(self, places: ArrayLike, times: ArrayLike) -> Floats:
        """dBm with a row for each place and a column for each of `bssid`; NaN is "not heard"."""
        at = np.asarray(places, float).reshape(-1, 2)
        when = np.broadcast_to(np.asarray(times, float), len(at))
        spots, spot = np.unique(at, axis=0, return_inverse=True)
        fixed = radio.path_loss(spots[:, None], self._aps) + building.wall_loss(spots, self._aps)
        moving = [radio.path_loss(at, carrier.places(when)) for carrier in self._carriers]
        loss = np.column_stack([(fixed - self._shadowing(spots))[spot.ravel()], *moving])
        rng = np.random.default_rng([self.seed, zlib.crc32(at.tobytes()), zlib.crc32(when.tobytes())])
        return radio.fade(self._at_one_metre - loss, self.crowd * radio.crowd_density(at, when), rng)

    def scans(
        self, devices: str | Sequence[str], places: ArrayLike, times: ArrayLike, labelled: bool = False
    ) -> list[Scan]:
        """A scan at each place. One device or one time serves for all. Labels are the true places."""
        at = np.asarray(places, float).reshape(-1, 2)
        names = [devices] * len(at) if isinstance(devices, str) else devices
        when = np.broadcast_to(np.asarray(times, float), len(at)).tolist()
        scans = []
        for name, t, place, row in zip(names, when, at.round(2).tolist(), self.levels(at, when), strict=True):
            heard = np.flatnonzero(~np.isnan(row)).tolist()
            scan = Scan(
                device=name,
                t=t,
                bssid=[self.bssid[i] for i in heard],
                rssi=row[heard].astype(int).tolist(),
                mhz=[self.mhz[i] for i in heard],
                ssid=[self.ssid[i] for i in heard],
            )
            if labelled:
                (scan.x, scan.y), scan.floor = place, 0
            scans.append(scan)
        return scans

    def scan(self, device: str, x: float, y: float, t: float) -> Scan:
        return self.scans(device, [(x, y)], t)[0]

    def stand(
        self, points: ArrayLike, scans: int, start: float = SURVEY_START, device: str = "surveyor"
    ) -> list[Scan]:
        """Labelled scans from standing at each point in turn, with half a minute between points."""
        at = np.asarray(points, float).reshape(-1, 2)
        arrivals = start + np.arange(len(at)) * (scans * SCAN_INTERVAL + 30)
        times = arrivals[:, None] + np.arange(scans) * SCAN_INTERVAL
        return self.scans(device, np.repeat(at, scans, axis=0), times.ravel(), labelled=True)

    def survey(self, spacing: float = 4.0, scans: int = 3) -> list[Scan]:
        """A standing survey of the whole floor on a grid."""
        return self.stand(building.grid(spacing), scans)

    def passengers(self, count: int) -> list[Passenger]:
        """The same people first, however many are asked for."""
        rng = np.random.default_rng([self.seed, 1])
        return [passenger(f"passenger-{number + 1}", rng) for number in range(count)]

    def walk(self, count: int = 1, seconds: float = 60, start: float = SURVEY_START + 86_400) -> list[Scan]:
        """A labelled recording of `count` passengers, in order of time."""
        people, times = self.passengers(count), start + np.arange(0, seconds, SCAN_INTERVAL)
        places = np.stack([person.places(times) for person in people], axis=1)
        return self.scans(
            [p.name for p in people] * len(times), places, np.repeat(times, count), labelled=True
        )
