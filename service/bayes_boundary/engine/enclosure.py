"""Bounds on a margin and its gradient that hold over a whole cell. docs/method.md derives them.

With d running over the cell scaled to [-1, 1]², and w the terms' shares of a side at its centre,

    log A(d) = log A(0) + ḡ·d − dᵀP̄d/2 + log Σ w exp δ(d),

where ḡ and P̄ are the w-means of the terms' gradients and precisions, and δ is a term's departure from them.
"""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints
from .margins import NEGLIGIBLE, Margins, Terms, difference, summarise

ROUGH = 4.0  # a term whose log departs by more than this can hide a bump between two vertices
BLUR = 8  # where f varies by no more than so many roundings, smaller cells would show nothing
HUGE = 100.0  # exponents are capped here, and the excess is added back in logs


class Enclosure(NamedTuple):
    """In each cell, f(d) lies between middle + slope·d ± slack, and ∂f/∂d between slope ± drift."""

    middle: Floats
    slope: Floats  # (2, n)
    noise: Floats
    slack: Floats
    drift: Floats  # (2, n)
    roughness: Floats  # the most that rough terms add to either side

    def reach(self) -> Floats:
        """How far f can be from `middle`. Its sign is proven where this is the smaller."""
        reach: Floats = abs(self.slope).sum(axis=0) + self.slack
        return reach


def enclose(margins: Margins, pairs: Ints, centres: Floats, halves: Floats) -> Enclosure:
    """For cells with these centres and half-widths, both (2, n)."""
    rows = margins.apply(_bounds, 8, pairs, centres, halves)
    return Enclosure(rows[0], rows[1:3], rows[3], rows[4], rows[5:7], rows[7])


def _bounds(terms: Terms, halves: Floats) -> Floats:
    sides, shares, totals = summarise(terms)
    scale = 1 / totals[:, None]
    shares *= scale
    departures = terms.gradients
    departures -= sides[1:, :, None]
    departures *= halves[:, None, None]
    weighted = departures * shares
    covariance = np.einsum("istn,jstn->sijn", weighted, departures)

    # Each term's |∂δ| is at most `steep`, and its |δ| at most `reach`, of which `linear` is the linear part.
    steep = np.abs(departures, out=departures)
    reach = linear = steep[0] + steep[1]
    leading = _sum(np.abs(weighted, out=weighted), linear)
    curving: Floats = np.zeros((2, 1))
    if terms.precisions is not None:
        areas = halves[[0, 1, 0]] * halves[[0, 1, 1]]
        precision = _sum(terms.precisions, shares)
        curving = _slopes((precision[:, 0] - precision[:, 1]) * areas)
        excess = terms.precisions - precision[:, :, None]
        excess *= areas[:, None, None]
        bends = _slopes(excess)
        steep += bends
        reach = bends[0] + bends[1]
        reach *= 0.5
        reach += linear

    growth = terms.logs
    growth += reach
    overflow = np.maximum(growth.max(axis=1) - HUGE, 0)
    np.exp(growth.clip(NEGLIGIBLE, HUGE, out=growth), out=growth)
    growth *= scale
    growth -= shares  # w (exp(reach) − 1)
    roughness = np.einsum("stn,stn->n", growth, (reach > ROUGH).astype(float))
    # Σ w exp δ − 1 lies in [0, spread], by Jensen's inequality and as Σ w δ = 0.
    spread = abs(growth.sum(axis=1) - _sum(shares, reach.clip(0, HUGE)))
    swing = _sum(steep, growth)

    # Bounding the sides apart suits the tails. Letting their covariances cancel suits close rivals.
    net = abs(covariance[0] - covariance[1]).sum(axis=0)
    remainder = abs(2 * spread - leading[0] - leading[1]) + spread * spread
    together = 0.5 * (net + remainder).sum(axis=0)
    apart = np.log1p(spread) + overflow
    rise, fall = np.minimum(apart, together + overflow.sum(axis=0))
    turning = net + (abs(swing - leading) + swing * spread).sum(axis=1)
    drift = curving + np.minimum(swing.sum(axis=1), turning)

    rows = difference(sides, terms.unseen)
    rows[0] += 0.5 * (rise - fall)
    rows[1:3] *= halves
    slack = rows[3] + 0.5 * (rise + fall + curving[0] + curving[1])
    return np.concatenate([rows, slack[None], drift, roughness[None]])


def _sum(values: Floats, weights: Floats) -> Floats:
    """The weighted sum over the terms of each side."""
    total: Floats = np.einsum("...tn,...tn->...n", values, weights)
    return total


def _slopes(hessian: Floats) -> Floats:
    """The most that dᵀHd/2 slopes along x and along y, given xx, yy, xy. It is at most half their sum."""
    sizes = np.abs(hessian, out=hessian)
    slopes: Floats = sizes[:2] + sizes[2]
    return slopes
