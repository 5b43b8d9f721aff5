"""Array types, and index arithmetic for ragged data."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]

EPSILON = float(np.finfo(float).eps)
TINY = 1e-150  # float64 guard: it keeps a divisor from being 0, and leaves the quotient room.


@cache
def identity(size: int) -> Floats:
    """Return the identity matrix, which is shared and so read-only."""
    return np.broadcast_to(np.eye(size), (size, size))


def ragged(counts: Ints) -> tuple[Ints, Ints]:
    """Return each item's group and its rank there: counts (2, 1) give (0, 0, 1) and (0, 1, 0)."""
    group = np.arange(len(counts)).repeat(counts)
    return group, np.arange(len(group)) - (counts.cumsum() - counts)[group]


def runs(continues: Mask) -> tuple[Ints, Ints]:
    """Return the starts and stops of runs, given whether each later item continues the one before it."""
    is_edge = np.empty(len(continues) + 2, bool)
    is_edge[0] = is_edge[-1] = True
    is_edge[1:-1] = ~continues
    edges = is_edge.nonzero()[0]
    return edges[:-1], edges[1:]


def argmax_in_runs(values: Floats, starts: Ints, run: Ints) -> Ints:
    """Return the index of a greatest value in each run, given where runs start and each value's run."""
    greatest = (values == np.maximum.reduceat(values, starts)[run]).nonzero()[0]
    chosen = starts.copy()
    chosen[run[greatest]] = greatest
    return chosen


def follow_links(following: list[int]) -> list[list[int]]:
    """Return the items as `following` (−1 for none) links them: the open chains, and then the loops."""
    unvisited = set(range(len(following)))
    heads = sorted(unvisited.difference(following))
    found = []
    for item in [*heads, *range(len(following))]:
        if item in unvisited:
            found.append(chain := list[int]())
            while item in unvisited:
                unvisited.remove(item)
                chain.append(item)
                item = following[item]
    return found
