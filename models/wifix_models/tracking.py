"""A device's track: a Kalman filter that asks at each fix whether the phone stands or walks.

Each guess makes its own prediction. They are weighed by how well they foresaw the fix, and merged
(a first-order generalised pseudo-Bayesian filter). Both axes share their variances.
"""

from math import exp

import msgspec
import numpy as np

from wifix_models.arrays import Floats

JITTER = 0.4  # of the radius: the rest of an error persists from scan to scan, and cannot be averaged away
SETTLED = 0.15  # of the radius: what a long stay takes off it
NOISY_M = 6.0  # a usual radius above this comes from the gaps in a sparse survey, not from noise
SPEED2 = 1.0  # a walker's mean squared speed along one axis, m²/s²
TURN_S = 12.0  # how long a walker keeps a heading
SWITCH_S = 40.0  # how long a person keeps standing, or walking
DRIFT = 0.001  # of the jitter's variance, a second: lets a standing phone's mean follow slow change
FORGET_S = 60.0
FLOOR_LEAD, FLOOR_MEMORY_S = 1.5, 20.0


def stir(change: Floats, noise: float | None) -> Floats:
    """How much likelier each change in levels, in dB, is for a walker than for a phone that stands."""
    odds: Floats = np.nan_to_num(np.clip(change / (noise or np.nan), 0.5, 1.5) ** 3, nan=1)
    return odds


class Track(msgspec.Struct, array_like=True, gc=False):
    t: float
    x: float
    y: float
    variance: float
    floor: int
    lead: float  # of the floor, over any other
    walking: float = 0.5  # the chance of it
    vx: float = 0.0
    vy: float = 0.0
    covariance: float = 0.0  # of place and speed
    speed_variance: float = SPEED2

    @classmethod
    def start(cls, t: float, x: float, y: float, radius: float, floor: int, share: float) -> "Track":
        return cls(t, x, y, (JITTER * radius) ** 2, floor, share / 2)

    def narrowing(self, radius: float) -> float:
        """The track's radius, relative to its newest fix's."""
        return 1 - SETTLED * max(0, 1 - self.variance / (JITTER * radius) ** 2)

    def follow(
        self, t: float, x: float, y: float, radius: float, floor: int, share: float, stir: float
    ) -> None:
        """Take in a fix."""
        dt, self.t = t - self.t, t
        noise = (JITTER * radius) ** 2

        self.lead *= exp(-dt / FLOOR_MEMORY_S)
        self.lead += share if floor == self.floor else -share
        if self.lead < 0:
            self.floor = floor
        self.lead = min(abs(self.lead), FLOOR_LEAD)

        # A walker's velocity fades and is renewed (an integrated Ornstein–Uhlenbeck process).
        keep = exp(-dt / TURN_S)
        reach = TURN_S * (1 - keep)
        wander = SPEED2 * TURN_S * (2 * dt - reach * (3 - keep))
        moved = self.variance + reach * (2 * self.covariance + reach * self.speed_variance) + wander
        covariance = keep * (self.covariance + reach * self.speed_variance) + SPEED2 * reach * (1 - keep)
        speed_variance = keep * keep * (self.speed_variance - SPEED2) + SPEED2
        stayed = self.variance + DRIFT * noise * dt

        still_x, still_y = x - self.x, y - self.y
        walk_x, walk_y = still_x - reach * self.vx, still_y - reach * self.vy
        still_scatter, walk_scatter = stayed + noise, moved + noise
        # Student's t, so that one wild fix does not settle the matter.
        still_odds = (1 + (still_x * still_x + still_y * still_y) / (6 * still_scatter)) ** -4 / still_scatter
        walk_odds = (1 + (walk_x * walk_x + walk_y * walk_y) / (6 * walk_scatter)) ** -4 / walk_scatter
        prior = 0.5 + (self.walking - 0.5) * exp(-dt / SWITCH_S)
        walk_odds *= prior * stir
        self.walking = walking = walk_odds / (walk_odds + still_odds * (1 - prior))

        walk_left, still_left = walking * noise / walk_scatter, (1 - walking) * noise / still_scatter
        self.x = x - walk_left * walk_x - still_left * still_x
        self.y = y - walk_left * walk_y - still_left * still_y
        self.variance = walk_left * moved + still_left * stayed
        gain = covariance / walk_scatter
        self.vx, self.vy = keep * self.vx + gain * walk_x, keep * self.vy + gain * walk_y
        self.covariance = walk_left * covariance
        self.speed_variance = speed_variance - gain * covariance
