"""Places as a target."""

from typing import Any

import numpy as np
from sklearn.utils import check_array

from wifix_models.arrays import Floats


def as_places(y: Any) -> Floats:
    """Rows of x, y and floor, from rows that may have no floor."""
    if np.ndim(y) != 2 or np.shape(y)[1] not in (2, 3):
        raise ValueError(f"y needs the columns x, y and perhaps floor; its shape is {np.shape(y)}")
    given = check_array(y, dtype=np.float64, input_name="y")
    if (given[:, 2:] % 1).any():
        raise ValueError("the third column of y is the floor, and must hold whole numbers")
    return np.pad(given, ((0, 0), (0, 3 - given.shape[1])))
