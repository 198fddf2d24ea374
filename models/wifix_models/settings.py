"""What `train` can be told."""

import msgspec

METHODS = ("srkda-wknn", "paper", "knn", "wknn", "modified-knn", "kpca", "kda")


class Settings(msgspec.Struct, kw_only=True, frozen=True):
    method: str = METHODS[0]
    seed: int = 0
    k: int | None = None
    window: int | None = None  # scans
