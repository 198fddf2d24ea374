"""The one step that both `locate` and the worker run."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from wifix_models.kernels import squared_distances
from wifix_models.model import Model
from wifix_models.order import Order, Turn
from wifix_models.windows import summarise
from wifix_models.wknn import by_inverse_distance
from wifix_models.zones import ZoneMemory, Zones
from wifix_scans.records import Position, Scan, ZoneEvent


class State(msgspec.Struct, array_like=True):
    model: str
    order: Order
    zone: ZoneMemory
    window: list[tuple[list[int], list[float]]]


class Step(NamedTuple):
    states: dict[str, bytes]  # of the devices with a live scan
    positions: list[Position]  # one a scan, in order
    live: list[bool]  # False for a late or repeated scan
    events: list[ZoneEvent]


class Engine:
    def __init__(self, model: Model, zones: Zones | None = None) -> None:
        self.model, self.zones = model, zones
        self.column = {b: i for i, b in enumerate(model.aps)}

    def step(self, states: Mapping[str, bytes | None], scans: Sequence[Scan]) -> Step:
        """Place a batch. `states` is not changed; one from another model or release is safe to pass."""
        open_, windows, live = {}, [], []
        for s in scans:
            if s.device not in open_:
                packed = states.get(s.device)
                open_[s.device] = msgspec.msgpack.decode(packed, type=State) if packed else State("", Order(), ZoneMemory(), [])
            state = open_[s.device]
            turn = state.order.admit(s)
            known = [(self.column[b], v) for b, v in zip(s.bssid, s.rssi) if b in self.column]
            window = [([c for c, _ in known], [v for _, v in known])]
            if turn is Turn.NEXT and state.model == self.model.id and known:
                window = state.window[-1:] + window
            if turn is not Turn.LATE:
                state.window, state.model = window, self.model.id
            windows.append(window)
            live.append(turn is not Turn.LATE)
        w = summarise(windows, len(self.column))
        index, weight = by_inverse_distance(squared_distances(w.dense(w.mean, -100), self.model.levels), 4)
        at = (self.model.points[index] * weight[..., None]).sum(1).round(2).tolist()
        positions = [
            Position(device=s.device, t=s.t, run=s.run, status="ok", x=x, y=y, floor=round(f), accuracy=3.0)
            if n else Position(device=s.device, t=s.t, run=s.run, status="unknown", reason="no known access point")
            for s, (x, y, f), n in zip(scans, at, np.diff(w.indptr))
        ]
        memories = [open_[s.device].zone if on else None for s, on in zip(scans, live)]
        events = self.zones.update(positions, memories) if self.zones else []
        changed = {s.device for s, on in zip(scans, live) if on}
        return Step({d: msgspec.msgpack.encode(open_[d]) for d in changed}, positions, live, events)

    def locate(self, scans: Sequence[Scan]) -> Iterator[list[Position]]:
        """Positions for a whole stream, a batch at a time."""
        states: dict[str, bytes] = {}
        for start in range(0, len(scans), 256):
            step = self.step(states, scans[start : start + 256])
            states.update(step.states)
            yield step.positions
