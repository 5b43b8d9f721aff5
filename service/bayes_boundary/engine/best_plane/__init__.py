"""The plane, or the line, in which the classes of a mixture overlap least.

The error has many local minima and is dear to compute. So L-BFGS first minimises the Bhattacharyya
bound from several starts, and then minimises the error itself from the best of the results.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import scipy  # Its submodules load on first use.

from ..budget import current
from ..model.mixture import Mixture
from ..model.streams import Purpose, stream
from ..numerics.arrays import Floats
from .criteria import Overlap, bayes_error, bhattacharyya_bound, normal_quadrature
from .summary import Summary

# These trade the quality of the plane for speed. Work is counted and never timed, so answers repeat.
RANDOM_STARTS = 3
MAX_BOUND_EVALUATIONS = 60  # from each start
MAX_ERROR_EVALUATIONS = 50
DENSITIES_PER_EVALUATION = 200_000  # nodes × components
MIN_NODES = 24  # on each component
MAX_NODES = 1000
CHECK_REFINEMENT = 3  # Planes are ranked on this many times the nodes, so none gains by fitting its own.
RELATIVE_GAIN_TOL = 1e-6

MIN_RESOLVED_ERROR = 1e-5  # Smaller errors lie beyond the outermost nodes, so the bound alone decides.
# float64 guard: a tilted covariance cannot hold a smaller ratio of variances, so such a needle lies along x.
MIN_TILTED_FLATNESS = 1e-10


def best_basis(mixture: Mixture, rank: int) -> Floats:
    """Return the `rank` rows, one or two, that give the least Bayes error that the search can find.

    The same mixture always gives the same rows. If it has no more dimensions than that, they are its axes.
    """
    if mixture.dimension <= rank:
        return np.eye(mixture.dimension)
    summary = Summary.of(mixture)
    starts = list(_starts(summary, rank))
    basis = _search(summary, starts) if len(summary.membership) > 1 else starts[0]
    return _oriented(summary, basis)


def _search(summary: Summary, starts: list[Floats]) -> Floats:
    bound = partial(bhattacharyya_bound, summary)
    candidates = [_descend(bound, start, MAX_BOUND_EVALUATIONS) for start in starts]
    tightest = min(candidates, key=lambda basis: bound(basis).log_value)
    if bound(tightest).log_value < math.log(MIN_RESOLVED_ERROR):
        return tightest

    rank = len(tightest)
    count = min(max(DENSITIES_PER_EVALUATION // len(summary.masses) ** 2, MIN_NODES), MAX_NODES)
    error = partial(bayes_error, summary, normal_quadrature(rank, count))
    fine_error = partial(bayes_error, summary, normal_quadrature(rank, CHECK_REFINEMENT * count))
    best = min([*candidates, *starts], key=lambda basis: error(basis).log_value)
    polished = _descend(error, best, MAX_ERROR_EVALUATIONS)
    return min([tightest, best, polished], key=lambda basis: fine_error(basis).log_value)


def _starts(summary: Summary, rank: int) -> Iterator[Floats]:
    """Yield Fisher's plane, the planes where components differ in other ways, and some fixed random ones."""
    dimension = len(summary.whitener)
    mean_scatter = (summary.means.T * summary.masses) @ summary.means
    excesses = summary.covariances - np.eye(dimension)
    covariance_scatter = np.tensordot(summary.masses, excesses @ excesses, 1)
    # Its leading directions are those in which some component is thinnest.
    mean_precision = np.tensordot(summary.masses, np.linalg.inv(summary.covariances), 1)
    for scatter in (
        summary.class_scatter,
        summary.class_scatter + covariance_scatter / 2,
        mean_scatter + covariance_scatter / 2,
        covariance_scatter,
        mean_precision,
    ):
        yield _principal_axes(scatter)[:rank]
    generator = stream(Purpose.BEST_PLANE, 0)
    for _ in range(RANDOM_STARTS):
        yield _orthonormal(generator.standard_normal((rank, dimension)))


def _descend(criterion: Callable[[Floats], Overlap], start: Floats, max_evaluations: int) -> Floats:
    """Return orthonormal rows near a local minimum of a criterion that depends only on the rows' span."""

    def objective(entries: Floats) -> tuple[float, Floats]:
        current().checkpoint()
        # B = T Q with orthonormal Q. Evaluating at Q keeps the rows from drifting towards dependence.
        columns, triangle = np.linalg.qr(entries.reshape(start.shape).T)
        signs = np.copysign(1, triangle.diagonal())
        basis = (columns * signs).T
        log_value, gradient = criterion(basis)
        across = gradient - gradient @ basis.T @ basis
        return log_value, np.linalg.solve(triangle * signs[:, None], across).ravel()

    options = {"maxfun": max_evaluations, "ftol": RELATIVE_GAIN_TOL}
    found = scipy.optimize.minimize(objective, start.ravel(), jac=True, method="L-BFGS-B", options=options)
    return _orthonormal(found.x.reshape(start.shape))


def _oriented(summary: Summary, basis: Floats) -> Floats:
    """Return the plane in the model's units, turned so that the classes' means spread most along x."""
    covariances = basis @ summary.covariances @ basis.T
    variances = np.linalg.eigvalsh(covariances)
    flatness = variances[:, 0] / variances[:, -1]
    if flatness.min() < MIN_TILTED_FLATNESS:
        scatter = covariances[flatness.argmin()]
    else:
        scatter = basis @ summary.class_scatter @ basis.T
    rows = _principal_axes(scatter) @ basis @ summary.whitener
    # The sign is free. The feature that weighs most for its deviation gets a positive coefficient.
    deviations = np.linalg.norm(np.linalg.inv(summary.whitener), axis=1)
    leading = abs(rows * deviations).argmax(axis=1, keepdims=True)
    oriented: Floats = rows * np.sign(np.take_along_axis(rows, leading, axis=1)) + 0.0
    return oriented


def _principal_axes(scatter: Floats) -> Floats:
    """Return the eigenvectors as rows, with the largest eigenvalue's first."""
    return np.linalg.eigh(scatter).eigenvectors.T[::-1]


def _orthonormal(rows: Floats) -> Floats:
    return np.linalg.qr(rows.T).Q.T
