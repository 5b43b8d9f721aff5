"""Which cells of a level are leaves, and how the others split."""

from typing import NamedTuple

import numpy as np

from ..margin.bounds import CellBounds
from ..numerics.arrays import EPSILON, Floats, Ints, Mask
from .candidates import OpenPairs, Pruned
from .cells import CellShapes
from .leaves import Status, StoppingRule
from .predicates import Regularity, regularity, variation

# float64 guards. Cells get a patch of their own before the old one's rounding can matter.
MAX_MAGNITUDE = 2e4  # of the terms that count, which leaves a margin 11 digits
MAX_MAGNITUDE_OVER_SLOPE = 1e3  # A steep margin may have more, since its zeros move little.
MAX_SIDE_CHANGE = MAX_MAGNITUDE / 8  # along an axis of a cell, below which its own patch would do
MAX_TERM_MAGNITUDE = 1e12  # of any term, so that a faint one is known to be faint
MIN_ULPS = 32  # across a cell that is split
MIN_SIZE = 1e-40  # of a cell that is split, where ulps are smaller still

# Speed only.
MIN_ANISOTROPY = 4.0  # A cell splits along one axis if its margins bend this many times more along it.
MIN_DROPPED_SHARE = 0.2  # A cell gets a patch if that drops this share of its terms,
MIN_SAVING = 25.0  # and if their number times its diameter, which its descendants grow with, is over this.


class PairVerdicts(NamedTuple):
    """What the Taylor models show, for each open pair."""

    regularity: Regularity
    lost: Mask  # The margin varies by no more than a few roundings.
    unproven: Mask  # A smaller cell would show more.
    outgrown: Mask  # Its patch is too large to give the margin its digits here.
    too_long: Mask  # (2, n): Even the cell itself is too large for that, along u or along v.
    term_counts: Ints  # of its two sides


class Splits(NamedTuple):
    """What becomes of each cell."""

    must_split: Mask
    axes: Mask  # (2, n): whether to split u, and v
    unsplittable: Mask  # float64 has too few numbers across it along those axes.


def judge(bounds: CellBounds, shapes: CellShapes, pairs: OpenPairs, stopping: StoppingRule) -> PairVerdicts:
    """Return the verdicts on the open pairs."""
    expansions = bounds.expansions
    taylor = pairs.taylor
    max_bump = stopping.max_bump / shapes.extent.take(pairs.cell, axis=1)
    found = regularity(taylor, pairs.error_bound, shapes.taper[pairs.cell], max_bump)
    expansion = expansions.lookup(bounds.patch[pairs.cell], expansions.sides.of_pair.take(pairs.pair, axis=1))
    largest_term = np.maximum(*expansions.max_magnitudes[expansion])
    # A fast term has no weight at the centre, but may have some where a vertex falls.
    magnitude = taylor.magnitude + found.regular * taylor.fast_term_share * largest_term
    imprecise = magnitude > MAX_MAGNITUDE
    if imprecise.any():
        imprecise &= magnitude > MAX_MAGNITUDE_OVER_SLOPE * _least_slopes(pairs, len(shapes.box))
    lost = ~imprecise & (variation(taylor) <= stopping.noise_factor * pairs.error_bound)
    too_long = np.zeros(taylor.gradient.shape, bool)
    if len(rows := imprecise.nonzero()[0]):
        too_long[:, rows] = bounds.side_changes(pairs.cell[rows], pairs.pair[rows]) > MAX_SIDE_CHANGE
    return PairVerdicts(
        regularity=found,
        lost=lost,
        unproven=~lost & (imprecise | ~found.regular),
        outgrown=imprecise | (largest_term > MAX_TERM_MAGNITUDE),
        too_long=too_long,
        term_counts=np.add(*expansions.term_counts[expansion]),
    )


def _least_slopes(pairs: OpenPairs, cells: int) -> Floats:
    """Return the least slope of any margin in each pair's cell. Rounding moves a junction along that one."""
    least = np.full(cells, np.inf)
    np.minimum.at(least, pairs.cell, np.add(*abs(pairs.taylor.gradient)))
    slopes: Floats = least[pairs.cell]
    return slopes


def choose_splits(
    pruned: Pruned, verdicts: PairVerdicts, shapes: CellShapes, stopping: StoppingRule
) -> Splits:
    """Return which cells to split, and along which axes."""
    unsettled = pruned.crowded.copy()
    unsettled[pruned.open_pairs.cell[verdicts.unproven]] = True
    axes = _split_axes(pruned.open_pairs, verdicts, pruned.crowded)
    too_few_numbers = (shapes.rounding > 1 / MIN_ULPS) | (shapes.box.half_size < MIN_SIZE)
    unsplittable = np.logical_or(*(axes & too_few_numbers))
    must_split = unsettled & ~unsplittable
    small = (must_split & (shapes.diameter < stopping.max_unproven_size)).nonzero()[0]
    if len(small):
        may_hold_junction = pruned.candidates.sum(axis=0)[small] > 2
        must_split[small] = ~stopping.may_stay_unproven(shapes.box.take(small), may_hold_junction)
    return Splits(must_split, axes, unsplittable)


def statuses(pairs: OpenPairs, verdicts: PairVerdicts, splits: Splits) -> Ints:
    """Return the status that each open pair has if its cell does not split."""
    status = np.where(verdicts.unproven, Status.TOO_SMALL.value, Status.REGULAR.value)
    status[verdicts.lost | (verdicts.unproven & splits.unsplittable[pairs.cell])] = Status.LOST_IN_ROUNDING
    return status


def patch_needs(pairs: OpenPairs, verdicts: PairVerdicts, shapes: CellShapes) -> tuple[Mask, Floats]:
    """Return which cells need a patch of their own, and about how many terms each of their sides holds."""
    dropped = verdicts.term_counts - pairs.taylor.counted_terms
    saving = dropped * shapes.diameter[pairs.cell]
    wasteful = (dropped > MIN_DROPPED_SHARE * verdicts.term_counts) & (saving > MIN_SAVING)
    needs_patch = np.zeros(len(shapes.box), bool)
    needs_patch[pairs.cell[verdicts.outgrown | wasteful]] = True
    terms = np.zeros(len(shapes.box))
    np.maximum.at(terms, pairs.cell, verdicts.term_counts / 2)
    return needs_patch, terms


def _split_axes(pairs: OpenPairs, verdicts: PairVerdicts, crowded: Mask) -> Mask:
    """Return whether to split each cell's u and v, by how much its unproven margins bend along them."""
    slope = abs(pairs.taylor.gradient)
    # The slope breaks the tie where a margin does not bend at all.
    bend = verdicts.regularity.gradient_radius + EPSILON * slope
    bend *= (verdicts.unproven | crowded[pairs.cell]) / (np.add(*slope) + pairs.error_bound)
    along_u, along_v = (np.bincount(pairs.cell, own, len(crowded)) for own in bend)
    axes = np.array([MIN_ANISOTROPY * along_u >= along_v, MIN_ANISOTROPY * along_v >= along_u])
    # Two needles on one line cancel across it, where their margin does not bend but does lose digits.
    axis, row = verdicts.too_long.nonzero()
    axes[axis, pairs.cell[row]] = True
    return axes
