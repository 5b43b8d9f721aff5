"""The one primitive: the margin f = log A − log B between two decisions.

What the first decision saves over the second is a signed sum of Gaussians. A holds its positive terms
and B its negative ones, so f is positive where the first is better and zero on their boundary.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .arrays import EPSILON, Floats, Ints, ragged, runs
from .budget import chunks
from .model import Problem
from .posterior import exponentiate

ABSENT = -1e300  # the log weight of the terms that pad a side to the common length


class Terms(NamedTuple):
    """The log of each term as a quadratic about each point. Each array ends in (side, term, point)."""

    logs: Floats
    gradients: Floats  # x, y
    precisions: Floats | None  # xx, yy, xy: minus the Hessian. None when all terms share one


class Margins:
    """The margins of all pairs of decisions in a planar problem, evaluated in batches of (pair, point)."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem = problem.weighted()
        count = problem.costs.shape[1]
        self.first, self.second = (np.arange(count)[:, None] < np.arange(count)).nonzero()
        self.pair_of = np.zeros((count, count), int)
        self.pair_of[self.first, self.second] = self.pair_of[self.second, self.first] = range(len(self.first))

        gains = problem.gains(self.first, self.second)
        signed = np.array([gains > 0, gains < 0])
        sizes = signed.sum(axis=2)
        # A decision that is nowhere better than another never wins. Of equals, the first does.
        self.contenders = np.ones(count, bool)
        self.contenders[self.second[sizes[1] == 0]] = False
        self.contenders[self.first[(sizes[0] == 0) & (sizes[1] > 0)]] = False

        side, pair, gaussian = signed.nonzero()
        slots = (side, ragged(sizes.ravel())[1], pair)
        self._lengths = sizes.max(axis=0, initial=1)
        self._members = np.zeros((2, self._lengths.max(), len(gains)), np.int32)
        self._members[slots] = gaussian
        peaks = problem.gaussians.log_peaks - problem.gaussians.log_peaks.max()
        self._log_peaks = np.full(self._members.shape, ABSENT)
        self._log_peaks[slots] = np.log(abs(gains[pair, gaussian])) + peaks[gaussian]
        self._shapes = self._describe()
        self._only = self._table(np.zeros(1, int)) if len(gains) == 1 else None

    def evaluate(self, pairs: Ints, points: Floats) -> Floats:
        """At points (2, n): rows of f, ∂f/∂x, ∂f/∂y, and the size of the logs that f is the difference of."""
        return self.apply(_value_and_gradient, 4, pairs, points)

    def apply(
        self, kernel: Callable[..., Floats], height: int, pairs: Ints, points: Floats, *more: Floats
    ) -> Floats:
        """`kernel(terms, *more)` over the points in chunks, as (height, n). Runs of one pair are fastest."""
        result = np.empty((height, len(pairs)))
        for rows in chunks(len(pairs), 4 * self._members.shape[1], at_least=128):
            terms = self._expand(self._table_by_point(pairs[rows]), points[:, rows])
            result[:, rows] = kernel(terms, *(array[..., rows] for array in more))
        return result

    def _table_by_point(self, pairs: Ints) -> Floats:
        if self._only is not None:
            return self._only
        starts, stops = runs(pairs[1:] == pairs[:-1])
        table = self._table(pairs[starts])
        return table if len(starts) == 1 else table.repeat(stops - starts, axis=-1)

    def _table(self, pairs: Ints) -> Floats:
        """The log peak and then the shape of every term, (number, side, term, pair)."""
        length = self._lengths[pairs].max()
        shapes = self._shapes.take(self._members[:, :length, pairs], axis=1)
        return np.concatenate([self._log_peaks[None, :, :length, pairs], shapes])

    def _describe(self) -> Floats:
        """Each Gaussian's mean, and a, b, c such that its log density falls by (a dx)²/2 + (b dx + c dy)²/2."""
        gaussians = self.problem.gaussians
        return np.concatenate([gaussians.means.T, gaussians.whiteners.reshape(-1, 4).T[[0, 2, 3]]])

    def _expand(self, table: Floats, points: Floats) -> Terms:
        peak, (a, b, c) = table[0], table[3:]
        back = table[1:3] - points[:, None, None]
        u, v = back
        v *= c
        if not self.problem.gaussians.diagonal:
            v += b * u
        u *= a
        logs = np.einsum("d...,d...->...", back, back)
        logs *= -0.5
        logs += peak
        u *= a
        if not self.problem.gaussians.diagonal:
            u += b * v
        v *= c
        tied = self.problem.gaussians.tied
        return Terms(logs, back, None if tied else np.array([a * a + b * b, c * c, b * c]))


def noise(size: Floats, gradient: Floats) -> Floats:
    """How far rounding, of the logs and of a point in the unit square, can move a margin."""
    return 2 * EPSILON * (size + abs(gradient[0]) + abs(gradient[1]) + 4)


def _value_and_gradient(terms: Terms) -> Floats:
    weights = terms.logs
    tops = exponentiate(weights, axis=1)
    totals = weights.sum(axis=1)
    sides = np.empty((3, *tops.shape))
    sides[0] = tops + np.log(totals)
    sides[1:] = np.einsum("dstn,stn->dsn", terms.gradients, weights) / totals
    return np.concatenate([sides[:, 0] - sides[:, 1], abs(tops[:1]) + abs(tops[1:])])
