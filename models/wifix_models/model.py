"""A trained model."""

import msgspec

from wifix_models.arrays import Floats


class Model(msgspec.Struct, dict=True, kw_only=True):
    id: str = ""
    method: str
    aps: list[str]  # the BSSIDs in use
    points: Floats  # surveyed points: x, y, floor
    expected_error: Floats  # metres, cross-validated, at each point
    error: float  # metres, the cross-validated mean
    ap_places: Floats  # x, y, floor of each AP, given or estimated
    ap_share: Floats  # for each AP, the share of survey scans that heard it
    trained_on: Floats  # sorted `digests` of the survey's scans
    levels: Floats
