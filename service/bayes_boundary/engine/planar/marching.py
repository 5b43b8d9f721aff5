"""Step 2: marching squares on the leaves, which gives an arc for each time that a boundary crosses one."""

from dataclasses import dataclass, replace

import numpy as np
from skimage.measure import find_contours

from ..margin.margins import Margins, MarginValues, position_error
from ..numerics.arrays import EPSILON, TINY, Floats, Ints, Mask, follow_links
from ..numerics.columns import Columns
from ..numerics.polynomials import hermite_zero
from ..numerics.segments import dot
from .arcs import Arcs, CurvePoints, SearchLines, project
from .leaves import Leaves, Status

SAME_POINT_TOL = 1e-7  # float64 guard: two leaves agree on a crossing to this share of the edge it is on.


@dataclass
class _Edges(Columns):
    """Edges from one corner to another. A corner's index is (2 × top + right) × leaves + leaf."""

    first: Ints
    second: Ints


def march(margins: Margins, leaves: Leaves, step_tol: float) -> Arcs:
    """Return the arcs in the leaves, with their ends on the boundary, in order along it."""
    count = len(leaves)
    corners = leaves.cell.corners().reshape(2, -1)
    at_corners = margins.evaluate(np.tile(leaves.pair, 4), np.tile(leaves.patch, 4), corners)
    positive = (at_corners.value > 0).reshape(2, 2, count)
    leaves, crossed = _prune_by_signs(margins, leaves, positive)
    leaf, edges = _marching_squares(positive, crossed.nonzero()[0])

    lines = _search_lines(edges, corners, at_corners)
    owner = np.tile(leaf, 2)
    points = project(margins, leaves.pair[owner], leaves.patch[owner], lines, step_tol)
    following = _link(points, leaves.pair[owner], lines.direction)
    order = np.array([arc for chain in follow_links(following.tolist()) for arc in chain], int)
    # An arc's start becomes the very point at which the one before it ends.
    linked = (following >= 0).nonzero()[0]
    points.xy[:, following[linked]] = points.xy.take(len(leaf) + linked, axis=1)
    return Arcs(margins, leaves, step_tol, leaf[order], points.take(order), points.take(len(leaf) + order))


def _prune_by_signs(margins: Margins, leaves: Leaves, positive: Mask) -> tuple[Leaves, Mask]:
    """Return the leaves with fewer candidates, and which of them a pair of candidates' boundary crosses.

    A regular margin with one sign at all four corners keeps that sign, so its loser is no candidate.
    """
    signs = positive.sum(axis=(0, 1))
    uncrossed = signs % 4 == 0
    first, second = margins.sides.decisions.take(leaves.pair, axis=1)
    cell = leaves.cell_id - leaves.cell_id.min()
    proven = uncrossed & (leaves.status == Status.REGULAR)
    beaten = np.zeros((len(leaves.candidates), cell.max() + 1), bool)
    beaten[np.where(signs > 0, second, first)[proven], cell[proven]] = True
    crossed = ~(uncrossed | beaten[first, cell] | beaten[second, cell])
    return replace(leaves, candidates=leaves.candidates & ~beaten.take(cell, axis=1)), crossed


def _marching_squares(positive: Mask, rows: Ints) -> tuple[Ints, _Edges]:
    """Return the leaf of each segment in these leaves, and the edges of all the starts and then all the ends.

    The project requires scikit-image's marching squares to extract the lines. It takes one array, so the
    leaves are laid side by side as tiles of 2 × 2 signs, with a column of NaN after each. Leaves with the
    same four signs share a tile.
    """
    count = positive.shape[2]
    patterns = np.array([1, 2, 4, 8]) @ positive.reshape(4, count).take(rows, axis=1)
    example = np.zeros(16, int)
    example[patterns] = rows
    present = np.bincount(patterns, minlength=16).nonzero()[0]
    tiles = np.full((2, len(present) + 1, 3), np.nan)
    tiles[:, :-1, :2] = np.where(positive.take(example[present], axis=2), 1.0, -1.0).mT
    contours = find_contours(tiles.reshape(2, -1), 0, positive_orientation="low")

    # With signs alone every vertex is halfway along its edge, which names the edge exactly.
    top, column = np.array(contours).reshape(-1, 2, 2).T
    (tile, _), right = np.divmod(column, 3)
    segment, member = (present[tile.astype(int), None] == patterns).nonzero()
    leaf = rows[member]
    corners = ((2 * end(top) + end(right)).astype(int).take(segment, axis=1) for end in (np.floor, np.ceil))
    return leaf, _Edges(*((corner * count + leaf).ravel() for corner in corners))


def _search_lines(edges: _Edges, corners: Floats, at_corners: MarginValues) -> SearchLines:
    """Return the edges as lines to search for the zeros between their corners."""
    origin = corners.take(edges.first, axis=1)
    direction = corners.take(edges.second, axis=1) - origin
    first, second = at_corners.take(edges.first), at_corners.take(edges.second)
    first_slope, second_slope = (dot(end.gradient, direction) for end in (first, second))
    guess = hermite_zero(first.value, second.value, first_slope, second_slope)
    return SearchLines(origin, direction, np.zeros(len(guess)), np.ones(len(guess)), second.value > 0, guess)


def _link(points: CurvePoints, pair: Ints, edge: Floats) -> Ints:
    """Return for each arc the one that starts where it ends, or −1.

    The points are all the starts, and then all the ends. Two leaves find a crossing of their common edge to
    within rounding, so it sorts next to its twin.
    """
    count = len(pair) // 2
    x, y = points.xy
    edge_x, _ = edge
    vertical = edge_x == 0
    order = np.lexsort([np.where(vertical, y, x), np.where(vertical, x, y), 2 * pair + vertical])
    one, other = order[:-1], order[1:]
    rounding = position_error(points.gradient, points.error_bound)
    slack = np.minimum(SAME_POINT_TOL * abs(edge) + rounding, abs(edge)) + 4 * EPSILON * abs(points.xy) + TINY
    gap = abs(np.diff(points.xy.take(order, axis=1)))
    twins = (gap <= np.minimum(slack.take(one, axis=1), slack.take(other, axis=1))).all(axis=0)
    twins &= (pair[one] == pair[other]) & ((one < count) != (other < count))
    twins[1:] &= ~twins[:-1]
    following = np.full(count, -1)
    following[np.maximum(one, other)[twins] - count] = np.minimum(one, other)[twins]
    return following
