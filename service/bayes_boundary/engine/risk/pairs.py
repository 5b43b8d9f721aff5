"""How well each two classes can be told apart, when they are taken alone."""

import math
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import logsumexp, ndtri, ndtri_exp

from ..model.gaussians import Gaussians
from ..model.mixture import Mixture
from ..numerics.arrays import Floats, identity
from ..numerics.scaling import normalize
from .assess import MIN_EXACT_ERROR, risk
from .densities import whitening_work
from .estimates import BATCH, Accuracy
from .overlaps import Components, HeaviestPairs, heaviest_pairs
from .result import Method

EVEN_PRIORS = np.full(2, 0.5)
NEGLIGIBLE_SHARE = 1e-6  # Promise: of Chernoff's bound. Pairs that sum to less keep Bhattacharyya's terms.
DRAWING_WORK = 40  # Speed only: density evaluations for each coordinate of a draw from an overlap.
TRACING_WORK = 50_000  # Speed only: density evaluations for each Gaussian of a planar risk,
FRAME_WORK = 300_000  # and for the risk itself.


@dataclass(frozen=True)
class Equation:
    """The log odds of the second class over the first, as xᵀ quadratic x + linear·x + constant."""

    quadratic: Floats  # (d, d)
    linear: Floats  # (d,)
    constant: float


@dataclass(frozen=True)
class Pair:
    classes: tuple[int, int]
    error: float
    uncertainty: float
    confusion: Floats  # (2, 2)
    method: Method
    d_prime: float
    bhattacharyya_bound: float
    chernoff_bound: float
    equation: Equation | None  # None for mixtures


def pairs(mixture: Mixture, accuracy: Accuracy) -> list[Pair]:
    """Return an entry for each two classes of positive prior, which share the work equally."""
    listed = _class_pairs(mixture)
    accuracy = replace(accuracy, max_work=accuracy.max_work / max(len(listed), 1))
    return [_pair(_alone(mixture, classes), classes, accuracy) for classes in listed]


def least_pairs_work(mixture: Mixture) -> float:
    """Return about the density evaluations that `pairs` needs, however loose its bounds may be."""
    present = mixture.priors > 0
    classes = int(present.sum())
    components = _components(mixture)
    if len(components.members) == classes:
        return 3 * components.diagonalising_work
    # Unequal priors take a second risk, for d′.
    repeats = 1 if np.ptp(mixture.priors[present]) == 0 else 2
    count = math.comb(classes, 2)
    if mixture.dimension <= 2:
        risks = float((classes - 1) * TRACING_WORK * len(components.members) + count * FRAME_WORK)
    else:
        drawing = count * DRAWING_WORK * mixture.dimension
        risks = BATCH * ((classes - 1) * whitening_work(mixture.gaussians) + drawing)
    return components.screening_work + repeats * risks


def _class_pairs(mixture: Mixture) -> list[tuple[int, int]]:
    return list(combinations(np.flatnonzero(mixture.priors).tolist(), 2))


def _alone(mixture: Mixture, classes: tuple[int, int]) -> Mixture:
    rows = list(classes)
    return Mixture(mixture.gaussians, mixture.weights[rows], normalize(mixture.priors[rows])).without_unused()


def _components(mixture: Mixture) -> Components:
    classes, members = mixture.joint.nonzero()
    return Components(mixture.gaussians, members, np.log(mixture.joint[classes, members]), classes)


def _pair(mixture: Mixture, classes: tuple[int, int], accuracy: Accuracy) -> Pair:
    costs = 1 - identity(2)
    found = risk(mixture, costs, accuracy)
    even = replace(mixture, priors=EVEN_PRIORS)
    even_error = found.error if mixture.priors[0] == mixture.priors[1] else risk(even, costs, accuracy).error
    quantile = (
        ndtri(min(even_error, 0.5)) if even_error > MIN_EXACT_ERROR else ndtri_exp(_log_rare_error(even))
    )

    components = _components(mixture)
    heaviest = heaviest_pairs(components)
    bhattacharyya = float(np.exp(heaviest.log_bounds).sum()) + heaviest.left_out
    are_gaussians = len(components.members) == 2
    cap = math.inf if are_gaussians else float(mixture.priors.min())
    return Pair(
        classes=classes,
        error=found.error,
        uncertainty=found.uncertainty,
        confusion=found.confusion,
        method=found.method,
        d_prime=abs(2 * float(quantile)),
        bhattacharyya_bound=min(bhattacharyya, cap),
        chernoff_bound=min(_chernoff_bound(heaviest, cap), bhattacharyya, cap),
        equation=_equation(mixture.gaussians[components.members], mixture.priors) if are_gaussians else None,
    )


def _chernoff_bound(heaviest: HeaviestPairs, cap: float) -> float:
    """Return the sum of the pairs' Chernoff bounds, or a part of it that already passes the cap."""
    total = 0.0
    remaining = heaviest.left_out
    for rows, diagonal in heaviest.diagonalised():
        log_weights = heaviest.components.log_weights[heaviest.first[rows]]
        total += float(np.exp(log_weights + diagonal.chernoff().log_bounds).sum())
        remaining = heaviest.left_out + float(np.exp(heaviest.log_bounds[rows.stop :]).sum())
        if total >= cap or remaining <= NEGLIGIBLE_SHARE * total:
            break
    return total + remaining


def _log_rare_error(mixture: Mixture) -> float:
    """Return the log of an error too rare to compute directly, as the sum of the heaviest pairs' overlaps.

    By Laplace's method at the best s, an overlap is exp K(s) / (s (1 − s) √(2π K″(s))).
    """
    heaviest = heaviest_pairs(_components(mixture))
    rows, diagonal = next(heaviest.diagonalised())
    exponents, log_bounds = diagonal.chernoff()
    widths = np.sqrt(2 * np.pi * diagonal.odds_under_first.cumulant_curvature(exponents))
    log_overlaps = log_bounds - np.log(np.maximum(exponents * (1 - exponents) * widths, 1))
    return float(logsumexp(heaviest.components.log_weights[heaviest.first[rows]] + log_overlaps))


def _equation(both: Gaussians, priors: Floats) -> Equation:
    """Return the log odds, from log N = log peak − |Wx − Wμ|² / 2 for each Gaussian's whitener W."""
    white_means = np.matvec(both.whiteners, both.means)
    first_precision, second_precision = both.whiteners.mT @ both.whiteners
    first_slope, second_slope = np.vecmat(white_means, both.whiteners)
    first_log, second_log = np.log(priors) + both.log_peaks - np.vecdot(white_means, white_means) / 2
    return Equation(
        quadratic=(first_precision - second_precision) / 2,
        linear=second_slope - first_slope,
        constant=float(second_log - first_log),
    )
