"""Step 2: marching squares on the proven cells.

Cells of one size and one pair form even grids. Tiles of those grids are stacked into a single sheet,
so the work follows the boundary's length however small its cells are. No edge is crossed twice, so a
line that leaves one tile enters exactly one other.
"""

from typing import NamedTuple

import numpy as np
from skimage.measure import find_contours

from ..arrays import Floats, Ints, ragged, runs
from ..budget import chunks
from ..margins import Margins
from .arcs import Arcs, project
from .cells import Leaves, position

TILE = 8  # cells along a tile's side
WIDTH = TILE + 1  # nodes in a row of the sheet
AREA = (TILE + 2) * WIDTH  # nodes in a tile, with the empty row that parts it from the next
CORNERS = np.array([[0, 0, 1, 1], [0, 1, 0, 1]])


class _Sheet(NamedTuple):
    """The nodes that are in use, and the leaves, both by their flat index in the sheet."""

    nodes: Ints  # ascending
    points: Floats  # (2, nodes)
    pairs: Ints
    values: Floats
    slopes: Floats  # (2, nodes)
    leaf_at: Ints  # by each cell's first node; -1 where there is no leaf


def march(margins: Margins, leaves: Leaves, precision: float) -> Arcs:
    """One arc for each crossing of a leaf, with its ends on the boundary, in order along the lines."""
    nothing = Arcs(margins, leaves, precision, np.empty(0, int), np.empty((5, 0)), np.empty((5, 0)))
    if not len(leaves.pair):
        return nothing
    sheet = _lay_out(margins, leaves)
    vertices, tails = _contours(sheet)
    # A segment joins two vertices of one contour. A cell can have four corners and still be no leaf.
    leaf = sheet.leaf_at[_flat((vertices[tails] + vertices[tails + 1]) / 2)]
    tails, leaf = tails[leaf >= 0], leaf[leaf >= 0]
    if not len(leaf):
        return nothing

    low, high = (sheet.nodes.searchsorted(_flat(vertices + half)) for half in (0, 0.5))
    axis, pairs = (vertices[:, 1] % 1 > 0).astype(int), sheet.pairs[low]
    column, origin = np.arange(len(axis)), sheet.points.take(low, axis=1)
    near, far, before, after = (
        origin[axis, column],
        sheet.points[axis, high],
        sheet.values[low],
        sheet.values[high],
    )
    origin[axis, column] = near + (far - near) * _crossing(
        before, after, sheet.slopes[axis, [low, high]] * (far - near)
    )
    negative, positive = np.where(after > 0, near, far), np.where(after > 0, far, near)
    points = project(margins, pairs, origin, axis, negative, positive, precision)

    starts, stops = runs(tails[1:] == tails[:-1] + 1)
    entries, exits = tails[starts], tails[stops - 1] + 1
    edges = np.array([near, origin[1 - axis, column], 2 * pairs + axis, far])
    following = _match(edges[:, exits], edges[:, entries])
    joined = following >= 0
    points[:, entries[following[joined]]] = points[:, exits[joined]]
    pieces = np.array([piece for chain in chains(following.tolist()) for piece in chain])
    piece, rank = ragged((stops - starts)[pieces])
    order = starts[pieces[piece]] + rank
    return Arcs(
        margins,
        leaves,
        precision,
        leaf[order],
        *(points.take(tails[order] + step, axis=1) for step in (0, 1)),
    )


def chains(following: list[int]) -> list[list[int]]:
    """Items linked by `following` (-1 for none): the open chains from their heads, then the loops."""
    unseen, found = set(range(len(following))), []
    for item in [*sorted(unseen.difference(following)), *range(len(following))]:
        chain = []
        while item in unseen:
            unseen.remove(item)
            chain.append(item)
            item = following[item]
        if chain:
            found.append(chain)
    return found


def _lay_out(margins: Margins, leaves: Leaves) -> _Sheet:
    tile, within = np.divmod((leaves.corner / leaves.size).astype(int), TILE)
    keys = np.array([tile[1], tile[0], leaves.size, leaves.pair])
    order = np.lexsort(keys)
    keys, first = keys[:, order], np.zeros(len(order), int)
    first[order[1:]] = (keys[:, 1:] != keys[:, :-1]).any(axis=0).cumsum() * AREA
    leaf_at = np.full(first[order[-1]] + AREA, -1, np.int32)
    first += within[0] * WIDTH + within[1]
    leaf_at[first] = np.arange(len(first))

    nodes, index = np.unique(first[:, None] + _flat(CORNERS.T), return_index=True)
    leaf, corner = np.divmod(index, 4)
    points = position(leaves.corner.take(leaf, axis=1) + leaves.size[leaf] * CORNERS.take(corner, axis=1))
    pairs = leaves.pair[leaf]
    found = margins.evaluate(pairs, points)
    return _Sheet(nodes, points, pairs, found[0], found[1:3], leaf_at)


def _contours(sheet: _Sheet) -> tuple[Floats, Ints]:
    """The vertices of all contours as (row, column), and those that a segment starts from."""
    contours, tops = [np.empty((0, 2))], [0]
    for tiles in chunks(len(sheet.leaf_at) // AREA, AREA):
        own = slice(*sheet.nodes.searchsorted([tiles.start * AREA, tiles.stop * AREA]))
        # NaN hides a node. Signs alone put every vertex halfway along its edge, which names the edge exactly.
        signs = np.full((tiles.stop - tiles.start) * AREA, np.nan)
        signs[sheet.nodes[own] - tiles.start * AREA] = np.where(sheet.values[own] > 0, -1, 1)
        found = find_contours(signs.reshape(-1, WIDTH), 0)  # with the low side on the left
        contours += found
        tops += [tiles.start * (TILE + 2)] * len(found)
    vertices, lengths = np.concatenate(contours), np.array([*map(len, contours)])
    vertices[:, 0] += np.repeat(tops, lengths)
    segments = lengths[1:] - 1
    return vertices, np.arange(segments.sum()) + np.arange(len(segments)).repeat(segments)


def _crossing(before: Floats, after: Floats, slopes: Floats) -> Floats:
    """A guess at the root on [0, 1]: the secant's, and then a Newton step on the cubic with these slopes."""
    change = after - before
    t, (first, last) = -before / change, slopes / change - 1
    lean, twist = first - t * (first + last), first + last
    rate = 1 + (1 - 2 * t) * lean - t * (1 - t) * twist
    guess: Floats = t - t * (1 - t) * lean / np.maximum(rate, 0.1)
    return guess


def _match(exits: Floats, entries: Floats) -> Ints:
    """For each exit, the entry whose edge overlaps its own, or -1.

    An edge is a column: where it begins, its grid line, its pair and axis, and where it ends.
    """
    count, edges = exits.shape[1], np.concatenate([exits, entries], axis=1)
    order = np.lexsort(edges[:3])
    begin, line, kind, end = edges[:, order]
    leaving = order < count
    meets = (
        (kind[1:] == kind[:-1])
        & (line[1:] == line[:-1])
        & (begin[1:] < end[:-1])
        & (leaving[1:] != leaving[:-1])
    )
    meets[1:] &= ~meets[:-1]
    one, other = order[:-1][meets], order[1:][meets]
    following = np.full(count, -1)
    following[np.minimum(one, other)] = np.maximum(one, other) - count
    return following


def _flat(nodes: Floats | Ints) -> Ints:
    whole = nodes.astype(int)
    flat: Ints = whole[:, 0] * WIDTH + whole[:, 1]
    return flat
