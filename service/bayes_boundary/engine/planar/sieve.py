"""A fast start to the proof, for a mild margin: the signs at a grid's nodes rule out most of its cells.

The log of a side is convex, and its second derivative is a variance of its terms' slopes, so at most a
quarter of their range squared. It never rises above its bilinear interpolant over a cell, and dips under
it by at most (range × width)² / 32.
"""

import math
from functools import cache

import numpy as np

from ..arrays import EPSILON, Floats
from ..mild import MildMargin
from .leaves import ROOTS, WIDEST, position

GENTLE = 20.0  # a range of slopes under which root cells are fine enough


def sieve(margin: MildMargin) -> tuple[Floats, float]:
    """The corners and the size of the cells in which the margin may be zero."""
    ranges = margin.slope_ranges
    parts = 4 if max(ranges) > GENTLE else 1
    rounding = 1e-11 + 16 * EPSILON * margin.unseen
    dip_a, dip_b = ((own * WIDEST / parts) ** 2 / 32 + rounding for own in ranges)
    lines, corners = _grid(parts)
    a, b = margin.on_grid(lines)
    signs = (a > math.exp(dip_a) * b).view(np.int8) - (b > math.exp(dip_b) * a).view(np.int8)
    signs = signs[1:] + signs[:-1]
    return corners.compress((abs(signs[:, 1:] + signs[:, :-1]) < 4).ravel(), axis=1), 1 / parts


@cache
def _grid(parts: int) -> tuple[Floats, Floats]:
    """Its lines in the unit square, and its cells' corners."""
    side = ROOTS * parts
    return position(np.arange(side + 1)[None] / parts), np.indices((side, side)).reshape(2, -1) / parts
