"""The choice among the methods that give a confusion matrix without sampling."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..budget import metered
from ..errors import EngineError
from ..model.mixture import Mixture
from ..model.window import Window
from ..rules.bayes import BayesRule
from ..rules.labels import LabelGrid
from ..rules.linear import LinearRule
from ..rules.rule import Rule
from .confusion import Confusion
from .hyperplane import hyperplane_confusion
from .label_grid import label_grid_confusion, label_grid_work
from .planar import planar_confusion
from .reduce import in_span_of_means
from .rounding import MAX_DISTANCE, MIN_MASS, mass_rounding
from .two_gaussians import two_gaussian_confusion
from .univariate import univariate_confusion

type Integrator = Callable[[Mixture, BayesRule], Confusion]

MASS_TOL = 1e-9  # Promise: of the Bayes error.
RELATIVE_MASS_TOL = 1e-6  # Promise: of the Bayes error of two Gaussians, as a share of itself.
CONFUSION_TOL = 1e-6  # Promise: of a confusion matrix.
TRACING_SHARE = 0.3  # Speed only: of the work limit. The rest is kept for sampling.
# What a method raises where float64 or the budget cannot carry it through.
FAILURES = (EngineError, FloatingPointError, np.linalg.LinAlgError)


def exact_confusion(mixture: Mixture, rule: Rule, max_work: float) -> Confusion | None:
    """Return the rule's confusion matrix, or None if it can only be sampled."""
    with suppress(*FAILURES):
        match rule:
            case LabelGrid() if label_grid_work(mixture, rule) <= max_work:
                return label_grid_confusion(mixture, rule)
            case LinearRule(n_decisions=2):
                return hyperplane_confusion(mixture, rule)
            case LinearRule():
                return _bayes_confusion(
                    mixture, rule.as_bayes(Window.around(mixture.gaussians, MAX_DISTANCE))
                )
            case BayesRule():
                return _bayes_confusion(mixture, rule)
    return None


def _bayes_confusion(mixture: Mixture, rule: BayesRule) -> Confusion | None:
    """Return the first method's answer that keeps the promises, or else the best that any gives."""
    if (constant := _constant_confusion(mixture, rule)) is not None:
        return constant
    mixture, rule, rounding = in_span_of_means(mixture, rule)
    answers = []
    for method in _methods(rule):
        with suppress(*FAILURES), metered(TRACING_SHARE):
            answers.append(method(mixture, rule))
            if _keeps_promises(mixture, answers[-1]):
                break
    if not answers:
        return None
    best = min(answers, key=lambda found: mixture.priors @ (found.misplaced + found.ambiguous))
    return replace(best, misplaced=best.misplaced + mass_rounding(best.minority, rounding))


def _methods(rule: BayesRule) -> list[Integrator]:
    by_dimension: dict[int, list[Integrator]] = {1: [univariate_confusion], 2: [planar_confusion]}
    methods = by_dimension.get(rule.gaussians.dimension, [])
    return [two_gaussian_confusion, *methods] if len(rule.gaussians) == 2 else methods


def _keeps_promises(mixture: Mixture, found: Confusion) -> bool:
    allowed = min(MASS_TOL, RELATIVE_MASS_TOL * (mixture.priors @ found.minority) + MIN_MASS)
    return bool(mixture.priors @ found.misplaced <= allowed and found.ambiguous.max() <= CONFUSION_TOL)


def _constant_confusion(mixture: Mixture, rule: BayesRule) -> Confusion | None:
    """Return the confusion matrix if one decision is best under every Gaussian, and so everywhere."""
    everyone = np.arange(rule.n_decisions)
    losses = rule.regrets.T @ rule.mixture.joint.sum(axis=1)
    gains = rule.gains(np.full_like(everyone, losses.argmin()), everyone)
    if (gains < 0).any():
        return None
    classes = len(mixture.priors)
    matrix = np.zeros((classes, rule.n_decisions))
    matrix[:, (~gains.any(axis=1)).argmax()] = 1
    return Confusion(matrix, np.zeros(classes), np.zeros(classes))
