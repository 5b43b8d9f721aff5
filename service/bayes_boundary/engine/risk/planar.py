"""Risk in the plane, as integrals along the true boundary.

Seen by a standard normal in polar coordinates, the mass to the left of a closed curve is

    ∮ (1 − exp(−r²/2)) dθ / 2π  =  winding number − ∮ exp(−r²/2) dθ / 2π.

The winding number is whole, so a rare mass is the small integral alone and nothing cancels.
"""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from .. import budget
from ..arrays import Floats
from ..errors import PrecisionError, TooManyCellsError
from ..gaussians import Gaussians
from ..margins import Margins
from ..model import Problem
from ..planar.arcs import Arcs
from ..planar.cells import Detail, Leaves, prove, to_frame
from ..planar.frame import frame
from ..planar.junctions import meetings, on_frame
from ..planar.marching import march
from ..planar.rivals import keep_winning
from ..window import Window
from .quadrature import NEAR, NODES, integrate, most_deviations, turns_between
from .result import Risk, from_masses

USUAL_REACH, RARE_REACH = 7.2, 23.0  # standard deviations: beyond them lie 6e-12 and 1e-115 of the mass
RARE = 1e-5  # an error less certain than this share of itself is computed again, at the longer reach
THIN = 100.0
WORST = 1e-6  # an answer less certain than this is refused
# The integrals find bumps by themselves, but need tangents that stand well clear of rounding.
DETAIL = Detail(tolerance=1e-13, bump=1e-5, blur=1000)
PRECISION = 1e-7  # of a cell, for the last Newton step at an arc's end
UNIT_SQUARE = Window(np.zeros(2), np.ones(2))


def planar_risk(problem: Problem) -> Risk:
    problem = replace(problem, gaussians=_upright(problem.gaussians))
    found = _within(problem, USUAL_REACH)
    if found.uncertainty > RARE * found.error:
        found = _within(problem, RARE_REACH)
    if found.uncertainty > WORST:
        raise PrecisionError(
            "The model's scales are too far apart for float64 to give its error. "
            "Widen its narrowest components, or bring them nearer to the others."
        )
    return found


def _upright(gaussians: Gaussians) -> Gaussians:
    """Sheared, if the Gaussians are all thin along one slope, as collinear features make them.

    No shear changes the risk. It is done in fractions, because the thin variance is what is left
    of a cancellation.
    """
    if gaussians.diagonal or (worst := gaussians.thinness.max()) < THIN:
        return gaussians
    xx, xy = gaussians.covariances[gaussians.thinness.argmax(), 0]
    exact: Any = np.frompyfunc(Fraction, 1, 1)
    shear, means = exact(np.array([[1, 0], [-xy / xx, 1]])), exact(gaussians.means)
    covariances = shear @ exact(gaussians.covariances) @ shear.T
    sheared = Gaussians(
        ((means - means[0]) @ shear.T).astype(float), covariances.astype(float), gaussians.log_masses
    )
    return sheared if sheared.thinness.max() < worst / 10 else gaussians


def _within(problem: Problem, reach: float) -> Risk:
    problem = Window.around(problem.gaussians, reach).to_unit(problem)
    gaussians, margins, decisions = problem.gaussians, Margins(problem), len(problem.priors)
    leaves = prove(
        margins,
        replace(DETAIL, matters=lambda low, width: _distances(gaussians, low, width).min(axis=0) < reach + 1),
    )
    arcs, gaps = _close_gaps(gaussians, keep_winning(march(margins, leaves, PRECISION)))

    edge = frame(problem, UNIT_SQUARE, arcs.start[:2].T, arcs.end[:2].T, arcs.sides)
    corners = gaussians.whiten(edge.points)
    turns = turns_between(corners[..., :-1], corners[..., 1:]) @ np.eye(decisions)[edge.decision]
    tails, nearest = np.zeros_like(turns), np.full(len(gaussians), reach)
    doubts, ties = _unproven_mass(gaussians, leaves)
    while len(arcs):
        if len(arcs) > budget.current().max_cells:
            raise TooManyCellsError
        again = []
        for rows in budget.chunks(len(arcs), len(gaussians) * len(NODES) // 2, at_least=16):
            own = arcs[np.arange(rows.start, rows.stop)]
            found = integrate(gaussians, own, reach)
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
        meetings(ends, np.concatenate([arcs.sides[first], arcs.sides[last, ::-1]]), DETAIL.tolerance, 1e-2)[0]
    ]
    closed.start[:2, first], closed.end[:2, last] = np.hsplit(ends.T, 2)
    # An arc still follows its own line, so the step from there to the shared point goes uncounted.
    value, gx, gy, noise = arcs.margins.evaluate(arcs.pair[tips], ends.T)
    steps = np.array([gx, gy]) * np.maximum(abs(value) - noise, 0) / (gx * gx + gy * gy + 1e-200)
    doubts = np.zeros(len(gaussians))
    for rows in budget.chunks(len(ends), len(gaussians)):
        white, (du, dv) = gaussians.whiten(ends[rows]), (gaussians.whiteners @ steps[:, rows]).swapaxes(0, 1)
        squares = (white * white).sum(axis=1)
        flux = np.where(squares < (NEAR + 1) ** 2, 1, np.exp(-0.5 * squares)) / np.maximum(squares, 2)
        doubts += (flux * abs(white[:, 0] * dv - white[:, 1] * du)).sum(axis=1) / (2 * np.pi)
    return closed, doubts


def _unproven_mass(gaussians: Gaussians, leaves: Leaves) -> tuple[Floats, Floats]:
    """Bounds on each Gaussian's mass in the cells left unproven: as too small, and as lost in rounding."""
    low, high = (corner[:, leaves.axis < 0] for corner in leaves.box())
    masses = np.zeros((len(gaussians), 2))
    for rows in budget.chunks(low.shape[1], len(gaussians)):
        width = (high - low)[:, rows].max(axis=0)
        mass = width**2 * np.exp(
            gaussians.log_peaks[:, None] - 0.5 * _distances(gaussians, low[:, rows], width) ** 2
        )
        masses += mass @ np.column_stack([width <= DETAIL.tolerance, width > DETAIL.tolerance])
    return masses[:, 0], masses[:, 1]


def _distances(gaussians: Gaussians, corners: Floats, width: Floats | float) -> Floats:
    """At least how many standard deviations each mean is from each cell."""
    distances: Floats = (
        np.linalg.norm(gaussians.whiten(corners.T), axis=1) - most_deviations(gaussians) * width
    )
    return distances.clip(0)
