"""Planar Gaussians as x, and then y given x, with the digits that thin ones need."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ..numerics.arrays import Floats, Ints
from ..numerics.compensated import Compensated, exact_sum, exactly
from ..numerics.parallelograms import Parallelograms
from .gaussians import Gaussians, regression

CONSTANT = 0  # It is the row of the constant among a quadratic's coefficients.


class Affine(NamedTuple):
    """A function for each of the two factors, in a parallelogram's coordinates. Each field is (2, n)."""

    constant: Floats
    per_u: Floats
    per_v: Floats


@dataclass(frozen=True)
class ConditionalGaussians:
    """Each Gaussian is a product of two factors: the density of x, and that of y given x.

    A factor is a normal density in the residual e = (x or y) − intercept − slope × x. The fields hold the two
    factors as (2, gaussians), and the first one's slope is 0. A needle's thin variance is what is left of a
    cancellation, and far from two needles their ratio hangs on its last digits, so all are compensated.
    """

    intercept: Compensated
    slope: Compensated
    variance: Compensated
    log_masses: Floats  # (gaussians,)

    @classmethod
    def from_gaussians(cls, gaussians: Gaussians, origin: Floats, scale: Floats) -> Self:
        """Return them in the coordinates (point − origin) / scale. Scales are powers of two, so are exact."""
        covariances = gaussians.covariances / scale / scale[:, None]
        slope, variance = regression(covariances)
        means = exact_sum(gaussians.means.T / scale[:, None], (-origin / scale)[:, None])
        mean_x = Compensated(means.rounded[0], means.error[0])
        return cls(means.minus(slope.times(mean_x)), slope, variance, gaussians.log_masses)

    def __len__(self) -> int:
        return len(self.log_masses)

    def sheared(self, slope: float, intercept: float) -> Self:
        """Return them in the coordinates x and y − intercept − slope × x."""
        return replace(
            self,
            intercept=self.intercept.minus(exactly(np.array([[0], [intercept]]))),
            slope=self.slope.minus(exactly(np.array([[0], [slope]]))),
        )

    def in_units(self, origin: Floats, scale: Floats) -> Self:
        """Return them in the coordinates (point − origin) / scale, for scales that are powers of two."""
        origin_x, _ = origin
        scale_x, _ = scale
        shift = exactly(origin[:, None]).minus(self.slope.times(exactly(np.array(origin_x))))
        return type(self)(
            self.intercept.minus(shift).scaled(1 / scale[:, None]),
            self.slope.scaled(scale_x / scale[:, None]),
            self.variance.scaled(1 / scale[:, None] ** 2),
            self.log_masses,
        )

    @cached_property
    def deviations(self) -> Floats:
        """The standard deviations of x and of y given x, as (2, gaussians)."""
        return np.sqrt(self.variance.rounded)

    @cached_property
    def means(self) -> Floats:
        """The means, as (2, gaussians)."""
        mean_x, _ = self.intercept.rounded
        means: Floats = self.intercept.rounded + self.slope.rounded * mean_x
        return means

    @cached_property
    def regression_slopes(self) -> Floats:
        """The slope of y's mean against x."""
        _, slopes = self.slope.rounded
        return np.asarray(slopes)

    @cached_property
    def marginal_deviations(self) -> Floats:
        """The standard deviations of x and of y, as (2, gaussians)."""
        deviation_x, _ = self.deviations
        marginal: Floats = np.hypot(self.deviations, self.slope.rounded * deviation_x)
        return marginal

    @cached_property
    def collinearity(self) -> Floats:
        """How many times y's deviation exceeds what is left of it once x is known."""
        _, ratio = self.marginal_deviations / self.deviations
        return np.asarray(ratio)

    @cached_property
    def whiteners(self) -> Floats:
        """The maps from a step in x and y to standard deviations, as (factor, coordinate, gaussians)."""
        maps: Floats = np.eye(2)[..., None] - self.slope.rounded[:, None] * [[1], [0]]
        return maps / self.deviations[:, None]

    @cached_property
    def whitening_norm(self) -> Floats:
        """A bound on the standard deviations in a step of length 1."""
        norm: Floats = np.hypot(*(np.hypot(1, self.slope.rounded) / self.deviations))
        return norm

    @cached_property
    def log_peaks(self) -> Floats:
        """The log density at each mean, plus log 2π."""
        peaks: Floats = self.log_masses - np.log(self.deviations).sum(axis=0)
        return peaks

    @cached_property
    def tied(self) -> bool:
        """Whether all have one covariance, which makes their log ratios affine."""
        return all((part == part[:, :1]).all() for part in (*self.slope, *self.variance))

    def residuals(self, index: Ints, points: Floats) -> Floats:
        """Return the residuals (2, …) of the Gaussians at `index`, broadcast against points (2, …)."""
        x, _ = points
        residuals: Floats = points - self.intercept.rounded.take(index, axis=1)
        residuals -= self.slope.rounded.take(index, axis=1) * x
        return residuals

    def whiten(self, index: Ints, points: Floats) -> Floats:
        """Return the residuals in standard deviations, as which each Gaussian is a standard normal."""
        return self.residuals(index, points) / self.deviations.take(index, axis=1)

    def whiten_all(self, index: Ints, points: Floats) -> Floats:
        """Return `whiten` of each Gaussian with each of the points (2, n), as (2, n, gaussians)."""
        white: Floats = points[..., None] - self.intercept.rounded.take(index, axis=1)[:, None]
        x, _ = points
        _, y_given_x = white
        y_given_x -= x[:, None] * self.regression_slopes[index]
        white *= 1 / self.deviations.take(index, axis=1)[:, None]
        return white

    def least_distances(self, index: Ints, boxes: Parallelograms) -> Floats:
        """Return at least how many standard deviations each Gaussian is from its parallelogram."""
        at_centre, variation = self._whitened_ranges(index, boxes)
        distances: Floats = np.hypot(*np.maximum(at_centre - variation, 0))
        return distances

    def lowest_logs(self, index: Ints, boxes: Parallelograms) -> Floats:
        """Return a lower bound on the log density of each Gaussian over its parallelogram."""
        at_centre, variation = self._whitened_ranges(index, boxes)
        lowest: Floats = self.log_peaks[index] - np.square(at_centre + variation).sum(axis=0) / 2
        return lowest

    def log_ratios(self, index: Ints, reference: Ints, boxes: Parallelograms) -> Floats:
        """Return the log of each density over its reference's, as the coefficients of 1, u, v, u², uv and v².

        With z and r the whitened residuals of the two, each factor adds −p q / 2, where p = z − r and
        q = z + r. Both come from the residuals' difference and sum, so whatever cancels does so exactly.
        """
        own = self._local_residuals(index, boxes)
        theirs = self._local_residuals(reference, boxes)
        slope_gap = self.slope.difference(reference, index)
        centre_x, _ = boxes.centre
        residual_gap = Affine(
            self.intercept.difference(reference, index) + slope_gap * centre_x, slope_gap, np.zeros(1)
        )
        own_deviation = self.deviations.take(index, axis=1)
        their_deviation = self.deviations.take(reference, axis=1)
        # This is 1 / own_deviation − 1 / their_deviation.
        inverse_gap = self.variance.difference(reference, index) / (own_deviation + their_deviation)
        inverse_gap /= own_deviation * their_deviation
        wider = np.maximum(own_deviation, their_deviation)
        narrower = [np.where(inverse_gap > 0, mine, other) for mine, other in zip(own, theirs, strict=True)]
        residual_sum = [mine + other for mine, other in zip(own, theirs, strict=True)]
        p = Affine(*(gap / wider + e * inverse_gap for gap, e in zip(residual_gap, narrower, strict=True)))
        q = Affine(
            *(total / wider + e * abs(inverse_gap) for total, e in zip(residual_sum, narrower, strict=True))
        )
        products = [
            p.constant * q.constant,
            p.constant * q.per_u + p.per_u * q.constant,
            p.constant * q.per_v + p.per_v * q.constant,
            p.per_u * q.per_u,
            p.per_u * q.per_v + p.per_v * q.per_u,
            p.per_v * q.per_v,
        ]
        coefficients: Floats = np.sum(products, axis=1) / -2
        coefficients[CONSTANT] += self.log_peaks[index] - self.log_peaks[reference]
        return coefficients

    def _whitened_ranges(self, index: Ints, boxes: Parallelograms) -> tuple[Floats, Floats]:
        """Return the sizes of the whitened residuals at the centres, and how much they vary in the boxes."""
        constant, per_u, per_v = self._local_residuals(index, boxes)
        half_width, half_height = boxes.half_size
        deviations = self.deviations.take(index, axis=1)
        return abs(constant) / deviations, (abs(per_u) * half_width + per_v * half_height) / deviations

    def _local_residuals(self, index: Ints, boxes: Parallelograms) -> Affine:
        along_u = np.array([np.ones_like(boxes.slope), boxes.slope])
        per_u = along_u - self.slope.rounded.take(index, axis=1)
        return Affine(self.residuals(index, boxes.centre), per_u, np.array([[0.0], [1.0]]))
