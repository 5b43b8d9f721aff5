"""Step 1: split cells until every margin in each is proven to keep its sign, or to be regular."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import budget
from ..margin.bounds import CellBounds
from ..margin.expansions import NONE
from ..margin.margins import Margins
from ..numerics.arrays import EPSILON, Floats, Ints, Mask
from ..numerics.columns import Columns
from ..numerics.parallelograms import Parallelograms
from .candidates import OpenPairs, Pruned, prune
from .cells import Cells, CellSizes
from .leaves import Leaves, Status, StoppingRule
from .needles import Needles
from .predicates import Regularity, regularity, variation

# float64 guards. Cells get a patch of their own before the old one's rounding can matter.
MAX_MAGNITUDE = 2e4  # of the terms that count, which leaves a margin 11 digits
MAX_MAGNITUDE_OVER_SLOPE = 1e3  # A steep margin may have more, since its zeros move little.
MAX_TERM_MAGNITUDE = 1e12  # of any term, so that a faint one is known to be faint
MIN_ULPS = 32  # across a cell that is split
MIN_SIZE = 1e-40  # of a cell that is split, where ulps are smaller still

# Speed only.
MIN_ANISOTROPY = 4.0  # A cell splits along one axis if its margins bend this many times more along it.
MIN_DROPPED_SHARE = 0.4  # A cell gets a patch if that drops this share of its terms,
MIN_SAVING = 25.0  # and if their number times its diameter, which its descendants grow with, is over this.
MIN_LEVEL_WORK = 20_000  # A level has a fixed cost, so a few cells split finely, to this many terms.
MAX_PER_AXIS = 16  # A cell has at most the square of this many children.
TERMS_PER_SIDE = 8  # The work of a side, beyond that of its terms, is worth so many more.

# Memory only.
MAX_NEW_TERMS = 300_000  # in the patches of one level
MAX_LEAVES = 20_000  # in one batch
MAX_CELL_SIDES = 1 << 17  # cells times sides, examined at once


@dataclass
class _Unfinished(Columns):
    """Cells that must be split."""

    cell: Cells
    patch: Ints
    candidates: Mask  # (decisions, n)
    split_axes: Mask  # (2, n): whether to split u, and v
    needs_patch: Mask
    terms: Floats  # about how many its margins hold


def subdivide(margins: Margins, roots: Cells, split_axes: Mask, stopping: StoppingRule) -> Iterator[Leaves]:
    """Yield, in batches, the cells in which a boundary may lie. The roots split along these axes (2,).

    A batch's patches last only until the next batch is asked for.
    """
    if np.count_nonzero(margins.sides.candidates) < 2:
        return
    count = len(roots)
    unfinished = _Unfinished(
        cell=roots,
        patch=margins.expansions.add_patches(roots.boxes(), np.full(count, NONE)),
        candidates=margins.sides.candidates[:, None].repeat(count, axis=1),
        split_axes=split_axes[:, None].repeat(count, axis=1),
        needs_patch=np.zeros(count, bool),
        terms=np.full(count, float(len(margins.gaussians))),
    )
    yield from _Subdivision(margins, stopping).finish(unfinished)


class _Verdicts(NamedTuple):
    """What the Taylor models show, for each open pair."""

    regularity: Regularity
    imprecise: Mask  # Its patch is too large to give the margin its digits here.
    lost: Mask  # The margin varies by no more than a few roundings.
    unproven: Mask  # A smaller cell would show more.
    oversized: Mask  # Its patch has a term so large that a faint one is not known to be faint.


class _Subdivision:
    def __init__(self, margins: Margins, stopping: StoppingRule) -> None:
        self._margins = margins
        self._expansions = margins.expansions
        self._stopping = stopping
        self._needles = Needles(margins.gaussians)
        self._cells_examined = 0
        self._leaves_found = 0

    def finish(self, unfinished: _Unfinished) -> Iterator[Leaves]:
        """Yield the leaves inside these cells, a level at a time."""
        batch: list[Leaves] = []
        while len(unfinished) and _fits_in_memory(unfinished):
            budget.require_cells(self._leaves_found + len(unfinished))
            next_level = []
            for leaves, to_split in self._examine_children(unfinished):
                next_level.append(to_split)
                batch.append(leaves)
                self._leaves_found += len(leaves)
                if sum(map(len, batch)) > MAX_LEAVES:
                    yield Leaves.concatenate(batch)
                    batch = []
            unfinished = _Unfinished.concatenate(next_level)
        if sum(map(len, batch)):
            yield Leaves.concatenate(batch)
        if len(unfinished):
            # Their patches would take too much memory, so each half is finished and forgotten in turn.
            for half in np.array_split(np.arange(len(unfinished)), 2):
                with self._expansions.scope():
                    yield from self.finish(unfinished.take(half))

    def _examine_children(self, unfinished: _Unfinished) -> Iterator[tuple[Leaves, _Unfinished]]:
        """Split the cells, and yield what `_examine` finds in each chunk of their children."""
        cells, parent = self._split(unfinished)
        patch = self._inherit_patches(unfinished)[parent]
        at_once = MAX_CELL_SIDES // len(self._margins.sides) + 1
        for chunk in budget.chunks(len(cells), budget.CHUNK, at_least=at_once):
            rows = np.arange(chunk.start, chunk.stop)
            yield self._examine(
                cells.take(rows), patch[rows], unfinished.candidates.take(parent[rows], axis=1)
            )

    def _split(self, unfinished: _Unfinished) -> tuple[Cells, Ints]:
        """Return the children of the cells, and the parent of each."""
        work = unfinished.terms.sum() + TERMS_PER_SIDE * np.count_nonzero(unfinished.candidates)
        per_axis = max(2, min(int(math.sqrt(MIN_LEVEL_WORK / work)), MAX_PER_AXIS))
        count = per_axis**2
        parents = np.arange(len(unfinished))
        if not len(self._needles):
            return unfinished.cell.split(per_axis, unfinished.split_axes), parents.repeat(count)
        pieces, piece_parents, uncut = self._needles.cut(unfinished.cell)
        children = unfinished.cell.select(uncut).split(per_axis, unfinished.split_axes[:, uncut])
        return Cells.concatenate([pieces, children]), np.append(piece_parents, parents[uncut].repeat(count))

    def _inherit_patches(self, unfinished: _Unfinished) -> Ints:
        """Return the patch for each cell's children."""
        patch = unfinished.patch.copy()
        if len(rows := unfinished.needs_patch.nonzero()[0]):
            patch[rows] = self._expansions.add_patches(unfinished.cell.take(rows).boxes(), patch[rows])
        return patch

    def _examine(self, cells: Cells, patch: Ints, inherited: Mask) -> tuple[Leaves, _Unfinished]:
        """Return the leaves among these cells, and the cells to split. The others have one winner."""
        boxes = cells.boxes()
        sizes = CellSizes.of(boxes)
        pruned = prune(self._margins.sides, CellBounds(self._expansions, boxes, patch), sizes, inherited)
        pairs = pruned.open_pairs
        expansion = self._expansions.lookup(
            patch[pairs.cell], self._margins.sides.of_pair.take(pairs.pair, axis=1)
        )
        verdicts = self._judge(pairs, cells, sizes, expansion)
        split_axes = _split_axes(pairs, verdicts, pruned.crowded)
        must_split, unsplittable = self._choose_splits(pruned, verdicts, boxes, sizes, split_axes)

        status = np.where(verdicts.unproven, Status.TOO_SMALL, Status.REGULAR)
        status[verdicts.lost | (verdicts.unproven & unsplittable[pairs.cell])] = Status.LOST_IN_ROUNDING
        kept = (~must_split[pairs.cell]).nonzero()[0]
        cell = pairs.cell[kept]
        leaves = Leaves(
            cell=cells.take(cell),
            box=boxes.take(cell),
            cell_id=self._cells_examined + cell,
            patch=patch[cell],
            pair=pairs.pair[kept],
            status=status[kept],
            monotone_in_v=verdicts.regularity.monotone_in_v[kept],
            candidates=pruned.candidates.take(cell, axis=1),
        )
        self._cells_examined += len(cells)
        needs_patch, terms = self._patch_needs(pruned, verdicts, sizes, expansion)
        examined = _Unfinished(cells, patch, pruned.candidates, split_axes, needs_patch, terms)
        return leaves, examined.select(must_split)

    def _judge(self, pairs: OpenPairs, cells: Cells, sizes: CellSizes, expansion: Ints) -> _Verdicts:
        """Return the verdicts on the open pairs, whose sides have these expansions (2, pairs)."""
        taylor = pairs.taylor
        max_bump = self._stopping.max_bump / sizes.extent.take(pairs.cell, axis=1)
        found = regularity(taylor, pairs.error_bound, cells.tapers()[pairs.cell], max_bump)
        # A fast term has no weight at the centre, but may have some where a vertex falls.
        largest_term = self._expansions.max_magnitudes[expansion].max(axis=0)
        magnitude = taylor.magnitude + found.regular * taylor.fast_term_share * largest_term
        slope = abs(taylor.gradient).sum(axis=0)
        imprecise = magnitude > np.maximum(MAX_MAGNITUDE, MAX_MAGNITUDE_OVER_SLOPE * slope)
        lost = ~imprecise & (variation(taylor) <= self._stopping.noise_factor * pairs.error_bound)
        unproven = ~lost & (imprecise | ~found.regular)
        return _Verdicts(found, imprecise, lost, unproven, oversized=largest_term > MAX_TERM_MAGNITUDE)

    def _choose_splits(
        self, pruned: Pruned, verdicts: _Verdicts, boxes: Parallelograms, sizes: CellSizes, split_axes: Mask
    ) -> tuple[Mask, Mask]:
        """Return which cells to split, and which are too small for float64 to split."""
        unsettled = pruned.crowded.copy()
        unsettled[pruned.open_pairs.cell[verdicts.unproven]] = True
        too_few_numbers = (sizes.rounding > 1 / MIN_ULPS) | (boxes.half_size < MIN_SIZE)
        unsplittable = (split_axes & too_few_numbers).any(axis=0)
        must_split = unsettled & ~unsplittable
        small = (must_split & (sizes.diameter < self._stopping.max_unproven_size)).nonzero()[0]
        if len(small):
            may_hold_junction = pruned.candidates.sum(axis=0)[small] > 2
            must_split[small] = ~self._stopping.may_stay_unproven(boxes.take(small), may_hold_junction)
        return must_split, unsplittable

    def _patch_needs(
        self, pruned: Pruned, verdicts: _Verdicts, sizes: CellSizes, expansion: Ints
    ) -> tuple[Mask, Floats]:
        """Return which cells need a patch of their own, and about how many terms their margins hold."""
        pairs = pruned.open_pairs
        term_counts = self._expansions.term_counts[expansion].sum(axis=0)
        dropped = term_counts - pairs.taylor.counted_terms
        saving = dropped * sizes.diameter[pairs.cell]
        wasteful = (dropped > MIN_DROPPED_SHARE * term_counts) & (saving > MIN_SAVING)
        needs_patch = np.zeros(len(sizes.diameter), bool)
        needs_patch[pairs.cell[verdicts.imprecise | wasteful | verdicts.oversized]] = True
        per_side = np.zeros(len(sizes.diameter))
        np.maximum.at(per_side, pairs.cell, term_counts / 2)
        return needs_patch, per_side * pruned.candidates.sum(axis=0)


def _fits_in_memory(unfinished: _Unfinished) -> bool:
    """Return whether the cells' new patches are small enough. One cell always is, as it cannot be halved."""
    return len(unfinished) == 1 or bool(unfinished.terms @ unfinished.needs_patch <= MAX_NEW_TERMS)


def _split_axes(pairs: OpenPairs, verdicts: _Verdicts, crowded: Mask) -> Mask:
    """Return whether to split each cell's u and v, by how much its unproven margins bend along them."""
    slope = abs(pairs.taylor.gradient)
    # The slope breaks the tie where a margin does not bend at all.
    bend = verdicts.regularity.gradient_radius + EPSILON * slope
    bend *= (verdicts.unproven | crowded[pairs.cell]) / (slope.sum(axis=0) + pairs.error_bound)
    along_u, along_v = (np.bincount(pairs.cell, own, len(crowded)) for own in bend)
    return np.array([MIN_ANISOTROPY * along_u >= along_v, MIN_ANISOTROPY * along_v >= along_u])
