"""Bounds on a margin and its gradient that hold over a whole cell. docs/method.md derives them.

With d running over the cell scaled to [-1, 1]², and w the terms' shares of a side at its centre,

    log A(d) = log A(0) + ḡ·d − dᵀP̄d/2 + log Σ w exp δ(d),

where ḡ and P̄ are the w-means of the terms' gradients and precisions, and δ is a term's departure from them.
"""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints, Mask
from .margins import Margins, Terms, noise

ROUGH = 3.0  # a term whose log departs by more than this can hide a bump between two vertices
HUGE = 100.0  # exponents are capped here, and the excess is added back in logs


class Enclosure(NamedTuple):
    """In each cell, f(d) − value − slope·d lies in [−fall, rise] and ∂f/∂d in slope ± drift."""

    value: Floats
    slope: Floats  # (2, n)
    rise: Floats
    fall: Floats
    drift: Floats  # (2, n)
    roughness: Floats  # the most that rough terms add to either side
    noise: Floats

    def sign(self) -> tuple[Mask, Mask]:
        """Where f is proven positive, and where negative."""
        tilt = abs(self.slope[0]) + abs(self.slope[1])
        return self.value - tilt > self.fall, self.value + tilt < -self.rise

    def blurred(self) -> Mask:
        """Where f varies by no more than its rounding, so that smaller cells would show nothing."""
        return abs(self.slope[0]) + abs(self.slope[1]) + self.rise + self.fall <= 8 * self.noise


def enclose(margins: Margins, pairs: Ints, centres: Floats, halves: Floats) -> Enclosure:
    """For cells with these centres and half-widths, both (2, n)."""
    rows = margins.apply(_bounds, 9, pairs, centres, halves)
    return Enclosure(rows[0], rows[1:3], rows[3], rows[4], rows[5:7], rows[7], rows[8])


def _bounds(terms: Terms, halves: Floats) -> Floats:
    log_shares, departures = terms.logs, terms.gradients
    tops = log_shares.max(axis=1, keepdims=True)
    log_shares -= tops
    shares = np.exp(log_shares)
    totals = shares.sum(axis=1, keepdims=True)
    shares /= totals
    log_totals = np.log(totals)
    log_shares -= log_totals
    logs = (tops + log_totals)[:, 0]

    gradients = _sum(departures, shares)
    departures -= gradients[:, :, None]
    departures *= halves[:, None, None]
    weighted = departures * shares
    covariance = np.concatenate([_sum(weighted, departures), _sum(weighted[:1], departures[1])])

    # Each term's |∂δ| is at most `steep`, and its |δ| at most `reach`, of which `linear` is the linear part.
    steep = np.abs(departures, out=departures)
    reach = linear = steep[0] + steep[1]
    leading = _sum(np.abs(weighted, out=weighted), linear)
    curving = np.zeros_like(halves)
    if terms.precisions is not None:
        areas = np.concatenate([halves * halves, halves[:1] * halves[1]])
        precision = _sum(terms.precisions, shares)
        curving = _slopes((precision[:, 0] - precision[:, 1]) * areas)
        excess = terms.precisions - precision[:, :, None]
        excess *= areas[:, None, None]
        bends = _slopes(excess)
        steep += bends
        reach = linear + 0.5 * (bends[0] + bends[1])

    log_shares += reach
    overflow = np.maximum(log_shares.max(axis=1) - HUGE, 0)
    growth = np.exp(np.minimum(log_shares, HUGE, out=log_shares), out=log_shares)
    growth -= shares  # w (exp(reach) − 1)
    roughness = _sum(growth, reach > ROUGH)
    # Σ w exp δ − 1 lies in [0, spread], by Jensen's inequality and as Σ w δ = 0.
    spread = np.maximum(growth.sum(axis=1) - _sum(shares, np.minimum(reach, HUGE)), 0)
    swing = _sum(steep, growth)

    # Bounding the sides apart suits the tails. Letting their covariances cancel suits close rivals.
    net = _slopes(covariance[:, 0] - covariance[:, 1])
    remainder = abs(spread - 0.5 * (leading[0] + leading[1])) + 0.5 * spread * spread + overflow
    slack = np.minimum(np.log1p(spread) + overflow, 0.5 * (net[0] + net[1]) + remainder[0] + remainder[1])
    turning = abs(swing - leading) + swing * spread
    drift = curving + np.minimum(swing[:, 0] + swing[:, 1], net + turning[:, 0] + turning[:, 1])

    gradient = gradients[:, 0] - gradients[:, 1]
    rounding = noise(abs(logs[0]) + abs(logs[1]), gradient)
    slack += 0.5 * (curving[0] + curving[1]) + rounding
    value, rough = logs[:1] - logs[1], roughness[:1] + roughness[1]
    return np.concatenate([value, gradient * halves, slack, drift, rough, rounding[None]])


def _sum(values: Floats, weights: Floats | Mask) -> Floats:
    """The weighted sum over the terms of each side."""
    total: Floats = np.einsum("...tn,...tn->...n", values, weights)
    return total


def _slopes(hessian: Floats) -> Floats:
    """The most that dᵀHd/2 slopes along x and along y, given xx, yy, xy. It is at most half their sum."""
    sizes = np.abs(hessian, out=hessian)
    slopes: Floats = sizes[:2] + sizes[2]
    return slopes
