"""Risk by sampling: of the mixture's own Bayes rule, of another rule, and of predictions on samples."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..budget import chunks
from ..model.mixture import Mixture
from ..numerics.arrays import Floats, Ints
from ..posterior import posteriors
from ..rules.bayes import BayesRule
from ..rules.labels import Predictions
from ..rules.rule import Rule
from .densities import whitening_work
from .estimates import BATCH, DEFAULT_WORK_SHARE, Accuracy, Estimate, Goal, pursue, require_within_reach
from .exact import FAILURES
from .overlap_sampler import OverlapSampler, rival_components
from .overlaps import Components
from .reduce import for_sampling
from .result import SUM_ROUNDING, Losses, Risk
from .rounding import MIN_MASS, density_rounding, mass_rounding, point_rounding
from .sobol import REPLICATES, SobolSampler
from .tally import Tally, bayes_decisions, home_decisions

EVEN_SHARE = 0.1  # Speed only: of the draws, which ignore the priors so that rare classes get their rows.
MAX_PLAIN_SPREAD = 0.15  # Speed only: a first batch with a smaller relative bound needs no overlap sampler.
ROW_GAIN = 4.0  # Speed only: a row comes from another sampler than the error if it is this much tighter.
SPARE_WORK = 1e8  # Speed only: density evaluations for a relative bound on another rule's error.
MIN_PILOTED_WORK = 1e8  # Speed only: a sampler that takes longer to set up is tried on a few pairs first.
PILOT_RELATIVE = 50.0  # Speed only: at this relative bound, the pairs that are left out weigh under a half.
PREDICTION_GROUPS = 256  # Promise: the replicates into which predictions are dealt.


class Comparison(NamedTuple):
    rule: Risk
    bayes: Risk
    excess_risk: float
    excess_uncertainty: float


class _MixtureSampler(SobolSampler):
    """Draws from the mixture itself, and tallies the mass that the Bayes rule or another one moves."""

    def __init__(self, mixture: Mixture, bayes: BayesRule, seed: int, rule: Rule | None = None) -> None:
        self._shares = (1 - EVEN_SHARE) * mixture.priors + EVEN_SHARE / len(mixture.priors)
        rule_work = whitening_work(rule.gaussians) if isinstance(rule, BayesRule) else 0
        super().__init__(replace(mixture, priors=self._shares), seed, rule_work)
        self._bayes = bayes
        self._rule = rule
        # The posteriors sum to 1, and the Bayes rule regrets no more than the safest decision would.
        limits = [self._shares[:, None].repeat(bayes.n_decisions, axis=1)]
        if rule is None and (safest := bayes.regrets[mixture.priors > 0].max(axis=0).min()) > MIN_MASS:
            limits.append((1 - EVEN_SHARE) * mixture.priors[:, None] * bayes.regrets / safest)
        self.tally = Tally(REPLICATES, home_decisions(bayes), limits)
        self.tally_against_bayes = Tally(REPLICATES, home_decisions(bayes), limits)

    def draw_batch(self) -> None:
        points, replicates, posterior = self.next_batch()
        weights = posterior / self._shares[:, None]
        decisions = best = bayes_decisions(self._bayes, points, weights)
        if self._rule is not None:
            decisions = self._rule.decide(points)
            self.tally_against_bayes.add(replicates, weights, decisions, baseline=best)
        self.tally.add(replicates, weights, decisions)


class _Figures(NamedTuple):
    """A rule's figures, as a baseline's plus the changes in a tally."""

    losses: Losses
    baseline: Risk
    tally: Tally

    def error(self) -> Estimate:
        return self.tally.total(self.losses.errors).plus(self.baseline.error, self.baseline.uncertainty)

    def regret(self) -> Estimate:
        """Return the risk above its floor."""
        known = self.baseline.risk - self.losses.floor
        return self.tally.total(self.losses.regrets).plus(known, self.baseline.risk_uncertainty)

    def abstained(self) -> Estimate:
        return self.tally.total(self.losses.abstaining).plus(self.baseline.abstained)

    def confusion(self) -> tuple[Floats, Floats]:
        """Return the confusion matrix, with rows that are probabilities, and its bounds."""
        changes, bounds = self.tally.entries()
        raw = self.baseline.confusion + changes
        matrix = raw.clip(min=0)
        matrix /= matrix.sum(axis=1, keepdims=True)
        return matrix, bounds + self.baseline.confusion_uncertainty + abs(matrix - raw)


def sampled_bayes_risk(mixture: Mixture, costs: Floats, accuracy: Accuracy) -> Risk:
    """Return the figures of the mixture's own Bayes rule, however rare its mistakes are."""
    mixture, bayes, reduction_rounding = for_sampling(mixture, costs)
    losses = Losses(mixture.priors, bayes.costs)
    at_home = _at_home(losses, home_decisions(bayes))

    def figures(sampler: _MixtureSampler | OverlapSampler) -> _Figures:
        return _Figures(losses, at_home, sampler.tally)

    goals: list[Goal[_MixtureSampler | OverlapSampler]] = [
        Goal(lambda sampler: figures(sampler).error(), "relative"),
        Goal(lambda sampler: figures(sampler).error(), "absolute"),
        Goal(lambda sampler: figures(sampler).regret(), "relative"),
    ]
    plain = _MixtureSampler(mixture, bayes, accuracy.seed)
    plain.draw_batch()
    samplers: list[_MixtureSampler | OverlapSampler] = [plain]

    components = rival_components(bayes)
    first_batch = [figures(plain).error(), figures(plain).regret()]
    spread = max(
        estimate.bound / max(estimate.value, 1e-9 * estimate.bound, MIN_MASS) for estimate in first_batch
    )
    plain_work = BATCH * plain.work_per_draw * (spread / accuracy.relative) ** 2
    setup_work = components.screening_work + components.diagonalising_work
    affordable = components.screening_work <= DEFAULT_WORK_SHARE * accuracy.max_work
    if spread > MAX_PLAIN_SPREAD and 0 < setup_work < plain_work and affordable:
        if accuracy.required and components.diagonalising_work > MIN_PILOTED_WORK:
            # The heaviest pairs alone show the noise, long before all the pairs could be integrated.
            for pilot in _overlap_samplers(bayes, components, replace(accuracy, relative=PILOT_RELATIVE)):
                require_within_reach([*samplers, pilot], goals, accuracy)
        samplers += _overlap_samplers(bayes, components, accuracy)

    pursue(samplers, goals, accuracy)
    return _tightest([figures(sampler) for sampler in samplers], mixture, reduction_rounding)


def _overlap_samplers(bayes: BayesRule, components: Components, accuracy: Accuracy) -> list[OverlapSampler]:
    """Return a sampler that has drawn its first batch, or none if float64 cannot make one."""
    with suppress(*FAILURES):
        sampler = OverlapSampler(bayes, components, accuracy)
        sampler.draw_batch()
        return [sampler]
    return []


def sampled_comparison(
    mixture: Mixture, bayes: BayesRule, bayes_risk: Risk, rule: Rule, accuracy: Accuracy
) -> Comparison:
    """Return another rule's figures. Near the Bayes rule they are best taken as changes to its figures."""
    losses = Losses(mixture.priors, bayes.costs)
    sampler = _MixtureSampler(mixture, bayes, accuracy.seed, rule)
    against_bayes = _Figures(losses, bayes_risk, sampler.tally_against_bayes)
    direct = _Figures(losses, _at_home(losses, home_decisions(bayes)), sampler.tally)

    def best() -> _Figures:
        # The Bayes rule's own bound may have left too little room for that of the changes.
        return (
            against_bayes
            if against_bayes.error().bound <= max(accuracy.absolute, direct.error().bound)
            else direct
        )

    sampler.draw_batch()
    pursue([sampler], [Goal(lambda _: best().error(), "absolute")], accuracy)
    # A small error gets more digits than were promised, while those come cheap.
    cheaply = replace(accuracy, max_work=min(accuracy.max_work, SPARE_WORK), required=frozenset())
    pursue([sampler], [Goal(lambda _: best().error(), "relative")], cheaply)
    excess = sampler.tally_against_bayes.total(losses.regrets)
    return Comparison(_tightest([best()], mixture), bayes_risk, max(excess.value, 0.0), excess.bound)


def predictions_comparison(
    mixture: Mixture, bayes: BayesRule, bayes_risk: Risk, predictions: Predictions
) -> Comparison:
    """Return a classifier's figures as the Bayes rule's, plus the changes at the points where they differ."""
    losses = Losses(mixture.priors, bayes.costs)
    priors = mixture.priors[:, None]
    limit = priors.repeat(bayes.n_decisions, axis=1)
    count = len(predictions.decisions)
    replicates = min(max(count, 2), PREDICTION_GROUPS)
    tally = Tally(replicates, home_decisions(bayes), [limit], undrawn=2 * predictions.imbalance)
    for rows in chunks(count, at_least=BATCH):
        points = predictions.samples.points[rows]
        weights = posteriors(mixture, points).posterior.T / np.maximum(priors, MIN_MASS)
        groups = np.arange(rows.start, rows.stop) % replicates
        tally.add(groups, weights, predictions.decisions[rows], bayes_decisions(bayes, points, weights))
    excess = tally.total(losses.regrets)
    found = _tightest([_Figures(losses, bayes_risk, tally)], mixture)
    return Comparison(found, bayes_risk, max(excess.value, 0.0), excess.bound)


def _at_home(losses: Losses, homes: Ints) -> Risk:
    """Return the figures of a rule that knows each point's class, and makes its home decision."""
    confusion = np.eye(losses.costs.shape[1])[homes]
    return Risk(
        error=float(np.vdot(losses.errors, confusion)),
        uncertainty=0.0,
        abstained=float(np.vdot(losses.abstaining, confusion)),
        risk=losses.floor,
        risk_uncertainty=0.0,
        confusion=confusion,
        confusion_uncertainty=np.zeros_like(confusion),
        method="exact",
    )


def _tightest(alternatives: Sequence[_Figures], mixture: Mixture, reduction_rounding: float = 0.0) -> Risk:
    """Return each figure from the alternative that bounds it best, with the model's rounding added."""
    losses = alternatives[0].losses
    leader, *others = sorted(alternatives, key=lambda figures: figures.error().bound)
    error = leader.error()
    regret = min((figures.regret() for figures in [leader, *others]), key=lambda estimate: estimate.bound)
    abstained = min(
        (figures.abstained() for figures in [leader, *others]), key=lambda estimate: estimate.bound
    )
    confusion, bounds = leader.confusion()
    for figures in others:
        other, other_bounds = figures.confusion()
        better = ROW_GAIN * other_bounds.max(axis=1) < bounds.max(axis=1)
        confusion[better] = other[better]
        bounds[better] = other_bounds[better]

    # Rounding moves a mass by no more than a share of itself, nor by more than it moves the whole class.
    roundings = density_rounding(mixture.gaussians) + point_rounding(mixture.gaussians) + reduction_rounding
    moved = np.minimum(
        mass_rounding(confusion, float(roundings.max())), (mixture.weights @ roundings)[:, None]
    )
    return Risk(
        error=min(max(error.value, 0.0), 1.0),
        uncertainty=min(error.bound + float(np.vdot(losses.errors, moved)) + MIN_MASS, 1.0),
        abstained=min(max(abstained.value, 0.0), 1.0),
        risk=losses.floor + max(regret.value, 0.0),
        risk_uncertainty=regret.bound
        + float(np.vdot(losses.regrets, moved))
        + losses.risk_rounding(confusion),
        confusion=confusion,
        confusion_uncertainty=(bounds + moved + SUM_ROUNDING * confusion + MIN_MASS).clip(max=1),
        method="sampled",
    )
