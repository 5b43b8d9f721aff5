"""A mixture's densities at its own draws, as one matrix product where that is accurate enough.

A log density is linear in the monomials 1, xᵢ and xᵢxⱼ. For many Gaussians that is several times faster
than whitening the points for each. It loses digits for narrow Gaussians, but a sampler needs only eight.
"""

import math
from collections.abc import Iterator

import numpy as np

from ..budget import chunks
from ..model.gaussians import Gaussians
from ..model.mixture import Mixture
from ..numerics.arrays import EPSILON, Floats
from ..numerics.logspace import shifted_exp_in_place
from ..posterior import MIN_POINTS, density_work, posteriors

MAX_LOG_ERROR = 1e-8  # Promise: of a log density. It is far below any sampled bound.
REACH = 6.0  # Promise: in standard deviations, where that error is judged.
MIN_EXPANDED_POINTS = 32  # Speed only: fewer points at a time make a poor matrix product.


class Densities:
    """The densities of one mixture, and what they cost."""

    def __init__(self, mixture: Mixture) -> None:
        self._mixture = mixture
        gaussians = mixture.gaussians
        self._rows, self._columns = np.triu_indices(gaussians.dimension + 1)
        self._coefficients: Floats | None = None
        if len(gaussians) > gaussians.dimension:
            self._centre = gaussians.means.mean(axis=0)
            self._unit = (abs(gaussians.means - self._centre) + REACH * gaussians.deviations).max(axis=0)
            self._coefficients = self._expanded(gaussians)

    @property
    def work_per_point(self) -> float:
        """The work of drawing a point, and of finding and tallying its posteriors."""
        count = len(self._mixture.gaussians)
        monomials = len(self._rows)
        expanded = count * (1 + monomials / 100) + monomials / 2
        own = whitening_work(self._mixture.gaussians) if self._coefficients is None else expanded
        return own + 8 * self._mixture.dimension + 6 * len(self._mixture.priors) + 20

    def logs(self, points: Floats) -> Iterator[tuple[slice, Floats]]:
        """Yield some rows of the points (n, d) at a time, with the log densities (gaussians, rows) there."""
        gaussians = self._mixture.gaussians
        if self._coefficients is None:
            for rows in chunks(len(points), gaussians.means.size // 2, at_least=MIN_POINTS):
                yield rows, gaussians.log_densities(points[rows])
            return
        for rows in chunks(len(points), (len(gaussians) + len(self._rows)) // 4, MIN_EXPANDED_POINTS):
            lifted = np.ones((gaussians.dimension + 1, rows.stop - rows.start))
            lifted[:-1] = ((points[rows] - self._centre) / self._unit).T
            yield rows, self._coefficients @ (lifted[self._rows] * lifted[self._columns])

    def posterior(self, points: Floats) -> Floats:
        """Return P(class | x) as (classes, n), if every Gaussian belongs to a class of positive prior."""
        if self._coefficients is None:
            return posteriors(self._mixture, points).posterior.T
        joint = np.empty((len(self._mixture.priors), len(points)))
        for rows, logs in self.logs(points):
            shifted_exp_in_place(logs)
            joint[:, rows] = self._mixture.joint @ logs
        joint /= joint.sum(axis=0)
        return joint

    def _expanded(self, gaussians: Gaussians) -> Floats | None:
        """Return the coefficients (gaussians, monomials), or None if their rounding would be too large."""
        # In the scaled coordinates u, which lie in [−1, 1], a Gaussian whitens by `maps @ (u, 1)`.
        offsets = np.matvec(gaussians.whiteners, self._centre - gaussians.means)
        maps = np.concatenate([gaussians.whiteners * self._unit, offsets[..., None]], axis=2)
        distances = np.hypot.reduce(abs(maps).sum(axis=2), axis=1)
        if distances.max() > math.sqrt(MAX_LOG_ERROR / EPSILON):
            return None
        forms = -0.5 * maps.mT @ maps
        forms[:, -1, -1] += gaussians.log_peaks
        coefficients: Floats = forms[:, self._rows, self._columns] * np.where(
            self._rows == self._columns, 1, 2
        )
        return coefficients


def whitening_work(gaussians: Gaussians) -> float:
    """Return the work of all the densities at a point, in evaluations of a planar Gaussian."""
    dimension = gaussians.dimension
    return len(gaussians) * density_work(dimension) * (1 if dimension <= 2 else 1.5)
