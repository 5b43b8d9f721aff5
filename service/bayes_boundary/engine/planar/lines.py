"""Boundaries and contours as polylines."""

from functools import partial

import numpy as np

from .. import budget
from ..errors import PrecisionError, TooAlikeError
from ..margin.margins import Margins
from ..model.mixture import Mixture
from ..model.window import Window
from ..numerics.arrays import Floats, Mask
from ..numerics.parallelograms import Parallelograms
from ..rules.bayes import BayesRule
from .arcs import Arcs
from .conditioning import Conditioning
from .frame import Frame
from .leaves import StoppingRule
from .polylines import ChainCollector, Polyline, simplify, to_polylines
from .tolerance import LocalTolerance
from .tracing import boundary_arcs

# Promises, as shares of the tolerance. The first three add up to under 1.
SAG_SHARE = 0.55  # for a chord's estimated distance from its arc
SIMPLIFY_SHARE = 0.25  # for dropping vertices
BUMP_SHARE = 0.1  # for a bump between two vertices
UNPROVEN_SHARE = 0.45  # for the size of an unproven cell, in which any chord is then close enough

VERTEX_TOL = 1e-9  # Promise: how near a vertex is to the true boundary.
STEP_TOL = 8e-6  # Promise: Newton's last step, as a share of the cell, which leaves about its square.
NOISE_FACTOR = 8  # float64 guard: smaller cells show nothing of a margin that varies by so few roundings.
MAX_GAP = 1e-3  # float64 guard: lines that meet at a tangent lose each other in rounding for up to this far.
VERTICES_PER_CELL = 4  # Memory only: so many vertices count as one cell of the budget.
PARTS_SAFETY = 1.3  # Speed only: a few more parts than an arc seems to need save a second round.
MAX_PARTS = 64  # Speed only: the tolerance may be small along only a little of an arc.


def boundary(rule: BayesRule, window: Window, tolerance: float) -> list[Polyline]:
    """Return the whole boundary in the window. The tolerance is a distance with it as the unit square."""
    frame = Frame.of(window)
    margins = Margins(rule, frame.convert(rule.gaussians))
    masses = rule.mixture.joint.sum(axis=0) * np.exp(rule.gaussians.log_masses)
    local = LocalTolerance(margins.gaussians, masses, tolerance * frame.unit_length)
    stopping = StoppingRule(
        BUMP_SHARE * local.widest, NOISE_FACTOR, UNPROVEN_SHARE * local.widest, partial(_small_enough, local)
    )
    conditioning = Conditioning(margins.sides.of_pair.shape[1], local, VERTEX_TOL + 4 * window.resolution)

    collector = ChainCollector(frame)
    for arcs in boundary_arcs(margins, frame, stopping, STEP_TOL):
        conditioning.check(arcs)
        collector.add(*_refine(arcs, local))
        budget.require_cells(collector.vertex_count // VERTICES_PER_CELL)
    conditioning.finish()
    if not collector.vertex_count:
        return []
    # Unproven cells can leave gaps of a few tolerances.
    lines = collector.join(max(MAX_GAP, 4 * local.widest))
    return to_polylines(lines, simplify(lines, SIMPLIFY_SHARE), frame) if len(lines.counts) else []


def contour(
    mixture: Mixture, window: Window, tolerance: float, class_index: int, level: float
) -> list[Polyline]:
    """Return the lines where one class's posterior equals the level, with the higher side on the left.

    They are the boundary between saying yes and no to the class, whose mistakes cost level and 1 − level.
    """
    costs = np.tile([level, 0.0], (len(mixture.priors), 1))
    costs[class_index] = 0, 1 - level
    try:
        return boundary(BayesRule(mixture, costs), window, tolerance)
    except TooAlikeError:
        detail = f"The posterior is {level} to within the rounding of float64 over a stretch of the window."
        raise PrecisionError(f"{detail} Change the level or the bounds.") from None


def _small_enough(tolerance: LocalTolerance, boxes: Parallelograms, may_hold_junction: Mask) -> Mask:
    """Return which cells are within the tolerance. A junction must be exact, so its cell never is."""
    within = boxes.diameter <= UNPROVEN_SHARE * tolerance.along(boxes.centre, boxes.centre)
    return np.asarray(within & ~may_hold_junction)


def _refine(arcs: Arcs, tolerance: LocalTolerance) -> tuple[Arcs, Floats]:
    """Step 4: return the arcs in parts whose sags are within their tolerances, and those tolerances.

    An arc's ends can miss a bend in its middle, so each regular one is at least halved.
    """
    tolerances = np.empty(len(arcs))
    rows = np.arange(len(arcs))
    fewest = 2
    while len(rows):
        own = arcs.take(rows)
        tolerances[rows] = tolerance.along(own.start.xy, own.end.xy)
        # The sag falls with the square of the length.
        needed = np.sqrt(own.sag() / (SAG_SHARE * tolerances[rows]))
        parts = np.where(needed > 1, np.minimum(PARTS_SAFETY * needed + 1, MAX_PARTS), fewest)
        counts = np.ones(len(arcs), int)
        counts[rows] = np.where(own.regular & own.divisible(), parts, 1)
        if counts.max() == 1:
            break
        arcs, parent = arcs.split(counts)
        tolerances = tolerances[parent]
        rows = (counts[parent] > 1).nonzero()[0]
        fewest = 1
    return arcs, tolerances
