"""Step 1: split cells until every margin in each is proven to keep its sign, or to be regular."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .. import budget
from ..margin.bounds import CellBounds
from ..margin.expansions import NONE
from ..margin.margins import Margins
from ..numerics.arrays import Floats, Ints, Mask
from ..numerics.columns import Columns
from ..numerics.parallelograms import Parallelograms
from .candidates import Pruned, inherit, prune
from .cells import Cells, CellShapes
from .leaves import Leaves, StoppingRule
from .needles import Needles
from .verdicts import Splits, choose_splits, judge, patch_needs, statuses

# Speed only.
MIN_LEVEL_WORK = 14_000  # A level has a fixed cost, so a few cells split finely, to this many terms.
MAX_PER_AXIS = 16  # A cell has at most the square of this many children.
TERMS_PER_SIDE = 8  # The work of a side, beyond that of its terms, is worth so many more.

# Memory only.
MAX_NEW_TERMS = 200_000  # in the patches of one level
MAX_LEAVES = 20_000  # in one batch
MAX_CELLS = 1 << 13  # examined at once
MAX_CELL_SIDES = 1 << 17  # cells times sides, examined at once
PENDING_PER_CELL = 3  # So many pending cells count as one of the budget.


@dataclass
class _Pending(Columns):
    """Cells that are still to be examined."""

    cell: Cells
    box: Parallelograms
    patch: Ints
    candidates: Mask  # (decisions, n)
    new_terms: Floats  # its share of the terms that its patch will take, if that patch is new


def subdivide(margins: Margins, roots: Cells, split_axes: Mask, stopping: StoppingRule) -> Iterator[Leaves]:
    """Yield, in batches, the cells in which a boundary may lie. The roots split along these axes (2,).

    A batch's patches last only until the next batch is asked for.
    """
    candidates = margins.sides.candidates
    if np.count_nonzero(candidates) < 2:
        return
    subdivision = _Subdivision(margins, stopping)
    patch = margins.expansions.add_patches(roots.boxes(), np.full(len(roots), NONE))
    work = len(roots) * (len(margins.gaussians) + TERMS_PER_SIDE * int(candidates.sum()))
    cells, root = subdivision.split(roots, split_axes[:, None].repeat(len(roots), axis=1), work)
    inherited = candidates[:, None].repeat(len(cells), axis=1)
    yield from subdivision.finish(
        _Pending(cells, cells.boxes(), patch[root], inherited, np.zeros(len(cells)))
    )


class _Subdivision:
    def __init__(self, margins: Margins, stopping: StoppingRule) -> None:
        self._margins = margins
        self._expansions = margins.expansions
        self._stopping = stopping
        self._needles = Needles(margins.gaussians)
        self._cells_examined = 0
        self._leaves_found = 0

    def finish(self, pending: _Pending) -> Iterator[Leaves]:
        """Yield the leaves inside these cells, a level at a time."""
        batch: list[Leaves] = []
        at_once = min(MAX_CELLS, MAX_CELL_SIDES // len(self._margins.sides) + 1)
        while len(pending) and _fits_in_memory(pending):
            budget.require_cells(self._leaves_found + len(pending) // PENDING_PER_CELL)
            next_level = []
            for chunk in budget.chunks(len(pending), budget.CHUNK, at_least=at_once):
                leaves, children = self._examine(pending.section(chunk))
                next_level.append(children)
                batch.append(leaves)
                self._leaves_found += len(leaves)
                if sum(map(len, batch)) > MAX_LEAVES:
                    yield Leaves.concatenate(batch)
                    batch = []
            pending = _Pending.concatenate(next_level)
        if sum(map(len, batch)):
            yield Leaves.concatenate(batch)
        if middle := len(pending) // 2:
            # Their patches would take too much memory, so each half is finished and forgotten in turn.
            for half in (slice(middle), slice(middle, None)):
                with self._expansions.scope():
                    yield from self.finish(pending.section(half))

    def split(self, cells: Cells, axes: Mask, work: float) -> tuple[Cells, Ints]:
        """Return the children of cells whose margins hold so many terms, and the parent of each."""
        per_axis = max(2, min(int(math.sqrt(MIN_LEVEL_WORK / work)), MAX_PER_AXIS))
        parents = np.arange(len(cells))
        if not len(self._needles):
            return cells.split(per_axis, axes), parents.repeat(per_axis**2)
        pieces, piece_parents, uncut = self._needles.cut(cells)
        children = cells.select(uncut).split(per_axis, axes[:, uncut])
        return Cells.concatenate([pieces, children]), np.append(
            piece_parents, parents[uncut].repeat(per_axis**2)
        )

    def _examine(self, cells: _Pending) -> tuple[Leaves, _Pending]:
        """Return the leaves among these cells, and the children of those that split."""
        shapes = CellShapes.of(cells.cell, cells.box)
        bounds = CellBounds(self._expansions, cells.box, cells.patch)
        pruned = prune(self._margins.sides, bounds, shapes, cells.candidates)
        pairs = pruned.open_pairs
        verdicts = judge(bounds, shapes, pairs, self._stopping)
        splits = choose_splits(pruned, verdicts, shapes, self._stopping)

        kept = (~splits.must_split[pairs.cell]).nonzero()[0]
        cell = pairs.cell[kept]
        leaves = Leaves(
            cell=cells.cell.take(cell),
            box=cells.box.take(cell),
            cell_id=self._cells_examined + cell,
            patch=cells.patch[cell],
            pair=pairs.pair[kept],
            status=statuses(pairs, verdicts, splits)[kept],
            monotone_in_v=verdicts.regularity.monotone_in_v[kept],
            candidates=pruned.candidates.take(cell, axis=1),
        )
        self._cells_examined += len(cells)
        if not splits.must_split.any():
            return leaves, cells.section(slice(0))
        return leaves, self._children(cells, pruned, splits, *patch_needs(pairs, verdicts, shapes))

    def _children(
        self, cells: _Pending, pruned: Pruned, splits: Splits, needs_patch: Mask, side_terms: Floats
    ) -> _Pending:
        """Return the children of the cells that must split, without those that have one winner."""
        patch = cells.patch.copy()
        if len(renewed := (needs_patch & splits.must_split).nonzero()[0]):
            patch[renewed] = self._expansions.add_patches(cells.box.take(renewed), patch[renewed])

        rows = splits.must_split.nonzero()[0]
        sides = pruned.candidates.sum(axis=0)
        work = sides[rows] @ (side_terms[rows] + TERMS_PER_SIDE)
        children, parent = self.split(cells.cell.take(rows), splits.axes.take(rows, axis=1), work)
        parent = rows[parent]
        boxes = children.boxes()
        candidates = inherit(self._margins.sides, pruned, splits.must_split, cells.box, boxes, parent)

        contested = (candidates.sum(axis=0) > 1).nonzero()[0]
        parent = parent[contested]
        return _Pending(
            cell=children.take(contested),
            box=boxes.take(contested),
            patch=patch[parent],
            candidates=candidates.take(contested, axis=1),
            new_terms=(needs_patch * sides * side_terms)[parent] / np.bincount(parent)[parent],
        )


def _fits_in_memory(pending: _Pending) -> bool:
    """Return whether the cells' new patches are small enough. One cell always is, as it cannot be halved."""
    return len(pending) == 1 or bool(pending.new_terms.sum() <= MAX_NEW_TERMS)
