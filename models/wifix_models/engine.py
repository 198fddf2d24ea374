"""The one step that both `locate` and the worker run: scans to windows, to fixes, to tracks, to zones."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from wifix_models import readings, state, tracking, wknn
from wifix_models.folds import Trials
from wifix_models.model import Model
from wifix_models.order import Turn
from wifix_models.srkda_wknn import SrkdaWknn
from wifix_models.state import State
from wifix_models.tracking import Track
from wifix_models.windows import Window, Windows
from wifix_models.zones import Zones
from wifix_scans.records import Position, Scan, ZoneEvent

BATCH = 256
REASONS = None, "off the surveyed map", "too little evidence", "no known access point", "the scan is empty"


class Step(NamedTuple):
    states: dict[str, bytes]  # of the devices with a live scan
    positions: list[Position]  # one a scan, in order
    live: list[bool]  # False for a late or repeated scan
    events: list[ZoneEvent]
    windows: Windows
    neighbours: wknn.Neighbours


class Engine:
    def __init__(self, model: Model, zones: Zones | None = None) -> None:
        self.model, self.zones = model, zones

    def step(self, states: Mapping[str, bytes | None], scans: Sequence[Scan]) -> Step:
        """Place one or more scans. `states` is not changed; one from another model is safe to pass."""
        model = self.model
        devices = {device: state.unpack(states.get(device)) for device in {scan.device for scan in scans}}
        packed = readings.pack(scans, model.radio_of, model.sliding.readings)
        turns, windows, cached = self._slide(devices, scans, packed)
        summary, change = model.sliding.summarise(windows, model.radio_count)
        neighbours = model.locator.match(summary)
        rounds = wknn.MEDIAN_ROUNDS if isinstance(model.locator, SrkdaWknn) else 0
        fixes, radios = wknn.fix(model.locator.places, neighbours, rounds), np.diff(summary.indptr)
        verdict = model.confidence.judge(Trials(fixes, neighbours.cues), radios, packed.strangers)
        faults = np.where(radios == 0, 3, np.where(verdict.too_little, 2, verdict.off_map))
        stirs = tracking.stir(change, model.sliding.noise)
        noisy = min(1, tracking.NOISY_M / model.confidence.radius)

        positions, (east, north), tracked = [], model.origin, model.settings.track
        columns = faults, *fixes.xy.T, verdict.radius, fixes.floor, fixes.floor_share, stirs
        for scan, turn, again, fault, x, y, radius, floor, share, stir in zip(
            scans, turns, cached, *(column.tolist() for column in columns), strict=True
        ):
            device, t = devices[scan.device], scan.t
            if turn is Turn.FRESH:
                device.track = None
            if fault:
                reason = REASONS[fault if scan.bssid else -1]
                positions.append(
                    Position(device=scan.device, t=t, status="unknown", reason=reason, run=scan.run)
                )
                continue
            if tracked and turn is not Turn.LATE and t is not None:
                track, noise = device.track, radius * noisy
                if track is None or t - track.t > tracking.FORGET_S:
                    track = device.track = Track.start(t, x, y, noise, floor, share)
                elif not again:
                    track.follow(t, x, y, noise, floor, share, stir)
                x, y, floor = track.x, track.y, track.floor
                radius *= track.narrowing(noise)
            positions.append(
                Position(
                    device=scan.device,
                    t=t,
                    status="ok",
                    x=round((x + east) * 100) / 100,
                    y=round((y + north) * 100) / 100,
                    floor=floor,
                    accuracy=round(radius * 100) / 100,
                    run=scan.run,
                )
            )

        live = [turn is not Turn.LATE for turn in turns]
        events = []
        if self.zones:
            memories = [
                devices[scan.device].zone if on else None for scan, on in zip(scans, live, strict=True)
            ]
            events = self.zones.update(positions, memories)
        changed = {scan.device for scan, on in zip(scans, live, strict=True) if on}
        return Step(
            {name: state.pack(devices[name]) for name in changed},
            positions,
            live,
            events,
            summary,
            neighbours,
        )

    def _slide(
        self, devices: dict[str, State], scans: Sequence[Scan], packed: readings.Packed
    ) -> tuple[list[Turn], list[Window], list[bool]]:
        """Each scan's turn and window, and whether the phone only repeated its last scan."""
        turns, windows, cached = [], [], []
        model, slide = self.model.id, self.model.sliding.slide
        for scan, heard, ages in zip(scans, packed.readings, packed.ages, strict=True):
            device, member = devices[scan.device], (scan.t or 0.0, heard, ages)
            turn, window, again = device.order.admit(scan), [member], False
            if turn is not Turn.LATE:
                if turn is Turn.FRESH or device.model != model:
                    turn, device.model, device.window = Turn.FRESH, model, []
                if heard:
                    window, again = slide(device.window, member)
                    device.window = window
            turns.append(turn)
            windows.append(window)
            cached.append(again)
        return turns, windows, cached

    def steps(self, scans: Sequence[Scan]) -> Iterator[Step]:
        """A whole stream, a batch at a time."""
        states: dict[str, bytes] = {}
        for start in range(0, len(scans), BATCH):
            step = self.step(states, scans[start : start + BATCH])
            states.update(step.states)
            yield step

    def locate(self, scans: Sequence[Scan]) -> Iterator[list[Position]]:
        return (step.positions for step in self.steps(scans))
