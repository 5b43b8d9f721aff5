"""Which pairs of components overlap most, by Bhattacharyya's bound ∫ min(a N₁, b N₂) ≤ √(ab) ∫ √(N₁ N₂)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..budget import chunks
from ..model.gaussians import Gaussians
from ..numerics.arrays import Floats, Ints
from ..numerics.logspace import exp_in_place
from .gaussian_pairs import GaussianPairs

MAX_PAIRS = 1 << 16  # Speed only: the most pairs that are kept.
MAX_PAIR_NUMBERS = 1 << 24  # Speed only: kept pairs times d², which bounds the time to diagonalise them.
CORNER = 1e300  # float64 guard: above any squared distance, so that the bordered matrix has a factor.


class Components(NamedTuple):
    """Weighted Gaussians in groups. Only pairs from different groups count."""

    gaussians: Gaussians
    members: Ints  # (components,): the index of each one's Gaussian
    log_weights: Floats  # (components,)
    groups: Ints  # (components,)

    @property
    def pair_count(self) -> int:
        return (len(self.groups) ** 2 - int((np.bincount(self.groups) ** 2).sum())) // 2

    @property
    def most_kept(self) -> int:
        return min(self.pair_count, MAX_PAIRS, MAX_PAIR_NUMBERS // self.gaussians.dimension**2)

    @property
    def screening_work(self) -> float:
        """The work of `heaviest_pairs`, in density evaluations."""
        dimension = self.gaussians.dimension
        return self.pair_count * (8 + 2 * dimension if self.gaussians.tied else 40 + 4 * dimension**2)

    @property
    def diagonalising_work(self) -> float:
        """The work of diagonalising and integrating as many pairs as may be kept."""
        return self.most_kept * pair_work(self.gaussians.dimension)


def pair_work(dimension: int) -> float:
    """Return the work of diagonalising and integrating one pair, in density evaluations."""
    return 1000 + 800 * dimension + 50 * dimension**2


class HeaviestPairs(NamedTuple):
    """Pairs of components, in descending order of Bhattacharyya's bound."""

    components: Components
    first: Ints  # (pairs,)
    second: Ints  # (pairs,)
    log_bounds: Floats  # (pairs,)
    left_out: float  # the sum of the bounds of all the other pairs

    def diagonalised(self) -> Iterator[tuple[slice, GaussianPairs]]:
        """Yield the pairs in order, some at a time."""
        gaussians, members, log_weights, _ = self.components
        for rows in chunks(len(self.first), gaussians.dimension**2 // 4 + 64, at_least=16):
            first = self.first[rows]
            second = self.second[rows]
            log_ratios = log_weights[second] - log_weights[first]
            yield rows, GaussianPairs.diagonalise(gaussians, members[first], members[second], log_ratios)


def heaviest_pairs(components: Components) -> HeaviestPairs:
    """Return as many of the pairs with the largest bounds as memory allows."""
    gaussians, members, log_weights, groups = components
    count = len(members)
    most = components.most_kept
    keys = np.empty(0, int)  # first × count + second
    log_bounds = np.empty(0)
    left_out = 0.0
    floor = -np.inf
    for rows in chunks(count, count * gaussians.dimension**2 // 32):
        first, second = (groups[rows, None] < groups).nonzero()
        first += rows.start
        logs = _log_coefficients(gaussians, members[first], members[second])
        logs += (log_weights[first] + log_weights[second]) / 2
        # A distance that overflows leaves a bound of 0, and the pair must still be listed.
        np.maximum(logs, -CORNER, out=logs)
        heavy = logs > floor
        left_out += float(exp_in_place(logs[~heavy]).sum())
        keys = np.append(keys, first[heavy] * count + second[heavy])
        log_bounds = np.append(log_bounds, logs[heavy])
        if len(keys) > 2 * most or rows.stop == count:
            order = (-log_bounds).argsort(kind="stable")
            left_out += float(exp_in_place(log_bounds[order[most:]]).sum())
            keys = keys[order[:most]]
            log_bounds = log_bounds[order[:most]]
            floor = log_bounds.min(initial=np.inf)
    first, second = np.divmod(keys, count)
    return HeaviestPairs(components, first, second, log_bounds, left_out)


def _log_coefficients(gaussians: Gaussians, first: Ints, second: Ints) -> Floats:
    """Return log ∫ √(N₁ N₂) = −ΔᵀS⁻¹Δ / 8 − ½ log(|S| / √(|Σ₁| |Σ₂|)), where S is the mean covariance."""
    gaps = gaussians.means.take(first, axis=0) - gaussians.means.take(second, axis=0)
    if gaussians.tied:
        white = gaps @ gaussians.whiteners[0].T
        tied: Floats = np.einsum("nd,nd->n", white, white) / -8
        return tied
    # The Cholesky factor of S bordered by Δ has L⁻¹Δ as its last row, which saves a solve.
    size = gaussians.dimension + 1
    bordered = np.full((len(gaps), size, size), CORNER)
    bordered[:, :-1, :-1] = gaussians.covariances[first] / 2 + gaussians.covariances[second] / 2
    bordered[:, -1, :-1] = gaps
    factor = np.linalg.cholesky(bordered)
    white = factor[:, -1, :-1]
    log_peaks = -np.log(factor.diagonal(0, 1, 2)[:, :-1] * np.sqrt(2 * np.pi)).sum(axis=1)
    mean_log_peaks = (gaussians.log_peaks[first] + gaussians.log_peaks[second]) / 2
    logs: Floats = log_peaks - mean_log_peaks - np.vecdot(white, white) / 8
    return logs
