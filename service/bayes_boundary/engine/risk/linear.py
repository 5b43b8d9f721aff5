"""Risk in one dimension: normal masses between the thresholds."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from ..arrays import EPSILON
from ..model import Problem
from ..thresholds import rough_thresholds
from .result import Risk, from_masses

# Of a standard deviation. Covers a threshold's rounding, and the reduction of a tied model to its span.
SLIP = 1e-11


def linear_risk(problem: Problem) -> Risk:
    narrowest = problem.gaussians.deviations.argmin()
    gaussians = problem.gaussians.in_units(problem.gaussians.means[narrowest], np.ones(1))
    rule = rough_thresholds(replace(problem, gaussians=gaussians))
    cuts = (rule.cuts - gaussians.means) / gaussians.deviations
    edges = np.pad(cuts, [(0, 0), (1, 1)], constant_values=(-np.inf, np.inf))
    low, high = edges[:, :-1], edges[:, 1:]
    # Each mass is taken from the nearer tail, so a rare one keeps its digits.
    masses = np.where(low > 0, ndtr(-low) - ndtr(-high), ndtr(high) - ndtr(low))
    densities = np.exp(-0.5 * np.minimum(abs(cuts), 50) ** 2)
    slips = SLIP + 16 * EPSILON * (abs(rule.cuts) + abs(gaussians.means)) / gaussians.deviations
    doubts = (densities * slips).sum(axis=1)
    ties = np.minimum((densities * rule.doubts / gaussians.deviations).sum(axis=1), 1)
    return from_masses(problem, masses @ np.eye(len(problem.priors))[rule.decisions], doubts, ties)
