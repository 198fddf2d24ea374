"""Array types, and the few index tricks that several modules need."""

from typing import Any, TypeAlias

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = "scipy.sparse.csr_array[Any]"


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`start, start + 1, …` for each start and length, joined."""
    ends = np.cumsum(lengths)
    joined: Ints = np.arange(lengths.sum()) + np.repeat(starts - ends + lengths, lengths)
    return joined


def pointers(lengths: Ints) -> Ints:
    """Where each of the runs with these lengths starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths)])


def owners(lengths: Ints) -> Ints:
    """For runs of these lengths, the run that each element is in."""
    return np.repeat(np.arange(len(lengths)), lengths)


def runs(keys: Ints) -> tuple[Ints, Ints]:
    """For sorted keys: the run of equal keys that each is in, and each run's last element."""
    ends = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=ends[:-1])
    return np.cumsum(ends) - ends, np.flatnonzero(ends)


def averager(labels: Ints) -> Sparse:
    """The matrix that takes rows to the mean of each label's rows."""
    share = (1 / np.bincount(labels)[labels]).astype(np.float32)
    return scipy.sparse.csr_array((share, (labels, np.arange(len(labels)))))
