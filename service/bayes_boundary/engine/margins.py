"""The one primitive: the margin f = log A − log B between two decisions.

What the first decision saves over the second is a signed sum of Gaussians. A holds its positive terms
and B its negative ones, so f is positive where the first is better and zero on their boundary.
"""

from collections.abc import Callable
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from .arrays import EPSILON, Floats, Ints, ragged, runs
from .budget import chunks
from .model import Problem
from .quadratics import Quadratics, quadratics

ABSENT = -1e300  # the log weight of the terms that pad a side to the common length
NEGLIGIBLE = -600.0  # lower logs are raised to this: arithmetic that underflows is slow


class Terms(NamedTuple):
    """The log of each term as a quadratic about each point. Each array ends in (side, term, point)."""

    logs: Floats
    gradients: Floats  # x, y
    precisions: Floats | None  # xx, yy, xy: minus the Hessian. None when all terms share one
    unseen: float = 0.0  # the size of what cancelled before the logs were taken


class Margins:
    """The margins of all pairs of decisions in a planar problem, evaluated in batches of (pair, point)."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem = problem.weighted()
        count = problem.costs.shape[1]
        self.first, self.second, self.pair_of = _pairs(count)

        gains = problem.gains(self.first, self.second)
        signed = np.array([gains > 0, gains < 0]).swapaxes(0, 1)
        sizes = signed.sum(axis=2)
        # A decision that is nowhere better than another never wins. Of equals, the first does.
        self.contenders = np.ones(count, bool)
        if not sizes.all():
            self.contenders[np.where(sizes[:, 1] == 0, self.second, self.first)[~sizes.all(axis=1)]] = False

        pair, side, gaussian = signed.nonzero()
        slots, peaks = (pair, side, ragged(sizes.ravel())[1]), problem.gaussians.log_peaks
        self._lengths = sizes.max(axis=1, initial=1)
        self._members = np.zeros((len(gains), 2, self._lengths.max()), np.int32)
        self._members[slots] = gaussian
        self._log_peaks = np.full(self._members.shape, ABSENT)
        self._log_peaks[slots] = np.log(abs(gains[pair, gaussian])) + (peaks - peaks.max())[gaussian]

    def evaluate(self, pairs: Ints, points: Floats) -> Floats:
        """At points (2, n): rows of f, ∂f/∂x, ∂f/∂y, and how far rounding can move f."""
        return self.apply(_value_and_gradient, 4, pairs, points)

    def apply(self, kernel: Callable[..., Floats], height: int, pairs: Ints, *columns: Floats) -> Floats:
        """`kernel(terms, *rest)` in chunks, as (height, n). The first column is the points."""
        parts = [
            kernel(self._expand(pairs[rows], columns[0][:, rows]), *(rest[:, rows] for rest in columns[1:]))
            for rows in chunks(len(pairs), self._members.shape[2] + 2, at_least=64)
        ]
        return parts[0] if len(parts) == 1 else np.concatenate([np.empty((height, 0)), *parts], axis=1)

    def _slots(self, pairs: Ints) -> tuple[Ints, Floats]:
        """The Gaussian and the log peak of each term of these pairs, (pair, side, term)."""
        length = self._lengths[pairs].max()
        return self._members[pairs, :, :length], self._log_peaks[pairs, :, :length]

    def _expand(self, pairs: Ints, points: Floats) -> Terms:
        """One matrix product for each run of points with the same pair."""
        homogeneous = np.ones((3, len(pairs)))
        homogeneous[:2] = points
        if len(self.first) == 1:
            maps, precisions = self._only_pair
            values = maps[0] @ homogeneous
        else:
            starts, stops = runs(pairs[1:] == pairs[:-1])
            maps, precisions = self._tables(pairs[starts])
            values, precisions = (
                np.empty((maps.shape[1], len(pairs))),
                precisions.repeat(stops - starts, axis=-1),
            )
            for own, start, stop in zip(maps, starts.tolist(), stops.tolist(), strict=True):
                np.matmul(own, homogeneous[:, start:stop], out=values[:, start:stop])
        rows = values.reshape(len(self._quadratics.maps), 2, -1, len(pairs))
        logs = rows[0]
        for white in rows[3:]:
            logs -= np.square(white, out=white)
        return Terms(logs, rows[1:3], precisions if len(precisions) else None, self._quadratics.unseen)

    @cached_property
    def _quadratics(self) -> Quadratics:
        return quadratics(self.problem.gaussians)

    @cached_property
    def _only_pair(self) -> tuple[Floats, Floats]:
        return self._tables(np.zeros(1, int))

    def _tables(self, pairs: Ints) -> tuple[Floats, Floats]:
        """The terms' affine maps (pair, row, 3), and their precisions (3, side, term, pair)."""
        members, peaks = self._slots(pairs)
        maps = self._quadratics.maps.take(members, axis=1)
        maps[0, ..., 2] += peaks
        precisions = self._quadratics.precisions.take(members.transpose(1, 2, 0), axis=1)
        return maps.swapaxes(0, 1).reshape(len(pairs), -1, 3), precisions


@cache
def _pairs(count: int) -> tuple[Ints, Ints, Ints]:
    """The two decisions of each pair, and the pair of each two decisions."""
    first, second = np.triu_indices(count, 1)
    pair_of = np.zeros((count, count), int)
    pair_of[first, second] = pair_of[second, first] = range(len(first))
    return first, second, pair_of


def by_pair(pairs: Ints) -> Ints:
    """The order in which a batch is evaluated fastest. numpy sorts 16-bit keys in linear time."""
    return pairs.astype(np.int16).argsort(kind="stable")


def summarise(terms: Terms) -> tuple[Floats, Floats, Floats]:
    """Each side's log and gradient (3, side, n), its terms' weights, and their total.

    The largest weight of a side is 1, and the terms' logs become the logs of the weights.
    """
    logs, sides = terms.logs, np.empty((3, 2, terms.logs.shape[2]))
    tops = logs.max(axis=1, keepdims=True)
    logs -= tops
    weights = logs.clip(NEGLIGIBLE, 0)
    totals = np.exp(weights, out=weights).sum(axis=1)
    np.add(tops[:, 0], np.log(totals), out=sides[0])
    np.divide(np.einsum("dstn,stn->dsn", terms.gradients, weights), totals, out=sides[1:])
    return sides, weights, totals


def difference(sides: Floats, unseen: float) -> Floats:
    """Rows of f, its gradient, and its rounding: that of the logs, and of the point's own last digit."""
    rows = np.empty((4, sides.shape[2]))
    np.subtract(sides[:, 0], sides[:, 1], out=rows[:3])
    np.multiply(abs(sides).sum(axis=(0, 1), initial=4 + unseen), 2 * EPSILON, out=rows[3])
    return rows


def _value_and_gradient(terms: Terms) -> Floats:
    return difference(summarise(terms)[0], terms.unseen)
