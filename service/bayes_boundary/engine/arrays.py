"""Array types, and index arithmetic for ragged data."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Mask: TypeAlias = NDArray[np.bool_]

EPSILON = float(np.finfo(float).eps)


def ragged(counts: Ints) -> tuple[Ints, Ints]:
    """Each item's group and its rank there: counts (2, 1) give (0, 0, 1) and (0, 1, 0)."""
    group = np.arange(len(counts)).repeat(counts)
    return group, np.arange(len(group)) - (counts.cumsum() - counts)[group]


def runs(continues: Mask) -> tuple[Ints, Ints]:
    """The starts and stops of runs, given whether each item after the first continues the one before."""
    edges = np.concatenate(([True], ~continues, [True])).nonzero()[0]
    return edges[:-1], edges[1:]


def log(values: Floats) -> Floats:
    """The logarithm, with -inf for zero and no warning."""
    return np.log(values, out=np.full(values.shape, -np.inf), where=values > 0)


def shares(amounts: Floats) -> Floats:
    """Amounts scaled to sum to 1. Those that already do are kept, so a saved model reads back unchanged."""
    if amounts.max() <= 1 and abs(amounts.sum() - 1) <= 4 * EPSILON:
        return amounts
    scaled: Floats = np.ldexp(amounts, -np.frexp(amounts.max())[1])  # exact, and the sum cannot overflow
    return scaled / float(scaled.sum())
