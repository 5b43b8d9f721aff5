"""The one factor on every covariance that gives a model a chosen Bayes error.

The search runs over the factor's logarithm. It brackets the target, and then uses Brent's method.
"""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import scipy  # Its submodules load on first use.

from .errors import EngineError
from .model.gaussians import Gaussians
from .model.mixture import Mixture, Model
from .risk import Accuracy, Risk, risk

MIN_TARGET = 1e-100  # A promise: the error keeps its digits down to here.
EXACT_TOL = 2e-7  # A promise of 1e-6 of the target, with room for the error's own uncertainty.
SAMPLED_TOL = 0.01  # A promise: the miss and the uncertainty together are within this share of the target.
FINE_UNCERTAINTY = 0.006  # This is the part of SAMPLED_TOL that sampling may use.
COARSE_UNCERTAINTY = 0.05  # Speed only: far from the target, it is enough to know the side.

# The factors that are tried run between these distances of the means, in standard deviations.
MIN_SEPARATION = 1e-4  # Nearer than this, the means might as well coincide.
MAX_SEPARATION = 60.0  # Further than this, two Gaussians overlap by less than 1e-100.
MAX_LOG_RANGE = 60.0  # float64 guard: means that differ only by rounding are not pulled apart.

# These are steps in the factor's logarithm.
SCAN_STEP = 1.25  # A rise and fall of the error within one such step may be missed.
MIN_STEP = 0.1  # Speed only.
MAX_STEP = 4.0  # Speed only: a longer step may land where the error underflows, and is slow to compute.

SMALLEST_ERROR = 1e-300  # float64 guard: it keeps the logarithm finite.


class UnreachableTargetError(EngineError):
    """No factor gives the error. Those from `lowest` to `highest` can be had."""

    def __init__(self, lowest: float, highest: float) -> None:
        self.lowest = lowest
        self.highest = highest


class TooUncertainError(EngineError):
    """The error cannot be computed closely enough, within the work allowed, to meet the target."""


def with_bayes_error(model: Model, target: float, accuracy: Accuracy) -> Model:
    """Return the model with its covariances scaled so that its error under default costs is `target`.

    `accuracy` gives the seed and the work limit of each sampled error.
    """
    search = _Search(model.mixture.without_unused(), target, accuracy, tried={})
    low, high = _bracket(search)
    log_factor = low if low == high else scipy.optimize.brentq(search.miss, low, high, xtol=1e-13, disp=False)
    if search.miss(log_factor):
        raise TooUncertainError
    return replace(model, components=_scaled(model.components, log_factor))


@dataclass
class _Search:
    mixture: Mixture
    target: float
    accuracy: Accuracy
    tried: dict[float, Risk]  # by the factor's logarithm

    def miss(self, log_factor: float) -> float:
        """Return 0 if the error meets the target, and otherwise a number with the sign of error − target.

        A small error falls as exp(−c / factor), so log(−log error) is nearly linear in `log_factor`.
        """
        if log_factor not in self.tried:
            self.tried[log_factor] = self._risk_near_target(log_factor)
        found = self.tried[log_factor]
        slack = EXACT_TOL * self.target
        if found.method == "sampled":
            slack = SAMPLED_TOL * self.target - found.uncertainty
        if abs(found.error - self.target) <= slack:
            return 0.0
        return math.log(math.log(self.target) / math.log(max(found.error, SMALLEST_ERROR)))

    def _risk_near_target(self, log_factor: float) -> Risk:
        """Return the risk, sampled finely only if a coarse estimate cannot tell it from the target."""
        mixture = replace(self.mixture, gaussians=_scaled(self.mixture.gaussians, log_factor))
        costs = 1 - np.eye(len(mixture.priors))
        found = risk(mixture, costs, replace(self.accuracy, absolute=1, relative=COARSE_UNCERTAINTY))
        near = abs(found.error - self.target) <= found.uncertainty
        if found.method == "sampled" and near and found.uncertainty > FINE_UNCERTAINTY * found.error:
            found = risk(mixture, costs, replace(self.accuracy, absolute=1, relative=FINE_UNCERTAINTY))
            if found.uncertainty >= SAMPLED_TOL * found.error:
                raise TooUncertainError
        return found


def _bracket(search: _Search) -> tuple[float, float]:
    """Return log factors with errors on either side of the target, or twice one that meets it."""
    lowest, highest = _log_factor_range(search.mixture.gaussians)
    here = min(max(0.0, lowest), highest)
    miss = search.miss(here)
    if not miss:
        return here, here
    # Wider components usually err more, so walk that way. `miss` is about the distance still to go.
    side = math.copysign(1, miss)
    boldness = 1.2
    while here != (lowest if side > 0 else highest):
        step = min(boldness * max(abs(search.miss(here)), MIN_STEP), MAX_STEP)
        there = min(max(here - side * step, lowest), highest)
        if side * search.miss(there) <= 0:
            return min(here, there), max(here, there)
        here = there
        boldness *= 2

    _scan(search, lowest, highest, side)
    for low, high in pairwise(sorted(search.tried)):
        if search.miss(low) * search.miss(high) <= 0:
            return low, high
    errors = [found.error if found.error >= MIN_TARGET else 0.0 for found in search.tried.values()]
    raise UnreachableTargetError(min(errors), max(errors))


def _scan(search: _Search, lowest: float, highest: float, side: float) -> None:
    """Try factors down the whole range, and then around the one whose error comes nearest from its side.

    With one covariance, scaling it up adds the same noise to every class, so the error can only rise.
    Otherwise it may rise and fall again.
    """
    monotone = search.mixture.gaussians.tied
    count = 1 + math.ceil((highest - lowest) / (MAX_STEP if monotone else SCAN_STEP))
    scan = np.linspace(highest, lowest, count).tolist()
    misses = []
    for log_factor in scan:
        misses.append(side * search.miss(log_factor))
        if search.tried[log_factor].error < MIN_TARGET:
            break
    nearest = int(np.argmin(misses))
    if not monotone and 0 < nearest < len(misses) - 1:
        bounds = (scan[nearest + 1], scan[nearest - 1])
        scipy.optimize.minimize_scalar(
            lambda x: side * search.miss(x), bounds=bounds, options={"xatol": MIN_STEP}
        )


def _log_factor_range(gaussians: Gaussians) -> tuple[float, float]:
    """Return the log factors beyond which the error no longer changes. Equal means give (0, 0)."""
    gaps = np.diff(np.sort(gaussians.means, axis=0), axis=0) / gaussians.deviations.max(axis=0)
    if not gaps.any():
        return 0.0, 0.0
    # These bound the distance between any two distinct means, as any of the Gaussians measures it.
    nearest = gaps[gaps > 0].min()
    furthest = (abs(gaussians.whiteners) @ np.ptp(gaussians.means, axis=0)).sum(axis=1).max()
    highest = 2 * math.log(furthest / MIN_SEPARATION)
    lowest = 2 * (math.log(nearest) - math.log(MAX_SEPARATION))
    return max(lowest, highest - MAX_LOG_RANGE), highest


def _scaled(gaussians: Gaussians, log_factor: float) -> Gaussians:
    return replace(gaussians, covariances=gaussians.covariances * math.exp(log_factor))
