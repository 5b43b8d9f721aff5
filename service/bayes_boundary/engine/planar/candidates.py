"""Dominance pruning: a decision that another beats all over a cell is no candidate there."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..margin.bounds import CellBounds, TaylorModels
from ..margin.margins import rounding_error
from ..margin.sides import Sides
from ..numerics.arrays import Floats, Ints, Mask, ragged
from ..numerics.columns import Columns
from ..numerics.parallelograms import Parallelograms
from .cells import CellShapes
from .predicates import keeps_its_sign, may_keep_its_sign_somewhere

MAX_ALL_PAIRS = 6  # Speed only: a cell with more candidates is split before all their pairs are tried,
MIN_CROWDED_SIZE = 2e-3  # unless it is smaller than this, as where many regions meet.
RESTRICTION_ROUNDINGS = 4  # float64 guard: moving a model to a child's centre rounds it again.


@dataclass
class OpenPairs(Columns):
    """The pairs of candidates whose margin may be zero in a cell."""

    cell: Ints
    pair: Ints
    taylor: TaylorModels
    error_bound: Floats


class Pruned(NamedTuple):
    candidates: Mask  # (decisions, cells)
    open_pairs: OpenPairs
    crowded: Mask  # These cells list only the pairs of their centre's winner, and so must be split.


def prune(sides: Sides, bounds: CellBounds, shapes: CellShapes, inherited: Mask) -> Pruned:
    """Return the cells' candidates without the dominated ones, and the pairs of them that are still open."""
    candidates = inherited.copy()
    return Pruned(candidates, *_Pruning(sides, bounds, shapes, candidates).open_pairs())


def inherit(
    sides: Sides,
    pruned: Pruned,
    must_split: Mask,
    boxes: Parallelograms,
    children: Parallelograms,
    parent: Ints,
) -> Mask:
    """Return the candidates of children of the pruned cells, which have these boxes.

    A model that proves nothing about a whole cell often proves a sign in a part of it, with no new terms.
    """
    pairs = pruned.open_pairs
    hopeful = (must_split[pairs.cell] & may_keep_its_sign_somewhere(pairs.taylor)).nonzero()[0]
    hopeful = hopeful[pairs.cell[hopeful].argsort(kind="stable")]
    counts = np.bincount(pairs.cell[hopeful], minlength=len(boxes))
    child, rank = ragged(counts[parent])
    row = hopeful[(counts.cumsum() - counts)[parent[child]] + rank]
    centre, half_size = boxes.take(parent).enclose(children)
    taylor = pairs.taylor.restricted(row, centre.take(child, axis=1), half_size.take(child, axis=1))
    proven = keeps_its_sign(taylor, RESTRICTION_ROUNDINGS * pairs.error_bound[row]).nonzero()[0]
    first, second = sides.decisions.take(pairs.pair[row[proven]], axis=1)
    candidates = pruned.candidates.take(parent, axis=1)
    candidates[np.where(taylor.value[proven] > 0, second, first), child[proven]] = False
    return candidates


class _Pruning:
    """A batch of cells, from whose candidates the dominated ones are struck in place."""

    def __init__(self, sides: Sides, bounds: CellBounds, shapes: CellShapes, candidates: Mask) -> None:
        self._sides = sides
        self._bounds = bounds
        self._shapes = shapes
        self._candidates = candidates

    def open_pairs(self) -> tuple[OpenPairs, Mask]:
        """Return the open pairs, and the crowded cells, which list only the centre winner's pairs."""
        candidates = self._candidates
        if (adjacent := self._sides.adjacent_pairs) is not None:
            first, second = candidates.take(self._sides.decisions.take(adjacent, axis=1), axis=0)
            which, in_cell = (first & second).nonzero()
            return self._test(in_cell, adjacent[which]), np.zeros(candidates.shape[1], bool)
        crowded = candidates.sum(axis=0) > 3
        if not crowded.any():
            return self._test(*self._all_pairs(candidates)), crowded
        with_winner = self._test(*self._pairs_with(self._centre_winners(crowded), crowded))
        crowded &= candidates.sum(axis=0) > MAX_ALL_PAIRS
        crowded &= self._shapes.diameter > MIN_CROWDED_SIZE
        among_few = self._test(*self._all_pairs(candidates & ~crowded))
        return OpenPairs.concatenate([among_few, with_winner.select(crowded[with_winner.cell])]), crowded

    def _test(self, cell: Ints, pair: Ints) -> OpenPairs:
        """Strike out the loser of each pair whose sign is proven, and return the pairs that stay open."""
        taylor = self._bounds.margins(cell, pair)
        moved = abs(taylor.gradient) * self._shapes.rounding.take(cell, axis=1)
        error_bound = rounding_error(taylor.magnitude, moved)
        first, second = self._sides.decisions.take(pair, axis=1) * self._candidates.shape[1] + cell
        proven = keeps_its_sign(taylor, error_bound)
        candidates = self._candidates.ravel()
        candidates[np.where(taylor.value > 0, second, first)[proven]] = False
        rows = (candidates[first] & candidates[second]).nonzero()[0]
        return OpenPairs(cell, pair, taylor, error_bound).take(rows)

    def _centre_winners(self, wanted: Mask) -> Ints:
        """Return the candidate that gains most over the first one at the centre of each wanted cell."""
        first = self._candidates.argmax(axis=0)
        cell, pair = self._pairs_with(first, wanted)
        _, other = self._sides.decisions.take(pair, axis=1)
        log_a, log_b = self._bounds.centre_logs(cell, pair)
        # The log of B − A, where that is positive.
        log_gains = np.full(self._candidates.shape, -np.inf)
        rows = (log_b > log_a).nonzero()[0]
        log_gains[other[rows], cell[rows]] = log_b[rows] + np.log(-np.expm1(log_a[rows] - log_b[rows]))
        return np.where(log_gains.max(axis=0) > -np.inf, log_gains.argmax(axis=0), first)

    def _pairs_with(self, chosen: Ints, wanted: Mask) -> tuple[Ints, Ints]:
        """Return the cells and pairs that set each wanted cell's chosen decision against the others."""
        others = self._candidates & wanted
        others[chosen, np.arange(len(chosen))] = False
        other, cell = np.divmod(np.flatnonzero(others), len(chosen))
        return cell, self._sides.pair_of[other, chosen[cell]]

    def _all_pairs(self, candidates: Mask) -> tuple[Ints, Ints]:
        """Return the cells and pairs that set every two candidates against each other."""
        cell, decision = np.divmod(np.flatnonzero(candidates.T), len(candidates))
        later_in_cell = cell.searchsorted(cell, side="right") - np.arange(len(cell)) - 1
        one, skipped = ragged(later_in_cell)
        return cell[one], self._sides.pair_of[decision[one], decision[one + skipped + 1]]
