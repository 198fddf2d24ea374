"""Survey to model."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from wifix_models.model import Model
from wifix_models.settings import Settings
from wifix_models.survey import digests
from wifix_models.windows import summarise
from wifix_scans.records import Scan


def train(
    scans: Sequence[Scan],
    settings: Settings | None = None,
    ap_places: Mapping[str, tuple[float, float, int]] | None = None,
    progress: Callable[[str, float], None] = lambda stage, share: None,
) -> Model:
    aps = sorted({b for s in scans for b in s.bssid})
    column = {b: i for i, b in enumerate(aps)}
    points, point = np.unique([(s.x, s.y, s.floor or 0) for s in scans], axis=0, return_inverse=True)
    groups = [[] for _ in points]
    for s, p in zip(scans, point):
        groups[p].append(([column[b] for b in s.bssid], s.rssi))
    w = summarise(groups, len(aps))
    levels = w.dense(w.mean, -100)
    return Model(method="wknn", aps=aps, points=points, expected_error=np.full(len(points), 3.0), error=3.0, levels=levels,
                 ap_places=points[levels.argmax(0)], ap_share=(levels > -100).mean(0), trained_on=np.sort(digests(scans)))
