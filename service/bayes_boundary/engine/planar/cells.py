"""Step 1: split the square until every cell is proven to hold at most one plain arc of each margin."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import Any

import numpy as np

from .. import budget
from ..arrays import Floats, Ints, Mask, joined, ragged
from ..enclosure import BLUR, Enclosure, enclose
from ..errors import TooAlikeError, TooManyCellsError
from ..margins import Margins, by_pair
from ..posterior import classify

ROOTS = 16  # cells along each side at the start
FLOOR = 0.45  # cells of this many tolerances are not split, as any chord in them is close enough
JUNCTION_FLOOR = 1e-11  # except where a junction may hide, which must be exact
COARSE_FLOOR = 2e-4
WIDEST_BLUR = 1e-4  # a crossing of many lines is this flat; anything flatter is refused
FEW = 1200  # cells times terms
DEEP = 1e-3  # of the square
STRIP = 40_000  # leaves
CROWD = 8  # a coarse cell with more contenders is split without trying all their pairs

# The grid is a little uneven and stops a hair short of the square's edges, so that the
# boundaries of symmetric models do not run along its lines or through its nodes.
INSET = np.array([[1.0e-11], [1.7e-11]])
_BEND = np.array([[0.0271828], [-0.0314159]])
_LINEAR, _SQUARE = (1 - 2 * INSET + _BEND) / ROOTS, -_BEND / ROOTS**2


def position(grid: Floats) -> Floats:
    """Grid coordinates (2, n), which are exact binary fractions of a root cell, in the unit square."""
    places: Floats = INSET + grid * (_LINEAR + _SQUARE * grid)
    return places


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
    contenders: Mask  # (decisions, n): those that may win somewhere in the cell

    @classmethod
    def none(cls, decisions: int) -> "Leaves":
        whole, mask = np.empty(0, int), np.empty((decisions, 0), bool)
        return cls(whole, np.empty((2, 0)), np.empty(0), whole, mask[0], mask)

    def strips(self) -> Iterator["Leaves"]:
        """From left to right, in lots that bound the memory of the steps that follow."""
        if len(self.pair) <= STRIP:
            yield self
            return
        for rows in np.array_split(self.corner[0].argsort(kind="stable"), len(self.pair) // STRIP + 1):
            yield Leaves(*(getattr(self, column.name)[..., rows] for column in fields(self)))

    def box(self) -> tuple[Floats, Floats]:
        return position(self.corner), position(self.corner + self.size)

    @cached_property
    def brackets(self) -> Floats:
        """The two ends of each cell along its monotone axis, the one with the lower margin first."""
        ends = np.array([np.where(self.axis, y, x) for x, y in self.box()])
        return np.where(self.rising, ends, ends[::-1])


@dataclass(frozen=True)
class Detail:
    """What the proof may leave open."""

    tolerance: float  # regions thinner than this
    bump: float  # bumps on a line that are lower than this
    blur: float = BLUR  # cells in which a margin varies by no more than so many roundings
    # Which cells matter, by corner and width. The others are left open at COARSE_FLOOR.
    matters: Callable[[Floats, float], Mask] | None = None


def prove(margins: Margins, detail: Detail) -> Leaves:
    if np.count_nonzero(margins.contenders) < 2:
        return Leaves.none(len(margins.contenders))
    corners, contenders = np.zeros((2, 1)), margins.contenders[:, None]
    size, parts, total, found, close = float(ROOTS), ROOTS, 0, [], False
    while count := corners.shape[1]:
        if count + total > budget.current().max_cells:
            raise TooManyCellsError
        size, undecided = size / parts, []
        for rows in budget.chunks(count, parts * parts * len(contenders) // 2):
            children = (corners[:, rows, None] + size * _offsets(parts)).reshape(2, -1)
            inherited = contenders[:, rows].repeat(parts * parts, axis=1)
            leaves, split = _examine(_Cells(margins, children, size, inherited, close), detail)
            found.append(leaves)
            total += len(leaves[0])
            undecided.append((children.take(split, axis=1), inherited.take(split, axis=1)))
        corners, contenders = joined(undecided)
        # Close rivals show as a level that settles little, or as a proof that goes deep.
        close = 2 * corners.shape[1] > count * parts * parts or size < DEEP * ROOTS
        # A level has a fixed cost, so a few cells are split finely.
        parts = 4 if corners.shape[1] * len(margins.problem.gaussians) < FEW else 2
    return Leaves(*joined(found))


class _Cells:
    """Cells of one size, with the decisions that may still win in each."""

    def __init__(self, margins: Margins, corners: Floats, size: float, contenders: Mask, close: bool) -> None:
        self.margins, self.corners, self.size = margins, corners, size
        self.contenders, self.close = contenders, close
        self.width = 1.04 * size / ROOTS
        self.low = position(corners)
        self.halves = (position(corners + size) - self.low) / 2
        self.centres = self.low + self.halves

    def knock_out(self, cell: Ints, pair: Ints) -> Enclosure:
        """Enclose these margins, and strike out each decision that loses throughout its cell."""
        margins, places = self.margins, (self.centres.take(cell, axis=1), self.halves.take(cell, axis=1))
        bounds = enclose(margins, pair, *places, self.close)
        sure = (abs(bounds.middle) > bounds.reach).nonzero()[0]
        loser = np.where(bounds.middle[sure] > 0, margins.second[pair[sure]], margins.first[pair[sure]])
        self.contenders[loser, cell[sure]] = False
        return bounds


def _examine(cells: _Cells, detail: Detail) -> tuple[tuple[Any, ...], Ints]:
    """The columns of `Leaves` for the cells that are settled, and the cells that must be split."""
    margins, contenders, width = cells.margins, cells.contenders, cells.width
    split = np.zeros(contenders.shape[1], bool)
    if len(contenders) == 2:
        cell: Ints = np.arange(len(split))
        pair: Ints = np.zeros(len(split), int)
        bounds = enclose(margins, pair, cells.centres, cells.halves, cells.close)
        live = abs(bounds.middle) <= bounds.reach
    else:
        if np.count_nonzero(contenders) > 3 * len(split):
            cells.knock_out(*_against_favourite(margins, contenders, cells.centres))
            split = (contenders.sum(axis=0) > CROWD) & (width > max(2e-3, detail.tolerance))
        cell, pair = _all_pairs(margins, contenders & ~split)
        bounds = cells.knock_out(cell, pair)
        live = contenders[margins.first[pair], cell] & contenders[margins.second[pair], cell]

    plain, axis = _monotone_axis(bounds, detail.bump / width)
    unproven = live & ~plain
    unsure = cell[unproven & (bounds.reach > detail.blur * bounds.noise)]
    if len(unsure) < np.count_nonzero(unproven) and width > max(WIDEST_BLUR, detail.tolerance):
        flat = pair[unproven][np.argmin(bounds.reach[unproven] / bounds.noise[unproven])]
        raise TooAlikeError(margins.first[flat], margins.second[flat])
    if detail.matters and width < COARSE_FLOOR:
        unsure = unsure[detail.matters(cells.low[:, unsure], width)]
    if width > FLOOR * detail.tolerance:
        split[unsure] = True
    elif width > JUNCTION_FLOOR:
        split[unsure] = contenders[:, unsure].sum(axis=0) > 2

    keep = (live & ~split[cell]).nonzero()[0]
    cell, axis = cell[keep], np.where(plain[keep], axis[keep], -1)
    place = cells.corners.take(cell, axis=1), np.full(len(cell), cells.size)
    leaves = pair[keep], *place, axis, bounds.slope[axis, keep] > 0, contenders.take(cell, axis=1)
    return leaves, split.nonzero()[0]


def _monotone_axis(bounds: Enclosure, bump: float) -> tuple[Mask, Mask]:
    """Where the zero set is one smooth graph that crosses no edge twice, and whether y is the monotone axis.

    The bump is in cell widths.
    """
    tilt = abs(bounds.slope)
    least = tilt - 1.1 * bounds.drift
    # If f is monotone along one axis only, the two edges across it must be free of roots.
    clear = tilt - tilt[::-1] > abs(bounds.middle) + bounds.slack
    along_x, along_y = least * (clear | (least[::-1] > 0))
    return abs(bounds.roughness) < np.maximum(along_x, along_y) * bump, along_y > along_x


def _against_favourite(margins: Margins, contenders: Mask, centres: Floats) -> tuple[Ints, Ints]:
    """Each contender paired with the winner at the cell's centre, which most of them lose to."""
    favourite = classify(margins.problem, centres.T).decision
    decision, cell = contenders.nonzero()
    rivals = (decision != favourite[cell]) & contenders[favourite[cell], cell]
    return _sorted(cell[rivals], margins.pair_of[decision, favourite[cell]][rivals])


def _all_pairs(margins: Margins, contenders: Mask) -> tuple[Ints, Ints]:
    cell, decision = contenders.T.nonzero()
    one, gap = ragged(cell.searchsorted(cell, side="right") - np.arange(len(cell)) - 1)
    return _sorted(cell[one], margins.pair_of[decision[one], decision[one + gap + 1]])


def _sorted(cell: Ints, pair: Ints) -> tuple[Ints, Ints]:
    order = by_pair(pair)
    return cell[order], pair[order]


@cache
def _offsets(parts: int) -> Ints:
    return np.indices((parts, parts)).reshape(2, 1, -1)
