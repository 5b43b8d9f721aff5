"""The confusion matrix of a Bayes rule that has just two Gaussians, in any dimension.

Such a rule decides by their log likelihood ratio alone, so each of its boundaries is a quadric.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..budget import chunks
from ..model.gaussians import Gaussians
from ..model.mixture import Mixture
from ..numerics.arrays import EPSILON, Floats, Ints
from ..rules.bayes import BayesRule
from .confusion import Confusion
from .gaussian_pairs import GaussianPairs
from .quadric import Quadrics, tails
from .rounding import density_rounding, log_density_size, mass_rounding


class _LogRatios(NamedTuple):
    """log(N₂ / N₁) for the rule's two Gaussians, as each Gaussian of a mixture sees it."""

    quadrics: Quadrics
    rounding: Floats  # (gaussians,): its error, for each unit of squared distance from that Gaussian's mean
    own_rounding: Floats  # (gaussians,): the relative error of that squared distance


def two_gaussian_confusion(mixture: Mixture, rule: BayesRule) -> Confusion:
    """Return the rule's confusion matrix under any mixture."""
    cuts, decisions = _lower_envelope(rule)
    count = len(mixture.gaussians)
    masses = np.zeros((count, rule.n_decisions))
    misplaced = np.zeros(count)
    ambiguous = np.zeros(count)
    for rows in chunks(count, len(cuts) * mixture.dimension, at_least=2):
        ratios = _log_ratios(mixture.gaussians, np.arange(count)[rows], rule.gaussians)
        shape = (len(ratios.quadrics), len(cuts))
        repeated = ratios.quadrics[np.arange(shape[0]).repeat(len(cuts))]
        found = tails(replace(repeated, constants=(ratios.quadrics.constants[:, None] - cuts).ravel()))
        rarer = found.rarer.reshape(shape)
        masses[rows, decisions] = _between(found.above.reshape(shape), found.below.reshape(shape))

        mass_errors = found.error_bound.reshape(shape) + mass_rounding(rarer, ratios.own_rounding[:, None])
        ratio_errors = ratios.rounding[:, None] * log_density_size(rarer) + 4 * EPSILON * (1 + abs(cuts))
        misplaced[rows] = mass_errors.sum(axis=1)
        ambiguous[rows] = np.vecdot(ratio_errors, found.density_bound.reshape(shape)).clip(max=1)
    return Confusion(mixture.weights @ masses, mixture.weights @ misplaced, mixture.weights @ ambiguous)


def _lower_envelope(rule: BayesRule) -> tuple[Floats, Ints]:
    """Return the log likelihood ratios at which the decision changes, ascending, and the decisions."""
    count = rule.n_decisions
    incumbents, rivals = np.divmod(np.arange(count**2), count)
    # For each incumbent and rival, what the rival saves under the first Gaussian and under the second.
    gains = rule.gains(rivals, incumbents).reshape(count, count, 2).tolist()
    decisions = [0]
    for rival in range(1, count):  # Near a ratio of 0, the second Gaussian only breaks ties.
        if gains[decisions[0]][rival] > [0, 0]:
            decisions = [rival]
    cuts = []
    while crossings := [
        (math.log(-under_first) - math.log(under_second), rival)
        for rival, (under_first, under_second) in enumerate(gains[decisions[-1]])
        if under_first < 0 < under_second
    ]:
        cut, rival = min(crossings)
        cuts.append(cut)
        decisions.append(rival)
    return np.maximum.accumulate(np.array(cuts)), np.array(decisions)


def _between(above: Floats, below: Floats) -> Floats:
    """Return the masses between the cuts (gaussians, cuts), each from the nearer tail."""
    zeros = np.zeros((len(above), 1))
    ones = zeros + 1
    above = np.concatenate([ones, above, zeros], axis=1)
    below = np.concatenate([zeros, below, ones], axis=1)
    masses = np.where(
        above[:, :-1] < below[:, 1:], above[:, :-1] - above[:, 1:], below[:, 1:] - below[:, :-1]
    )
    return np.maximum(masses, 0)


def _log_ratios(gaussians: Gaussians, rows: Ints, pair: Gaussians) -> _LogRatios:
    """Return the pair's log ratio as these Gaussians see it. The pair's own have a more accurate form."""
    if gaussians is pair:
        return _own_log_ratios(pair)
    seen = gaussians[rows]
    found = _foreign_log_ratios(seen, pair)
    same_mean = (seen.means[:, None] == pair.means).all(axis=2)
    viewer, member = (same_mean & (seen.covariances[:, None] == pair.covariances).all(axis=(2, 3))).nonzero()
    if not len(viewer):
        return found
    own = _own_log_ratios(pair)
    sources = np.arange(len(seen))
    sources[viewer] = len(seen) + member
    return _LogRatios(
        Quadrics.concatenate(found.quadrics, own.quadrics)[sources],
        np.append(found.rounding, own.rounding)[sources],
        np.append(found.own_rounding, own.own_rounding)[sources],
    )


def _own_log_ratios(pair: Gaussians) -> _LogRatios:
    diagonal = GaussianPairs.diagonalise(pair, np.array([0]), np.array([1]), np.zeros(1))
    quadrics = Quadrics.concatenate(diagonal.odds_under_first, diagonal.odds_under_second)
    return _LogRatios(quadrics, diagonal.rounding.repeat(2), diagonal.rounding.repeat(2))


def _foreign_log_ratios(seen: Gaussians, pair: Gaussians) -> _LogRatios:
    # At x = mean + L z, each of the pair whitens x to offset + stretch z.
    offsets = pair.whiten(seen.means).mT  # (2, gaussians, d)
    stretches = pair.whiteners[:, None] @ seen.cholesky  # (2, gaussians, d, d)
    first_hessian, second_hessian = stretches.mT @ stretches
    first_slope, second_slope = np.vecmat(offsets, stretches)
    first_log, second_log = pair.log_peaks[:, None] - np.vecdot(offsets, offsets) / 2
    curvatures, axes = np.linalg.eigh((first_hessian - second_hessian) / 2)
    slopes = np.vecmat(first_slope - second_slope, axes)
    quadrics = Quadrics(curvatures, np.zeros_like(slopes), slopes**2, second_log - first_log)

    sizes = np.vecdot(offsets, offsets) + np.square(stretches).sum(axis=(2, 3))
    return _LogRatios(quadrics, density_rounding(pair) @ sizes, density_rounding(seen))
