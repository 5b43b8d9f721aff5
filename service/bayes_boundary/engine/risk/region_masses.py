"""Each Gaussian's mass in each region, summed over the pieces of border that come within its reach."""

import numpy as np

from ..budget import CHUNK, chunks, spend
from ..numerics.arrays import TINY, Floats, Ints
from ..numerics.gauss_legendre import NODES
from ..numerics.parallelograms import Parallelograms
from ..numerics.segments import morton_order
from .line_integrals import INACCURATE_PARTS, Segments, Truth, bell, ray_crossings

ALLOWANCE = 400  # Promise: all excesses together may be so many negligible masses, which is at most 3e-10.
INTEGRAL_WORK = 25  # Speed only: density evaluations for a Gaussian along a piece.
PIECES_AT_ONCE = 32  # Speed only: so many neighbouring pieces are within reach of much the same Gaussians.


class RegionMasses:
    """Running sums, for each Gaussian, of its mass in each region and of bounds on the mistake."""

    def __init__(self, truth: Truth, n_decisions: int) -> None:
        self._truth = truth
        self._allowance = ALLOWANCE * truth.negligible_mass
        self.gaussians = gaussians = truth.gaussians
        spans = truth.reach * gaussians.marginal_deviations
        self._low = gaussians.means - spans
        self._high = gaussians.means + spans
        # The whole turns are summed apart, so that they cancel without taking a rare mass's digits.
        self._turns, self._integrals = np.zeros((2, n_decisions + 1, len(gaussians)))
        self.mass_error, self.ambiguous_mass = np.zeros((2, len(gaussians)))

    @property
    def masses(self) -> Floats:
        """The masses (gaussians, decisions), once the borders that were added are closed."""
        return (self._turns + self._integrals)[:-1].T.clip(0, 1)

    def add(self, pieces: Segments) -> Ints:
        """Add the pieces whose integrals are accurate, and return into how many parts to split the others."""
        at_once = max(PIECES_AT_ONCE, 2 * CHUNK // (len(self.gaussians) * len(NODES)))
        order = morton_order(pieces.start + pieces.end) if len(pieces) > at_once else np.arange(len(pieces))
        parts = np.empty(len(pieces), int)
        for rows in chunks(len(pieces), CHUNK, at_least=at_once):
            parts[order[rows]] = self._add_neighbours(pieces.take(order[rows]))
        return parts

    def _add_neighbours(self, pieces: Segments) -> Ints:
        """Do as `add` does, for a few pieces that lie close together."""
        in_reach, overhead = self._select(*pieces.bounding_boxes())
        spend(INTEGRAL_WORK * len(in_reach) * len(pieces))
        parts = np.zeros(len(pieces), int)
        excess = np.zeros(len(pieces))
        batches = []
        for rows in chunks(len(in_reach), len(NODES) * len(pieces) // 4):
            found = pieces.integrate(self._truth, in_reach[rows])
            batches.append((in_reach[rows], found))
            parts = np.maximum(parts, found.parts)
            excess += found.excess
        parts[self._unaffordable(np.where(parts > 0, 0, excess))] = INACCURATE_PARTS

        done = (parts == 0).astype(float)
        # A few neighbouring pieces border only a few of the regions.
        regions = np.bincount(pieces.decisions.ravel()).nonzero()[0]
        left, right = (pieces.decisions[:, None] == regions[:, None]).astype(float)
        borders = (left - right) * done
        for index, found in batches:
            _add_block(self._turns, regions, index, borders @ found.turns)
            _add_block(self._integrals, regions, index, borders @ found.integral)
            self.mass_error[index] += done @ found.error
            self.ambiguous_mass[index] += done @ found.ambiguous
        if len(overhead):
            turns = ray_crossings(*pieces.whitened_ends(self.gaussians, overhead))
            _add_block(self._turns, regions, overhead, borders @ turns)
        return parts

    def _unaffordable(self, excess: Floats) -> Ints:
        """Return the pieces to split for their excess. The least are paid from the allowance instead."""
        inaccurate = (excess > 0).nonzero()[0]
        inaccurate = inaccurate[excess[inaccurate].argsort()]
        affordable = excess[inaccurate].cumsum() < self._allowance
        self._allowance -= excess[inaccurate] @ affordable
        return inaccurate[~affordable]

    def _select(self, lows: Floats, highs: Floats) -> tuple[Ints, Ints]:
        """Return the Gaussians to integrate along pieces in these rectangles, and others overhead of them.

        Those others have rays that may cross the pieces. What is neglected within reach counts as error.
        """
        low = lows.min(axis=1, keepdims=True)
        high = highs.max(axis=1, keepdims=True)
        index = ((self._low < high) & (self._high > low)).all(axis=0).nonzero()[0]
        box = Parallelograms((low + high) / 2, np.zeros(1), (high - low) / 2)
        distances = self.gaussians.least_distances(index, box)
        in_reach = distances < self._truth.reach
        # Pieces subtend at most their length over their distance, which is very little if they are gaps.
        lengths = (highs - lows).sum() * self.gaussians.whitening_norm[index]
        bounds = in_reach * bell(distances) * lengths / (2 * np.pi * distances + TINY)
        counted = bounds > self._truth.negligible_mass
        self.mass_error[index] += bounds * ~counted

        mean_x, _ = self.gaussians.means
        (left, _), (right, _) = low, high
        overhead = (left <= mean_x) & (mean_x <= right)
        overhead[index[counted]] = False
        return index[counted], overhead.nonzero()[0]


def _add_block(sums: Floats, rows: Ints, columns: Ints, block: Floats) -> None:
    """Add the block to these rows and columns of the sums, by flat indices, which are quicker."""
    places = sums.shape[1] * rows[:, None] + columns
    np.add.at(sums.ravel(), places.ravel(), block.ravel())
