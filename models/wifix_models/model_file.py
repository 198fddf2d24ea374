"""The model file: `WIFIXMODEL`, a two-byte format version, then the model as zlib-compressed msgpack.

An array is `[dtype, shape, bytes]`. Nothing in the file is code, so opening one runs nothing.
"""

import zlib
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from wifix_models.model import Model
from wifix_scans.atomic import write_atomically
from wifix_scans.errors import WifixError

MAGIC = b"WIFIXMODEL"
VERSION = 1
MAX_BYTES = 2 << 30  # unpacked


def encode(model: Model) -> bytes:
    return msgspec.msgpack.encode(model, enc_hook=_from_array, order="deterministic")


def save(model: Model, path: Path | str) -> None:
    write_atomically(Path(path), MAGIC + VERSION.to_bytes(2) + zlib.compress(encode(model), 1))


def is_model(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def load(path: Path | str) -> Model:
    with Path(path).open("rb") as file:
        if file.read(len(MAGIC)) != MAGIC:
            raise WifixError(f"{path} is not a wifix model, or is damaged; `wifix train` makes one")
        if (version := int.from_bytes(file.read(2))) > VERSION:
            raise WifixError(
                f"{path} is from a newer wifix (format version {version}; this one reads up to {VERSION}), "
                "or is damaged: upgrade wifix"
            )
        packed = file.read()
    try:
        unpacker = zlib.decompressobj()
        data = unpacker.decompress(packed, MAX_BYTES)
        if not unpacker.eof or unpacker.unused_data or not version:
            raise ValueError("its length is wrong")
        return msgspec.msgpack.decode(data, type=Model, dec_hook=_to_array)
    except (zlib.error, ValueError, msgspec.DecodeError, RecursionError) as error:
        raise WifixError(f"{path} is damaged ({error}): copy it again, or train it again") from None


def _from_array(value: np.ndarray[Any, Any] | np.generic) -> object:
    return [value.dtype.str, value.shape, value.tobytes()] if isinstance(value, np.ndarray) else value.item()


def _to_array(_: type, value: Any) -> np.ndarray[Any, Any]:
    dtype, shape, data = value
    return np.frombuffer(data, dtype).reshape(shape)
