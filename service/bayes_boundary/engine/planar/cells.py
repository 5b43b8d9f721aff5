"""Step 1: split the square until every cell is proven to hold at most one plain arc of each margin."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import budget
from ..arrays import Floats, Ints, Mask, ragged
from ..enclosure import Enclosure, enclose
from ..errors import PrecisionError, TooManyCellsError
from ..margins import Margins
from ..model import Problem
from ..posterior import classify

ROOTS = 16  # cells along each side at the start
FLOOR = 0.45  # cells of this many tolerances are not split, as any chord in them is close enough
JUNCTION_FLOOR = 1e-11  # except where a junction may hide, which must be exact
CROWD = 8  # a coarse cell with more contenders is split without trying all their pairs

# The grid is a little uneven and stops a hair short of the square's edges, so that the
# boundaries of symmetric models do not run along its lines or through its nodes.
INSET = np.array([[1.0e-11], [1.7e-11]])
_BEND = np.array([[0.0271828], [-0.0314159]])
_LINEAR, _SQUARE = (1 - 2 * INSET + _BEND) / ROOTS, -_BEND / ROOTS**2


def position(grid: Floats) -> Floats:
    """Grid coordinates (2, n), which are exact binary fractions of a root cell, in the unit square."""
    return INSET + grid * (_LINEAR + _SQUARE * grid)


def to_frame(points: Floats) -> Floats:
    """Points (2, n), with those on the grid's outermost lines moved out to the square's edges."""
    return np.where(abs(points - 0.5) >= 0.5 - 1.001 * INSET, points.round(), points)


@dataclass(frozen=True)
class Leaves:
    """The cells that a boundary may cross, once for each pair of decisions that may meet there."""

    pair: Ints
    corner: Floats  # (2, n), in grid coordinates
    size: Floats
    axis: Ints  # along which the margin is strictly monotone; -1 in a cell too small to matter
    rising: Mask  # whether it rises along that axis
    contenders: Mask  # (n, decisions): those that may win somewhere in the cell

    def box(self) -> tuple[Floats, Floats]:
        return position(self.corner), position(self.corner + self.size)


class _Cells(NamedTuple):
    corner: Floats  # (2, n)
    contenders: Mask  # (n, decisions)

    def split(self, rows: slice, parts: int, size: float) -> "_Cells":
        offsets = np.indices((parts, parts)).reshape(2, 1, -1) * size
        corners = (self.corner[:, rows, None] + offsets).reshape(2, -1)
        return _Cells(corners, self.contenders[rows].repeat(parts * parts, axis=0))


def prove(margins: Margins, tolerance: float) -> Leaves:
    pending, size, parts = _Cells(np.zeros((2, 1)), margins.contenders[None]), float(ROOTS), ROOTS
    found: list[tuple[Floats | Ints | Mask, ...]] = []
    while count := len(pending.contenders):
        size /= parts
        if count + sum(len(leaves[0]) for leaves in found) > budget.current().max_cells:
            raise TooManyCellsError
        undecided = []
        for rows in budget.chunks(count, parts * parts * len(margins.contenders) // 2):
            leaves, rest = _examine(margins, pending.split(rows, parts, size), size, tolerance)
            found.append(leaves)
            undecided.append(rest)
        pending = _Cells(
            np.hstack([c.corner for c in undecided]), np.vstack([c.contenders for c in undecided])
        )
        # A level has a fixed cost, so a few cells are split finely.
        parts = 4 if len(pending.contenders) * len(margins.problem.gaussians) < 4000 else 2
    pair, corner, sizes, axis, rising, contenders = (
        np.concatenate(c, axis=-1) for c in zip(*found, strict=True)
    )
    return Leaves(pair, corner, sizes, axis, rising, contenders.T)


def _examine(
    margins: Margins, cells: _Cells, size: float, tolerance: float
) -> tuple[tuple[Floats | Ints | Mask, ...], _Cells]:
    """The columns of `Leaves` for the cells that are settled, and the cells that must be split."""
    low, high = position(cells.corner), position(cells.corner + size)
    centres, halves, contenders = (low + high) / 2, (high - low) / 2, cells.contenders
    width = 1.04 * size / ROOTS
    split = np.zeros(len(contenders), bool)
    if np.count_nonzero(contenders) > 3 * len(contenders):
        _knock_out(margins, contenders, *_against_favourite(margins, contenders, centres), centres, halves)
        split = (contenders.sum(axis=1) > CROWD) & (width > max(2e-3, tolerance))
    cell, pair = _all_pairs(margins, contenders & ~split[:, None])
    bounds = _knock_out(margins, contenders, cell, pair, centres, halves)
    live = (contenders[cell, margins.first[pair]] & contenders[cell, margins.second[pair]]).nonzero()[0]
    cell, pair, bounds = cell[live], pair[live], Enclosure(*(field[..., live] for field in bounds))

    axis = _monotone_axis(bounds, tolerance / width)
    blurred = bounds.blurred()
    if width > max(1e-4, tolerance) and (blurred & (axis < 0)).any():
        raise PrecisionError(
            "Two classes differ by less than float64 can show over part of the window. "
            "Widen the window, or make the classes either identical or further apart."
        )
    unsure = cell[(axis < 0) & ~blurred]
    if width > FLOOR * tolerance:
        split[unsure] = True
    elif width > JUNCTION_FLOOR:
        split[unsure] = contenders[unsure].sum(axis=1) > 2

    keep = (~split[cell]).nonzero()[0]
    cell, axis = cell[keep], axis[keep]
    rising = bounds.slope[axis, keep] > 0
    leaves = (pair[keep], cells.corner[:, cell], np.full(len(cell), size), axis, rising, contenders[cell].T)
    return leaves, _Cells(cells.corner[:, split], contenders[split])


def _monotone_axis(bounds: Enclosure, tolerance: float) -> Ints:
    """An axis over which the zero set is one smooth graph that crosses no edge twice, or -1.

    The tolerance is in cell widths.
    """
    tilt = abs(bounds.slope)
    least = tilt - 1.1 * bounds.drift
    # If f is monotone along one axis only, the two edges across it must be free of roots.
    clear = tilt - tilt[::-1] > np.maximum(bounds.fall - bounds.value, bounds.rise + bounds.value)
    plain = (least > 0) & ((least[::-1] > 0) | clear)
    steepest = np.where(plain, least, -1)
    smooth = bounds.roughness < np.maximum(steepest[0], steepest[1]) * (tolerance / 8)
    return np.where(smooth, steepest[1] > steepest[0], -1)


def _knock_out(
    margins: Margins, contenders: Mask, cell: Ints, pair: Ints, centres: Floats, halves: Floats
) -> Enclosure:
    """Enclose these margins, and strike out each decision that loses throughout its cell."""
    bounds = enclose(margins, pair, centres.take(cell, axis=1), halves.take(cell, axis=1))
    positive, negative = bounds.sign()
    contenders[cell[positive], margins.second[pair[positive]]] = False
    contenders[cell[negative], margins.first[pair[negative]]] = False
    return bounds


def _against_favourite(margins: Margins, contenders: Mask, centres: Floats) -> tuple[Ints, Ints]:
    """Each contender paired with the winner at the cell's centre, which most of them lose to."""
    problem: Problem = margins.problem
    favourite = classify(problem, centres.T).decision
    decision, cell = contenders.T.nonzero()
    rivals = (decision != favourite[cell]) & contenders[cell, favourite[cell]]
    return cell[rivals], margins.pair_of[decision, favourite[cell]][rivals]


def _all_pairs(margins: Margins, contenders: Mask) -> tuple[Ints, Ints]:
    """Cells and pairs, sorted by pair."""
    if len(margins.first) == 1:
        cell = (contenders[:, 0] & contenders[:, 1]).nonzero()[0]
        return cell, np.zeros_like(cell)
    cell, decision = contenders.nonzero()
    later = cell.searchsorted(cell, side="right") - np.arange(len(cell)) - 1
    one, gap = ragged(later)
    pair = margins.pair_of[decision[one], decision[one + gap + 1]]
    order = pair.argsort(kind="stable")
    return cell[one[order]], pair[order]
