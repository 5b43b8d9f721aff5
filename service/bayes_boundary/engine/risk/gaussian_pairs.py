"""Pairs of weighted Gaussians, each in the coordinates that make both of them diagonal.

There the first is a N(0, I) and the second is b N(centre, diag(1 / precisions)). Their overlap
∫ min(a N₁, b N₂) is at most Chernoff's bound ∫ (a N₁)¹⁻ˢ (b N₂)ˢ, for any exponent s in [0, 1].
"""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ..model.gaussians import Gaussians
from ..numerics.arrays import EPSILON, Floats, Ints
from .quadric import Quadrics, Tails, crossing, tails
from .rounding import density_rounding

MIN_STRETCH = 1e-50  # float64 guard: for a singular value that has rounded to 0.
CHERNOFF_ROUNDS = 5  # Promise: the bound is then within about 1e-9 of its least.


class Chernoff(NamedTuple):
    exponents: Floats  # (pairs,): the best s
    log_bounds: Floats  # (pairs,): at that s, as a share of the first Gaussian's weight


def common_axes(gaussians: Gaussians, first: Ints, second: Ints) -> tuple[Floats, Floats, Floats]:
    """Return the axes that make each pair diagonal, and their whitened lengths and directions."""
    cholesky = gaussians.cholesky[first]
    # The SVD loses half as many digits as the eigenvalues of one covariance against the other would.
    left, stretches, right = np.linalg.svd(gaussians.whiteners[second] @ cholesky)
    return cholesky @ right.mT, np.maximum(stretches, MIN_STRETCH), left


@dataclass(frozen=True)
class GaussianPairs:
    """A point with the coordinates z is at `origins + bases @ z`."""

    origins: Floats  # (pairs, d)
    bases: Floats  # (pairs, d, d)
    centres: Floats  # (pairs, d)
    precisions: Floats  # (pairs, d)
    log_ratios: Floats  # (pairs,): log(b / a)
    rounding: Floats  # (pairs,): the relative error of factoring the two covariances

    @classmethod
    def diagonalise(cls, gaussians: Gaussians, first: Ints, second: Ints, log_ratios: Floats) -> Self:
        """Return the pairs of the Gaussians with these indices."""
        bases, stretches, left = common_axes(gaussians, first, second)
        gaps = np.matvec(gaussians.whiteners[second], gaussians.means[second] - gaussians.means[first])
        rounding = density_rounding(gaussians)
        # The determinants show how far the smallest stretches are off.
        volume_errors = abs(
            np.log(stretches).sum(axis=1) - gaussians.log_peaks[second] + gaussians.log_peaks[first]
        )
        return cls(
            origins=gaussians.means[first],
            bases=bases,
            centres=np.vecmat(gaps, left) / stretches,
            precisions=stretches**2,
            log_ratios=log_ratios,
            rounding=rounding[first] + rounding[second] + EPSILON * stretches[:, 0] + volume_errors,
        )

    @classmethod
    def concatenate(cls, stacks: list[Self]) -> Self:
        """Return the stacks as one."""
        return cls(*(np.concatenate([getattr(stack, own.name) for stack in stacks]) for own in fields(cls)))

    def __len__(self) -> int:
        return len(self.origins)

    @cached_property
    def _log_peak_ratios(self) -> Floats:
        ratios: Floats = self.log_ratios + np.log(self.precisions).sum(axis=1) / 2
        return ratios

    def log_odds(self, pairs: Ints, z: Floats) -> Floats:
        """Return log(b N₂ / a N₁) for each listed pair at its own point z (n, d)."""
        offsets = z - self.centres[pairs]
        squares = np.vecdot(z, z) - np.vecdot(offsets * self.precisions[pairs], offsets)
        odds: Floats = self._log_peak_ratios[pairs] + squares / 2
        return odds

    @cached_property
    def odds_under_first(self) -> Quadrics:
        """The log odds of the second Gaussian, as a function of the first one's standard normal."""
        distances = self.precisions * self.centres**2
        return Quadrics((1 - self.precisions) / 2, -distances / 2, distances, self._log_peak_ratios)

    @cached_property
    def odds_under_second(self) -> Quadrics:
        """The same log odds, as a function of the second one's standard normal."""
        distances = self.centres**2
        curvatures = (1 - self.precisions) / 2 / self.precisions
        return Quadrics(curvatures, distances / 2, distances, self._log_peak_ratios)

    def tails(self, step: float) -> tuple[Tails, Tails]:
        """Return the tails of the log odds under the first Gaussians, and under the second."""
        both = tails(Quadrics.concatenate(self.odds_under_first, self.odds_under_second), step)
        return both.rows(slice(len(self))), both.rows(slice(len(self), None))

    def chernoff(self) -> Chernoff:
        """Return the best exponents and their bounds. The log of a bound is the log odds' cumulant K(s)."""
        odds = self.odds_under_first
        exponents = crossing(lambda s: odds.cumulant_slope(s) < 0, len(self), (0, 1), CHERNOFF_ROUNDS)
        # At the ends, K(0) = 0 and K(1) = log(b / a).
        at_ends = np.minimum(0, self.log_ratios)
        log_bounds = odds.cumulant(exponents + 0j).real[:, 0]
        return Chernoff(
            exponents=np.where(log_bounds < at_ends, exponents[:, 0], 1.0 * (self.log_ratios < 0)),
            log_bounds=np.minimum(log_bounds, at_ends),
        )

    def tilted(self, exponents: Floats) -> tuple[Floats, Floats]:
        """Return the means and standard deviations, in z, of the Gaussians proportional to N₁¹⁻ˢ N₂ˢ."""
        pull = exponents[:, None] * self.precisions
        precisions = 1 - exponents[:, None] + pull
        return pull * self.centres / precisions, 1 / np.sqrt(precisions)
