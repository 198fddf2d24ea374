"""A trained model."""

from functools import cached_property

import msgspec

from wifix_models import papers
from wifix_models.arrays import Floats, Ints
from wifix_models.confidence import Confidence
from wifix_models.settings import Settings
from wifix_models.srkda_wknn import SrkdaWknn
from wifix_models.windows import Sliding


class Model(msgspec.Struct, dict=True, kw_only=True):
    id: str
    settings: Settings  # with all that training chose
    aps: list[str]  # the BSSIDs in use
    radios: Ints  # for each AP, its radio: the column that the locator knows it by
    origin: tuple[float, float]  # the locator's places are about this, for float32's sake
    sliding: Sliding
    locator: SrkdaWknn | papers.Locator
    confidence: Confidence

    points: Floats  # surveyed points: x, y, floor
    expected_error: Floats  # metres, cross-validated, at each point
    error: float  # metres, the cross-validated mean
    ap_places: Floats  # x, y, floor of each AP, given or estimated
    ap_share: Floats  # for each AP, the share of survey scans that heard it
    left_out: dict[str, str]  # APs, with the reasons
    mislabelled: Floats  # x, y, floor of the points that were left out
    trained_on: Ints  # sorted `digests` of the survey's scans

    @property
    def method(self) -> str:
        return self.settings.method

    @cached_property
    def radio_of(self) -> dict[str, int]:
        return dict(zip(self.aps, self.radios.tolist(), strict=True))

    @cached_property
    def radio_count(self) -> int:
        return int(self.radios.max()) + 1
