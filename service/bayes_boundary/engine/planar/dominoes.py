"""Cells that are plain but for one edge, which the boundary may graze. The cell beyond it can settle that.

If that cell has proven the edge, both are plain. If it doubts the same edge, the two are a domino: one
tall cell, with a margin that is monotone from end to end and no root on either end.
"""

from collections import Counter

import numpy as np

from ..arrays import Floats, Ints, Mask
from .leaves import ROOTS


def look_beyond(
    corners: Floats, axis: Mask, steps: Floats, pairs: Ints, unproven: Floats
) -> tuple[Mask, Mask]:
    """Whether each cell's edge is settled, and whether that is by a domino.

    The cell beyond is a step along the axis. `unproven` has the corners of such cells as prove nothing.
    """
    cells, edges = list(zip(*corners.tolist(), strict=True)), []
    blocked, settled = set(zip(*unproven.tolist(), strict=True)), []
    for (x, y), vertical, step, pair in zip(
        cells, axis.tolist(), steps.tolist(), pairs.tolist(), strict=True
    ):
        u, v = (x, y + step) if vertical else (x + step, y)
        settled.append(0 <= u < ROOTS and 0 <= v < ROOTS and (u, v) not in blocked)
        edges.append((pair, x + u, y + v))
    doubters = Counter(edges)
    return np.array(settled), np.array([doubters[edge] == 2 for edge in edges])
