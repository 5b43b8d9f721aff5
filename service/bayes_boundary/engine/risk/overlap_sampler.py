"""Importance sampling of the Bayes rule's mistakes, at a cost that does not grow as they get rare.

Give each component the height v(x) = its joint density × the most that its class can regret. Deciding
for the highest component's class regrets at most U(x), the sum of the heights of its rivals: those of
classes with another home decision. The Bayes rule regrets no more. So draws from U have bounded weights.

U is the sum of min(v₁, v₂) over the pairs of rivals that include the highest. As in Karp and Luby's
estimator for a union, a point is drawn from one pair's min(v₁, v₂), whose integral is known exactly, and
counts only if that pair includes the highest. It is drawn by rejection from the pair's Chernoff Gaussian.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..budget import chunks, current
from ..errors import PrecisionError
from ..model.streams import Purpose, stream
from ..numerics.arrays import Floats, Ints
from ..numerics.logspace import exp_in_place, shifted_exp_in_place
from ..rules.bayes import BayesRule
from .densities import Densities
from .estimates import BATCH, Accuracy
from .gaussian_pairs import GaussianPairs, common_axes
from .overlaps import Components, HeaviestPairs, heaviest_pairs, pair_work
from .quadric import COARSE_STEP, FINE_STEP
from .rounding import MIN_MASS, mass_rounding
from .sobol import REPLICATES
from .tally import MAX_WEIGHT, Tally, bayes_decisions, home_decisions

LEFT_OUT_SHARE = 0.01  # Speed only: of the relative bound, which may go to the pairs that are left out.
MIN_COARSE_GOAL = 5e-3  # Speed only: a tighter relative bound needs the overlaps to more digits.
MAX_STORED_NUMBERS = 3 << 20  # Memory only: in the pairs' bases.
MIN_OVERLAP = 1e-280  # float64 guard: from a smaller one nothing is drawn, and all of it is in the bound.
MIN_ACCEPTANCE = 1e-3  # float64 guard: Chernoff's bound is never this loose, unless rounding has spoilt it.
MAX_ROUNDS = 8  # float64 guard: nor does rejection sampling fall short so often.


def rival_components(rule: BayesRule) -> Components:
    """Return the components of the rule's own mixture, weighted by height and grouped by home decision."""
    heights = rule.mixture.joint * rule.regrets.max(axis=1, keepdims=True)
    classes, members = heights.nonzero()
    return Components(
        rule.gaussians, members, np.log(heights[classes, members]), home_decisions(rule)[classes]
    )


class _Proposals(NamedTuple):
    """The pairs that are drawn from, with their Chernoff Gaussians."""

    pairs: GaussianPairs  # Only the heaviest have their bases.
    exponents: Floats  # (pairs,)
    chernoff_bounds: Floats  # (pairs,)
    overlap: float  # the sum of ∫ min(v₁, v₂) over these pairs
    overlap_error: float  # a bound on how far that is from the sum over all pairs


class OverlapSampler:
    """Tallies the mass that a mixture's own Bayes rule moves away from each class's home decision."""

    best_rate = 0.5

    def __init__(self, rule: BayesRule, components: Components, accuracy: Accuracy) -> None:
        self._rule = rule
        self._components = components
        self._densities = Densities(rule.mixture)
        self._rng = stream(Purpose.RISK, accuracy.seed, 1)
        self._heaviest = heaviest_pairs(components)
        self._proposals = proposals = _proposals(self._heaviest, accuracy.relative)
        self._means, self._deviations = proposals.pairs.tilted(proposals.exponents)
        self._cumulative_bounds = proposals.chernoff_bounds.cumsum()
        self._acceptance = float((proposals.overlap / self._cumulative_bounds[-1]).clip(MIN_ACCEPTANCE, 1))

        dimension = rule.gaussians.dimension
        rejection_work = len(components.members) + (4 * dimension + 20) / self._acceptance + dimension**2 / 3
        unstored = proposals.chernoff_bounds[len(proposals.pairs.bases) :] / self._cumulative_bounds[-1]
        basis_work = np.minimum(unstored, 1 / BATCH).sum() * pair_work(dimension)  # Once a batch at most.
        self.work_per_draw = self._densities.work_per_point + rejection_work + float(basis_work)
        limit = rule.mixture.priors[:, None] * rule.regrets / proposals.overlap
        undrawn = proposals.overlap_error / proposals.overlap + (proposals.overlap < MIN_OVERLAP)
        self.tally = Tally(REPLICATES, home_decisions(rule), [limit], undrawn)

    @property
    def draws(self) -> int:
        return self.tally.draws

    def draw_batch(self) -> None:
        if self._proposals.overlap < MIN_OVERLAP:
            self.tally.draws += BATCH
            return
        sources, z = self._accepted_draws()
        points = self._points(sources, z)

        likelihoods = np.empty((len(self._rule.mixture.priors), BATCH))
        highest = np.empty(BATCH, int)
        _, members, log_weights, groups = self._components
        for rows, logs in self._densities.logs(points):
            highest[rows] = (logs[members] + log_weights[:, None]).argmax(axis=0)
            shifted_exp_in_place(logs)
            likelihoods[:, rows] = self._rule.mixture.weights @ logs

        is_rival = home_decisions(self._rule)[:, None] != groups[highest]
        rivals = (self._rule.mixture.priors * self._rule.regrets.max(axis=1)) @ (likelihoods * is_rival)
        counts = (highest == self._heaviest.first[sources]) | (highest == self._heaviest.second[sources])
        factors = counts * self._proposals.overlap / np.maximum(rivals, MIN_MASS)
        weights = (likelihoods * factors).clip(max=MAX_WEIGHT)
        decisions = bayes_decisions(self._rule, points, likelihoods)
        self.tally.add(np.arange(BATCH) % REPLICATES, weights, decisions)

    def _points(self, sources: Ints, z: Floats) -> Floats:
        """Return the draws in the model's coordinates. A basis that was not stored is found again."""
        gaussians, members, _, _ = self._components
        pairs = self._proposals.pairs
        points = pairs.origins[sources]
        is_stored = sources < len(pairs.bases)
        stored = np.flatnonzero(is_stored)
        for rows in chunks(len(stored), gaussians.dimension**2 // 2):
            own = stored[rows]
            points[own] += np.matvec(pairs.bases[sources[own]], z[own])
        for source in np.unique(sources[~is_stored]):
            current().checkpoint()
            first, second = members[[self._heaviest.first[source], self._heaviest.second[source]], None]
            (basis,), _, _ = common_axes(gaussians, first, second)
            own = np.flatnonzero(sources == source)
            points[own] += z[own] @ basis.T
        return points

    def _accepted_draws(self) -> tuple[Ints, Floats]:
        """Return a batch of independent draws from Σ min(v₁, v₂): each one's pair, and its z there."""
        proposals = self._proposals
        dimension = self._means.shape[1]
        sources: list[Ints] = []
        draws: list[Floats] = []
        for _ in range(MAX_ROUNDS):
            if (missing := BATCH - sum(map(len, sources))) <= 0:
                return np.concatenate(sources)[:BATCH], np.concatenate(draws)[:BATCH]
            for rows in chunks(math.ceil((1.05 * missing + 16) / self._acceptance), dimension):
                count = rows.stop - rows.start
                picks = self._rng.random(count) * self._cumulative_bounds[-1]
                tried = self._cumulative_bounds[:-1].searchsorted(picks)
                z = self._rng.standard_normal((count, dimension))
                z *= self._deviations[tried]
                z += self._means[tried]
                # With the log odds Q, min(v₁, v₂) / v₁¹⁻ˢ v₂ˢ = exp(min(Q, 0) − sQ).
                odds = proposals.pairs.log_odds(tried, z)
                log_chances = np.minimum(odds, 0) - proposals.exponents[tried] * odds
                accepted = self._rng.standard_exponential(count) > -log_chances
                sources.append(tried[accepted])
                draws.append(z[accepted])
        raise PrecisionError("The components' scales are too far apart for float64 to sample their overlap.")


def _proposals(heaviest: HeaviestPairs, relative: float) -> _Proposals:
    """Return the heaviest pairs, as far as those that remain could matter to this relative bound."""
    bounds = exp_in_place(heaviest.log_bounds.copy())
    remaining = heaviest.left_out + np.append(bounds[::-1].cumsum()[::-1], 0)
    step = COARSE_STEP if relative >= MIN_COARSE_GOAL else FINE_STEP
    dimension = heaviest.components.gaussians.dimension
    bases = np.empty((min(len(bounds), MAX_STORED_NUMBERS // dimension**2), dimension, dimension))
    stacks, exponents, log_bounds = [], [], []
    overlap = MIN_MASS
    overlap_error = 0.0
    for rows, pairs in heaviest.diagonalised():
        first_log_weights = heaviest.components.log_weights[heaviest.first[rows]]
        first_weights = np.exp(first_log_weights)
        second_weights = np.exp(first_log_weights + pairs.log_ratios)
        under_first, under_second = pairs.tails(step)
        overlaps = first_weights * under_first.above + second_weights * under_second.below
        errors = first_weights * under_first.error_bound + second_weights * under_second.error_bound
        overlap += float(overlaps.sum())
        overlap_error += float((errors + mass_rounding(overlaps, pairs.rounding)).sum())

        chernoff = pairs.chernoff()
        bases[rows] = pairs.bases[: len(bases[rows])]
        stacks.append(replace(pairs, bases=bases[:0]))
        exponents.append(chernoff.exponents)
        log_bounds.append(first_log_weights + chernoff.log_bounds)
        if remaining[rows.stop] <= LEFT_OUT_SHARE * relative * overlap:
            break
    return _Proposals(
        pairs=replace(GaussianPairs.concatenate(stacks), bases=bases[: rows.stop]),
        exponents=np.concatenate(exponents),
        chernoff_bounds=np.exp(np.concatenate(log_bounds).clip(min=math.log(MIN_MASS))),
        overlap=overlap,
        overlap_error=overlap_error + float(remaining[rows.stop]),
    )
