"""The terms of a margin about each of some points, and the two sides that they add up to."""

import math
from typing import NamedTuple

import numpy as np

from .arrays import EPSILON, Floats

NEGLIGIBLE = -600.0  # lower logs are raised to this: arithmetic that underflows is slow
MILD = 440.0  # sums of terms whose logs are within ± this neither overflow nor underflow
_CORNERS = np.array([[0.0, 0, 1, 1], [0, 1, 0, 1], [1, 1, 1, 1]])
_DIFFERENCES = np.kron(np.eye(3), [1, -1])
_ROUNDINGS = np.full(6, 2 * EPSILON)


class Terms(NamedTuple):
    """Each term's log is a quadratic. Their arrays end in (side, term, point); a constant has one point."""

    logs: Floats  # less a constant for each side and point
    weights: Floats  # exp(logs)
    gradients: Floats  # x, y
    precisions: Floats | None  # xx, yy, xy: minus the Hessian. None when all terms share one
    totals: Floats  # (side, point): of the weights
    sides: Floats  # (3, side, point): the log of each side, and its gradient
    unseen: float  # the size of what cancelled before the logs were taken

    def margin(self, out: Floats) -> None:
        """Rows of f, its gradient, and its rounding: that of the logs, and of the point's own last digit."""
        sides = self.sides.reshape(6, -1)
        out[:3] = _DIFFERENCES.dot(sides)
        np.add(_ROUNDINGS.dot(abs(sides)), 2 * EPSILON * (4 + self.unseen), out=out[3])


def weigh(logs: Floats, gradients: Floats, precisions: Floats | None, unseen: float = 0.0) -> Terms:
    """Relative to the largest term of each side, so that no side underflows."""
    sides, tops = np.empty((3, 2, logs.shape[2])), logs.max(axis=1)
    logs -= tops[:, None]
    weights = logs.clip(NEGLIGIBLE, 0)
    totals = np.exp(weights, out=weights).sum(axis=1)
    np.add(tops, np.log(totals), out=sides[0])
    np.divide(weighted_sum(gradients, weights), totals, out=sides[1:])
    return Terms(logs, weights, gradients, precisions, totals, sides, unseen)


class MildTerms:
    """The fast way to `weigh`, for logs that are affine and mild: two matrix products and an exp."""

    def __init__(self, maps: Floats, unseen: float) -> None:
        """The maps, (side, term, 3), take (x, y, 1) to the logs."""
        self._maps, self._rows, self.unseen = maps, maps.reshape(-1, 3), unseen
        self._gradients = maps.transpose(2, 0, 1)[:2, :, :, None]
        sums = np.zeros((3, 2, *maps.shape[:2]))
        for side in (0, 1):
            sums[0, side, side], sums[1:, side, side] = 1, maps[side, :, :2].T
        self._sums = sums.reshape(6, -1)

    @staticmethod
    def fit(maps: Floats) -> bool:
        """Whether these maps stay mild all over the unit square."""
        return bool(abs(maps.reshape(-1, 3).dot(_CORNERS)).max() < MILD)

    def slope_ranges(self) -> list[float]:
        """For each side, the diagonal of the box that holds its terms' gradients."""
        return [math.hypot(max(x) - min(x), max(y) - min(y)) for x, y, _ in self._maps.mT.tolist()]

    def on_grid(self, lines: Floats) -> Floats:
        """The two sides, (side, x, y), at the crossings of these lines (2, n). Each term is g(x) h(y)."""
        logs = self._gradients * lines[:, None, None]
        logs += self._maps[..., 2:] / 2
        across, up = np.exp(logs, out=logs)
        sides: Floats = across.mT @ up
        return sides

    def at(self, points: Floats) -> Terms:
        count = points.shape[1]
        logs = self._rows.dot(homogeneous(points))
        weights = np.exp(logs)
        sides = self._sums.dot(weights).reshape(3, 2, count)
        totals = sides[0].copy()
        sides[1:] /= totals
        np.log(totals, out=sides[0])
        shape = (2, -1, count)
        return Terms(
            logs.reshape(shape), weights.reshape(shape), self._gradients, None, totals, sides, self.unseen
        )


def homogeneous(points: Floats) -> Floats:
    """Rows of x, y and 1."""
    rows = np.empty((3, points.shape[1]))
    rows[:2], rows[2] = points, 1.0
    return rows


def weighted_sum(values: Floats, weights: Floats) -> Floats:
    """Over the terms of each side: from (row, side, term, point) to (row, side, point)."""
    if values.shape[3] == 1:
        return (values[..., 0].swapaxes(0, 1) @ weights).swapaxes(0, 1)
    total: Floats = np.einsum("rstn,stn->rsn", values, weights)
    return total
