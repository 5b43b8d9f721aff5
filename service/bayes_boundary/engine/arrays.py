"""Array types, and index arithmetic for ragged data."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Mask: TypeAlias = NDArray[np.bool_]

EPSILON = float(np.finfo(float).eps)
LOWEST_LOG = -700.0  # numpy takes ten times as long over an exp that underflows


@cache
def identity(size: int) -> Floats:
    """Shared, so read-only."""
    return np.broadcast_to(np.eye(size), (size, size))


def ragged(counts: Ints) -> tuple[Ints, Ints]:
    """Each item's group and its rank there: counts (2, 1) give (0, 0, 1) and (0, 1, 0)."""
    group = np.arange(len(counts)).repeat(counts)
    return group, np.arange(len(group)) - (counts.cumsum() - counts)[group]


def runs(continues: Mask) -> tuple[Ints, Ints]:
    """The starts and stops of runs, given whether each item after the first continues the one before."""
    edges = np.concatenate(([True], ~continues, [True])).nonzero()[0]
    return edges[:-1], edges[1:]


def joined(batches: Sequence[Sequence[Any]]) -> Sequence[Any]:
    """Batches of the same arrays as one, along their last axes."""
    if len(batches) == 1:
        return batches[0]
    return [np.concatenate(own, axis=-1) for own in zip(*batches, strict=True)]


def exp_in_place(logs: Floats) -> Floats:
    """exp, with 0 for what is under 1e-304."""
    if logs.min(initial=0) > LOWEST_LOG:
        return np.exp(logs, out=logs)
    np.exp(logs.clip(LOWEST_LOG, np.inf, out=logs), out=logs)
    logs -= np.exp(LOWEST_LOG)
    return logs


def log(values: Floats) -> Floats:
    """The logarithm, with -inf for zero and no warning."""
    return np.log(values, out=np.full(values.shape, -np.inf), where=values > 0)


def below_one(values: Floats) -> Floats:
    """A few values scaled by a power of two, which is exact, so that their sums cannot overflow."""
    scaled: Floats = np.ldexp(values, -math.frexp(max(map(abs, values.ravel().tolist())))[1])
    return scaled


def shares(amounts: Floats) -> Floats:
    """Amounts scaled to sum to 1. Those that already do are kept, so a saved model reads back unchanged."""
    if large := max(amounts.tolist()) > 1:
        amounts = below_one(amounts)
    total = float(amounts.sum())
    return amounts / total if large or abs(total - 1) > 4 * EPSILON else amounts
