"""The model file."""

import hashlib
from pathlib import Path

import msgspec
import numpy as np

from wifix_models.model import Model
from wifix_scans.atomic import write_atomically
from wifix_scans.errors import WifixError


def save(model: Model, path: Path) -> None:
    write_atomically(path, msgspec.msgpack.encode(model, enc_hook=lambda a: [a.dtype.str, a.shape, a.tobytes()]))


def load(path: Path) -> Model:
    data = path.read_bytes()
    try:
        model = msgspec.msgpack.decode(data, type=Model, dec_hook=lambda _, v: np.frombuffer(v[2], v[0]).reshape(v[1]))
    except msgspec.DecodeError:
        raise WifixError(f"{path} is not a wifix model, or is damaged") from None
    model.id = hashlib.sha256(data).hexdigest()[:12]
    return model
