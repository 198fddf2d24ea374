"""What `train` can be told. A setting left at None is chosen from the survey."""

from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta

from wifix_scans.errors import WifixError

Method = Literal["srkda-wknn", "paper", "knn", "wknn", "modified-knn", "kpca", "kda"]
Ranging = Literal["lssvm", "spm", "bpm", "off"]
Feature = Literal["mean", "log-mean", "std"]
Positive = Annotated[float, Meta(ge=1e-6, le=1e6)]
Weight = Annotated[float, Meta(ge=0, le=1e3)]
METHODS: tuple[str, ...] = get_args(Method)


class TrainingError(WifixError, ValueError):
    """A survey or a setting that no model can be made from."""


def need(condition: bool, otherwise: str) -> None:
    if not condition:
        raise TrainingError(otherwise)


class Settings(msgspec.Struct, kw_only=True, frozen=True):
    method: str = METHODS[0]
    seed: int = 0
    k: int | None = None  # neighbours
    window: int | None = None  # scans
    window_seconds: float = 30.0
    track: bool | None = None
    kernel_width: float | None = None  # as a multiple of the method's usual one
    ridge: float | None = None
    ranging: str | None = None
    ranging_features: tuple[str, ...] = ("mean", "log-mean")
    smoothing: float | None = None  # of the radio map
    weights: tuple[float, ...] | None = None  # of the evidence: SRKDA, heard, unheard, levels, offset
    allow: frozenset[str] | None = None
    deny: frozenset[str] = frozenset()

    def check(self) -> None:
        for name, allowed in _ALLOWED.items():
            value = getattr(self, name)
            try:
                msgspec.convert(value, allowed)
            except msgspec.ValidationError as error:
                choices = get_args(allowed) if name == "method" else get_args(Ranging) * (name == "ranging")
                cause = f"choose from {', '.join(choices)}" if choices else error
                raise TrainingError(f"{name.replace('_', '-')} cannot be {value!r}: {cause}") from None


_ALLOWED = {
    "method": Method,
    "seed": Annotated[int, Meta(ge=0)],
    "k": Annotated[int, Meta(ge=1, le=1000)] | None,
    "window": Annotated[int, Meta(ge=1, le=100)] | None,
    "window_seconds": Annotated[float, Meta(gt=0, le=300)],
    "kernel_width": Positive | None,
    "ridge": Positive | None,
    "ranging": Ranging | None,
    "ranging_features": Annotated[list[Feature], Meta(min_length=1)],
    "smoothing": Annotated[float, Meta(ge=1e-3, le=100)] | None,
    "weights": tuple[Weight, Weight, Weight, Weight, Weight] | None,
}
