"""A mixture's posteriors and densities at points, in any dimension."""

from collections.abc import Iterator
from functools import reduce
from itertools import repeat
from typing import NamedTuple

import numpy as np

from .budget import chunks
from .model.mixture import Mixture
from .numerics.arrays import Floats, Ints, runs
from .numerics.logspace import exp_in_place, shifted_exp_in_place
from .numerics.segments import morton_order

MIN_POINTS = 128  # Speed only: fewer points at a time leave numpy's inner loops too short.
MIN_CULLED = 256  # Speed only: fewer Gaussians than this are not worth sorting the points for.
NEGLIGIBLE_LOG = -47.0  # float64 guard: 20,000 terms this far below another add up to under its last digit.


class Posteriors(NamedTuple):
    posterior: Floats  # (n, classes)
    log_density: Floats  # (n,): of the whole mixture


class _Sums(NamedTuple):
    """Each class's prior × density at some points, over some of the Gaussians, as `scaled` × exp(`shift`)."""

    scaled: Floats  # (classes, n)
    shift: Floats  # (n,)

    def plus(self, other: _Sums) -> _Sums:
        shift = np.maximum(self.shift, other.shift)
        own, others = exp_in_place(np.array([self.shift, other.shift]) - shift)
        return _Sums(own * self.scaled + others * other.scaled, shift)


def density_work(dimension: int) -> float:
    """Return the work of one density, as a multiple of a planar one's. It grows with d, and then with d²."""
    return max(1, dimension / 2 + (dimension**2 - 4) / 100)


def posteriors(mixture: Mixture, points: Floats) -> Posteriors:
    """Return P(class | x) and log p(x) at points (n, d)."""
    mixture = mixture.without_unused()
    masses = mixture.joint.sum(axis=0)
    class_given_gaussian = mixture.joint / masses
    log_masses = np.log(masses)[:, None]

    def sums(own: Floats, tile: Ints) -> _Sums:
        terms = mixture.gaussians.log_densities(own, tile)
        terms += log_masses[tile]
        shift = shifted_exp_in_place(terms)
        return _Sums(class_given_gaussian[:, tile] @ terms, shift)

    posterior = np.empty((len(mixture.priors), len(points)))
    log_density = np.empty(len(points))
    for rows, counted in _neighbourhoods(mixture, points):
        own = np.asfortranarray(points[rows])
        # The Gaussians go a tile at a time, so that their terms stay in the cache.
        tiles = chunks(len(counted), own.size // 4, at_least=4 * len(posterior))
        joint, shift = reduce(_Sums.plus, (sums(own, counted[tile]) for tile in tiles))
        total = joint.sum(axis=0)
        joint /= total
        posterior[:, rows] = joint
        log_density[rows] = shift + np.log(total)
    return Posteriors(posterior.T, log_density)


def log_likelihoods(mixture: Mixture, points: Floats) -> Floats:
    """Return log p(x | class) at points (n, d), with shape (n, classes)."""
    result = np.empty((len(mixture.priors), len(points)))
    for logs, weights in zip(result, mixture.weights, strict=True):
        logs[:] = posteriors(Mixture(mixture.gaussians, weights[None], np.ones(1)), points).log_density
    return result.T


def _neighbourhoods(mixture: Mixture, points: Floats) -> Iterator[tuple[Ints | slice, Ints]]:
    """Yield chunks of the points, with the Gaussians that count there.

    In the plane, neighbouring points of a large mixture are near only a few of its Gaussians.
    """
    gaussians = mixture.gaussians
    pieces = chunks(len(points), gaussians.means.size // 2, at_least=2 * MIN_POINTS)
    if gaussians.dimension != 2 or len(gaussians) < MIN_CULLED or len(points) <= 2 * MIN_POINTS:
        yield from zip(pieces, repeat(np.arange(len(gaussians))))
        return
    order = morton_order(points.T)
    label, member = mixture.joint.nonzero()
    log_weights = np.log(mixture.joint[label, member])
    starts, stops = runs(label[1:] == label[:-1])
    for rows in pieces:
        own = points[order[rows]]
        lowest, highest = gaussians.log_density_bounds(own.min(axis=0), own.max(axis=0))
        # A Gaussian counts if it can come near the greatest term of a class that uses it.
        floors = np.maximum.reduceat(log_weights + lowest[member], starts) + NEGLIGIBLE_LOG
        counts = np.zeros(len(gaussians), bool)
        counts[member[log_weights + highest[member] >= floors.repeat(stops - starts)]] = True
        yield order[rows], counts.nonzero()[0]
