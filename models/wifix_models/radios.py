"""Which BSSIDs are one radio. Counting each of a radio's networks would weigh it many times over."""

import numpy as np

from wifix_models.arrays import Ints
from wifix_models.windows import Windows

FEWEST_SCANS, TOGETHER, APART_DB = 4, 0.4, 2.5
FRESH = 0.5
MAX_PAIRS = 2e8


def group(windows: Windows) -> Ints:
    """A radio's number for each AP. APs share one if they are mostly heard together and at equal levels."""
    fresh = windows.keep(np.flatnonzero(windows.weight > FRESH))
    step = int((np.diff(fresh.indptr) ** 2.0).sum() // MAX_PAIRS) + 1
    fresh = fresh.take(np.arange(0, len(fresh), step))
    level = fresh.mean.astype(np.float64) - 1  # never 0, so that all three products have the same entries
    heard, levels = fresh.sparse(np.ones_like(level)), fresh.sparse(level)
    both, squares = (heard.T @ heard).tocsr(), (fresh.sparse(level**2).T @ heard).tocsr()
    products, count = (levels.T @ levels).tocsr(), both.diagonal()

    pairs = both.tocoo()
    a, b, shared = pairs.row, pairs.col, pairs.data
    often = (shared >= FEWEST_SCANS) & (shared > TOGETHER * (count[a] + count[b] - shared))
    a, b, shared = a[often], b[often], shared[often]
    if len(a):
        alike = squares[a, b] + squares[b, a] - 2 * products[a, b] < APART_DB**2 * shared
        a, b = a[alike], b[alike]

    # Each joins the most heard of its twins. Chains of twins would join neighbouring radios.
    leader, starts = np.full(windows.aps, -1), np.searchsorted(a, np.arange(windows.aps + 1))
    for ap in np.argsort(-count, kind="stable"):
        if leader[ap] < 0:
            twins = b[starts[ap] : starts[ap + 1]]
            leader[twins[leader[twins] < 0]] = leader[ap] = ap
    return np.unique(leader, return_inverse=True)[1]
