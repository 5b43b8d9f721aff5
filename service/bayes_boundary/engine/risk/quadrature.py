"""The integral of exp(−r²/2) dθ along short arcs, for every Gaussian, with a bound on its mistake."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import budget
from ..arrays import EPSILON, Floats, Ints, Mask, exp_in_place
from ..errors import TooManyCellsError
from ..gaussians import Gaussians
from ..planar.arcs import Arcs
from ..planar.leaves import ROOTS

PRECISION = 1e-11  # the integrand needs tangents, which are only as good as the last Newton step
ACCURACY = 3e-10  # of an arc's integral, relative to the density along it
LONGEST = 3.0  # standard deviations: a longer arc could hide a Gaussian between two nodes
NEAR = 4.0  # nearer than this, dθ is not smooth, and (1 − exp(−r²/2)) dθ is integrated instead

# Two Gauss–Legendre rules on [0, 1]: the finer gives the integral, and their difference its doubt.
(_COARSE, _COARSE_WEIGHTS), (_FINE, _FINE_WEIGHTS) = (np.polynomial.legendre.leggauss(n) for n in (7, 8))
NODES = (np.concatenate([_COARSE, _FINE]) + 1) / 2
RULES = np.array([[*0 * _COARSE, *_FINE_WEIGHTS], [*-_COARSE_WEIGHTS, *_FINE_WEIGHTS]]) / 2
WIDEST_GAP = float(np.diff(np.sort(NODES)).max())


class Integrals(NamedTuple):
    """For each Gaussian and arc, in turns."""

    angle: Floats
    tail: Floats
    doubt: Floats
    tie: Floats
    nearest: Floats  # the distance to the arc's nearer end
    good: Mask  # for each arc alone


def integrals(gaussians: Gaussians, arcs: Arcs, reach: float) -> Iterator[tuple[Ints, Integrals]]:
    """Batches, with their arcs' sides. An arc whose integrals are not good comes again, in parts."""
    # What an arc may leave in doubt, however faint the Gaussian: a share of the mass beyond the reach.
    negligible = np.exp(-0.5 * reach**2) * min(20, 500 / max(len(arcs), 1))
    while len(arcs):
        if len(arcs) > budget.current().max_cells:
            raise TooManyCellsError
        again = []
        for rows in budget.chunks(len(arcs), len(gaussians) * len(NODES) // 2, at_least=16):
            own = arcs[np.arange(rows.start, rows.stop)]
            found = _integrate(gaussians, own, reach, negligible)
            yield own.sides, found
            again.append(rows.start + np.flatnonzero(~found.good))
        arcs = arcs[np.concatenate(again)]
        if len(arcs):
            arcs, _ = arcs.split(np.full(len(arcs), 4))


def _integrate(gaussians: Gaussians, arcs: Arcs, reach: float, negligible: float) -> Integrals:
    count = len(arcs)
    arc = np.tile(np.arange(count), len(NODES))
    points = replace(arcs[arc], precision=PRECISION).at(NODES.repeat(count))
    shape = (len(gaussians), 2, len(NODES), count)
    white = gaussians.whiten(points[:2].T).reshape(shape)
    velocity = (gaussians.whiteners @ arcs[arc].velocity(points[2:4])).reshape(shape)
    squares = np.einsum("gdkn,gdkn->gkn", white, white) + 1e-300
    length = np.sqrt(np.einsum("gdkn,gdkn->gkn", velocity, velocity).max(axis=1))
    distance = np.maximum(np.sqrt(squares.min(axis=1)) - WIDEST_GAP / 2 * length, 0)
    near = distance < NEAR

    turning = (white[:, 0] * velocity[:, 1] - white[:, 1] * velocity[:, 0]) / squares
    integral, doubt = (RULES @ (turning * (exp_in_place(-0.5 * squares) - near[:, None]))).swapaxes(0, 1) / (
        2 * np.pi
    )
    start, end = (gaussians.whiten(ends[:2].T) for ends in arcs.ends.swapaxes(0, 1))
    angle = turns_between(start, end)

    # Moving the arc by one standard deviation would move at most this much mass.
    exposure = length * np.exp(-0.5 * distance**2) / (2 * np.pi)
    sharpness = most_deviations(gaussians)
    thinness = gaussians.thinness[:, None] ** 2  # magnifies the rounding of a covariance
    shift = EPSILON * (sharpness + 2 * thinness * (distance + 1) + 4 * (distance + 2) ** 2)
    rounding = exposure * shift + PRECISION / 4 * (exposure + near * abs(angle))
    # A margin's rounding moves its boundary by that over its slope.
    slip = arcs.ends[4].sum(axis=0) / (np.hypot(*arcs.ends[2:4]).sum(axis=0) + 1e-100)
    tie = exposure * sharpness * np.minimum(slip, arcs.leaves.size[arcs.leaf] / ROOTS)

    good = abs(doubt) <= ACCURACY * exposure + rounding + tie + negligible
    good &= (length < LONGEST) | (distance > reach)
    good &= near | (abs(RULES[0] @ turning - 2 * np.pi * angle) < 1)  # the chord passes on the arc's side
    nearest = np.minimum((start * start).sum(axis=1), (end * end).sum(axis=1)) ** 0.5
    return Integrals(
        angle,
        integral + near * angle,
        abs(doubt) + rounding,
        tie,
        nearest,
        good.all(axis=0) | ~arcs.divisible(),
    )


def most_deviations(gaussians: Gaussians) -> Floats:
    """The most standard deviations that a step of 1 along both axes can be, (gaussians, 1)."""
    sharpness: Floats = abs(gaussians.whiteners).sum(axis=(1, 2))
    return sharpness[:, None]


def turns_between(start: Floats, end: Floats) -> Floats:
    """The turns that each Gaussian sees between whitened points, (gaussians, 2, n)."""
    cross = start[:, 0] * end[:, 1] - start[:, 1] * end[:, 0]
    turns: Floats = np.arctan2(cross, start[:, 0] * end[:, 0] + start[:, 1] * end[:, 1]) / (2 * np.pi)
    return turns
