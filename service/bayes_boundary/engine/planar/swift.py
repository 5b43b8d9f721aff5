"""The fast path beside all five steps, for a mild margin: contour one proven grid, and settle the points.

Whatever it is not sure of gives None, and the plain path takes over.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from skimage.measure import find_contours

from .. import budget
from ..arrays import Floats, Ints
from ..mild import MildMargin
from .junctions import Line
from .leaves import off_frame, position, to_frame
from .sieve import proven_grid

STEPS = 10  # of Newton's method
LAST_STEP = 2e-7  # which leaves about 1e-11
LONGEST_STEP = 0.05
ASKEW = 0.5  # the least cosine between a chord and the boundary at its ends


def swift_lines(
    margin: MildMargin, parts_for_sag: Callable[[Floats], Ints], exactness: float
) -> list[Line] | None:
    if (grid := proven_grid(margin)) is None:
        return None
    if not (contours := find_contours(grid.values, 0, positive_orientation="high")):
        return []
    points = position(np.interp(np.concatenate(contours).T, np.arange(len(grid.lines)), grid.lines))
    lasts = np.array([*map(len, contours)]).cumsum() - 1

    # The first step's tangents already show where points are missing, so old and new settle together.
    for count in range(STEPS):
        found = margin.evaluate(np.zeros(points.shape[1], int), points)
        points -= (step := _newton_step(points, found[0], found[1:3]))
        if (longest := abs(step).max()) > LONGEST_STEP:
            break
        if count and longest > LAST_STEP:
            continue
        lengths, cosines = _chords(points, found[1:3], lasts)
        # A cubic strays from its chord by at most a quarter of its length times its end slope.
        parts = parts_for_sag(lengths * np.sqrt(np.maximum(cosines, ASKEW) ** -2 - 1) / 4)
        if (total := parts.sum()) > budget.current().max_cells:
            break
        if total > len(parts):
            points, lasts = _divide(points, lasts, parts)
        elif longest <= LAST_STEP:
            vague = found[3] > exactness * np.hypot(found[1], found[2])
            if np.count_nonzero(vague) or lengths.dot(cosines < ASKEW) > exactness / 10:
                break
            path = to_frame(points).T
            return [Line(0, 1, path[start + 1 : last + 1]) for start, last in pairwise([-1, *lasts.tolist()])]
    return None


def _newton_step(points: Floats, values: Floats, gradient: Floats) -> Floats:
    """Straight towards the boundary, except that a point on the frame stays on it."""
    direction = gradient * off_frame(points)
    squares = direction * direction
    step: Floats = direction * (values / (squares[0] + squares[1] + 1e-100))
    return step


def _chords(points: Floats, gradient: Floats, lasts: Ints) -> tuple[Floats, Floats]:
    """Their lengths, which are 0 between lines, and the cosines of their wider angles with the boundary."""
    chords = points[:, 1:] - points[:, :-1]
    lengths = np.hypot(chords[0], chords[1])
    lengths[lasts[:-1]] = 0
    leftward, uphill = np.arctan2(chords[0], -chords[1]), np.arctan2(gradient[1], gradient[0])
    return lengths, np.minimum(np.cos(uphill[1:] - leftward), np.cos(uphill[:-1] - leftward))


def _divide(points: Floats, lasts: Ints, parts: Ints) -> tuple[Floats, Ints]:
    """Each chord in so many parts."""
    places = np.zeros(points.shape[1], int)
    parts.cumsum(out=places[1:])
    every = np.arange(places[-1] + 1.0)
    return np.array([np.interp(every, places, own) for own in points]), places[lasts]
