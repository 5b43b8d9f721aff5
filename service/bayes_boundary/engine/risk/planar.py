"""Risk in the plane, as integrals along the true boundary.

Seen by a standard normal in polar coordinates, the mass to the left of a closed curve is

    ∮ (1 − exp(−r²/2)) dθ / 2π  =  winding number − ∮ exp(−r²/2) dθ / 2π.

The winding number is whole, so a rare mass is the small integral alone and nothing cancels.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import budget
from ..arrays import EPSILON, Floats, Mask, exp_in_place
from ..errors import PrecisionError, TooManyCellsError
from ..gaussians import Gaussians
from ..margins import Margins
from ..model import Problem
from ..planar.arcs import Arcs
from ..planar.cells import ROOTS, Detail, Leaves, prove, to_frame
from ..planar.frame import frame
from ..planar.junctions import meetings, on_frame
from ..planar.marching import march
from ..planar.rivals import keep_winning
from ..window import Window
from .result import Risk, from_masses

USUAL_REACH, RARE_REACH = 7.2, 23.0  # standard deviations: beyond them lie 6e-12 and 1e-115 of the mass
RARE = 1e-5  # an error less certain than this share of itself is computed again, at the longer reach
WORST = 1e-6  # an answer less certain than this is refused
# The integrals find bumps by themselves, but need tangents that stand well clear of rounding.
DETAIL = Detail(tolerance=1e-13, bump=1e-5, blur=1000)
PRECISION = 1e-11  # the integrand needs tangents, which are only as good as the last Newton step
END_PRECISION = 1e-7  # the ends of arcs need only their places
ACCURACY = 3e-10  # of an arc's integral, relative to the density along it
LONGEST = 3.0  # standard deviations: a longer arc could hide a Gaussian between two nodes
NEAR = 4.0  # nearer than this, dθ is not smooth, and (1 − exp(−r²/2)) dθ is integrated instead

# Two Gauss–Legendre rules on [0, 1]: the finer gives the integral, and their difference its doubt.
(_COARSE, _COARSE_WEIGHTS), (_FINE, _FINE_WEIGHTS) = (np.polynomial.legendre.leggauss(n) for n in (6, 8))
NODES = (np.concatenate([_COARSE, _FINE]) + 1) / 2
RULES = np.array([[*0 * _COARSE, *_FINE_WEIGHTS], [*-_COARSE_WEIGHTS, *_FINE_WEIGHTS]]) / 2
WIDEST_GAP = float(np.diff(np.sort(NODES)).max())
UNIT_SQUARE = Window(np.zeros(2), np.ones(2))


class _Integrals(NamedTuple):
    """For each Gaussian and arc, in turns."""

    angle: Floats
    tail: Floats
    doubt: Floats
    tie: Floats
    nearest: Floats  # the distance to the arc's nearer end
    good: Mask


def planar_risk(problem: Problem) -> Risk:
    found = _within(problem, USUAL_REACH)
    if found.uncertainty > RARE * found.error:
        found = _within(problem, RARE_REACH)
    if found.uncertainty > WORST:
        raise PrecisionError(
            "The model's scales are too far apart for float64 to give its error. "
            "Widen its narrowest components, or bring them nearer to the others."
        )
    return found


def _within(problem: Problem, reach: float) -> Risk:
    problem = Window.around(problem.gaussians, reach).to_unit(problem)
    gaussians, margins, decisions = problem.gaussians, Margins(problem), len(problem.priors)
    leaves = prove(margins, DETAIL)
    arcs, gaps = _close_gaps(gaussians, keep_winning(march(margins, leaves, END_PRECISION)))

    edge = frame(problem, UNIT_SQUARE, arcs.start[:2].T, arcs.end[:2].T, arcs.sides)
    corners = gaussians.whiten(edge.points)
    turns = _angle(corners[..., :-1], corners[..., 1:]) @ np.eye(decisions)[edge.decision]
    tails, nearest = np.zeros_like(turns), np.full(len(gaussians), reach)
    doubts, ties = _unproven_mass(gaussians, leaves)
    while len(arcs):
        if len(arcs) > budget.current().max_cells:
            raise TooManyCellsError
        again = []
        for rows in budget.chunks(len(arcs), len(gaussians) * len(NODES) // 2, at_least=16):
            own = arcs[np.arange(rows.start, rows.stop)]
            found = _integrate(gaussians, own, reach)
            done = found.good.all(axis=0) | ~own.divisible()
            left, right = np.eye(decisions)[own.sides.T] * done[:, None]
            turns += found.angle @ (left - right)
            tails += found.tail @ (left - right)
            doubts += found.doubt @ done
            ties += found.tie @ done
            nearest = np.minimum(nearest, found.nearest.min(axis=1))
            again.append(rows.start + (~done).nonzero()[0])
        arcs = arcs[np.concatenate(again)]
        if len(arcs):
            arcs, _ = arcs.split(np.full(len(arcs), 4))

    # A mean that sits on a vertex has no whole winding number, but its angles and tails still cancel.
    winding = np.where(nearest[:, None] > 1e-2, turns.round(), turns)
    doubts += (
        gaps + abs(turns - winding).sum(axis=1) * np.exp(-0.5 * nearest**2) + 1.01 * np.exp(-0.5 * reach**2)
    )
    return from_masses(problem, winding - tails, doubts, ties)


def _close_gaps(gaussians: Gaussians, arcs: Arcs) -> tuple[Arcs, Floats]:
    """Arcs whose loose ends share their junctions, and a bound on the mass that this moves."""
    if not len(arcs):
        return arcs, np.zeros(len(gaussians))
    first, stops = arcs.stretches()
    last, start, end = stops - 1, to_frame(arcs.start[:2]).T, to_frame(arcs.end[:2]).T
    ends, tips = np.concatenate([start[first], end[last]]), np.concatenate([first, last])
    whole = (on_frame(start[first]) & on_frame(end[last])) | (start[first] == end[last]).all(axis=1)
    closed = replace(arcs, start=np.vstack([start.T, arcs.start[2:]]), end=np.vstack([end.T, arcs.end[2:]]))
    if whole.all():
        return closed, np.zeros(len(gaussians))

    ends = ends[
        meetings(ends, np.concatenate([arcs.sides[first], arcs.sides[last, ::-1]]), DETAIL.tolerance)[0]
    ]
    closed.start[:2, first], closed.end[:2, last] = np.hsplit(ends.T, 2)
    value, gx, gy, noise = arcs.margins.evaluate(arcs.pair[tips], ends.T)
    off_line = np.maximum(abs(value) - noise, 0) / (np.hypot(gx, gy) + 1e-100)
    distance = np.linalg.norm(gaussians.whiten(ends), axis=1)
    density = np.where(distance < NEAR + 1, 0.1, np.exp(-0.5 * distance**2))
    return closed, density @ off_line * _sharpness(gaussians)[:, 0]


def _integrate(gaussians: Gaussians, arcs: Arcs, reach: float) -> _Integrals:
    count = len(arcs)
    arc = np.tile(np.arange(count), len(NODES))
    points = replace(arcs, precision=PRECISION).at(arc, NODES.repeat(count))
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
    start, end = (gaussians.whiten(ends[:2].T) for ends in (arcs.start, arcs.end))
    angle = _angle(start, end)

    # Moving the arc by one standard deviation would move at most this much mass.
    exposure = length * np.exp(-0.5 * distance**2) / (2 * np.pi)
    sharpness = _sharpness(gaussians)
    thinness = (gaussians.deviations[:, 1:] * gaussians.whiteners[:, 1, 1:]) ** 2  # 1 / (1 − correlation²)
    shift = EPSILON * (sharpness + 2 * thinness * (distance + 1) + 4 * (distance + 2) ** 2)
    rounding = exposure * shift + PRECISION / 4 * (exposure + near * abs(angle))
    # A margin's rounding moves its boundary by that over its slope.
    slip = (arcs.start[4] + arcs.end[4]) / (np.hypot(*arcs.gradients()).sum(axis=0) + 1e-100)
    tie = exposure * sharpness * np.minimum(slip, arcs.leaves.size[arcs.leaf] / ROOTS)

    good = abs(doubt) <= ACCURACY * exposure + rounding + tie + np.exp(-0.5 * reach**2) / 4
    good &= (length < LONGEST) | (distance > reach)
    good &= near | (abs(RULES[0] @ turning - 2 * np.pi * angle) < 1)  # the chord passes on the arc's side
    nearest = np.minimum((start * start).sum(axis=1), (end * end).sum(axis=1)) ** 0.5
    return _Integrals(angle, integral + near * angle, abs(doubt) + rounding, tie, nearest, good)


def _unproven_mass(gaussians: Gaussians, leaves: Leaves) -> tuple[Floats, Floats]:
    """Bounds on each Gaussian's mass in the cells left unproven: as too small, and as lost in rounding."""
    low, high = (corner[:, leaves.axis < 0] for corner in leaves.box())
    masses, sharpness = np.zeros((len(gaussians), 2)), _sharpness(gaussians)
    for rows in budget.chunks(low.shape[1], len(gaussians)):
        width = (high - low)[:, rows].max(axis=0)
        distance = np.linalg.norm(gaussians.whiten(low[:, rows].T), axis=1) - sharpness * width
        mass = width**2 * np.exp(gaussians.log_peaks[:, None] - 0.5 * np.maximum(distance, 0) ** 2)
        masses += mass @ np.column_stack([width <= DETAIL.tolerance, width > DETAIL.tolerance])
    return masses[:, 0], masses[:, 1]


def _sharpness(gaussians: Gaussians) -> Floats:
    """The most standard deviations that a step of 1 along both axes can be, (gaussians, 1)."""
    sharpness: Floats = abs(gaussians.whiteners).sum(axis=(1, 2))
    return sharpness[:, None]


def _angle(start: Floats, end: Floats) -> Floats:
    """The turns that each Gaussian sees between whitened points, (gaussians, 2, n)."""
    cross = start[:, 0] * end[:, 1] - start[:, 1] * end[:, 0]
    turns: Floats = np.arctan2(cross, start[:, 0] * end[:, 0] + start[:, 1] * end[:, 1]) / (2 * np.pi)
    return turns
