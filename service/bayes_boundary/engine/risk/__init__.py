"""How often the Bayes rule is wrong, and what it costs, over the whole space."""

from dataclasses import replace

import numpy as np

from ..gaussians import Gaussians
from ..model import Problem
from .linear import linear_risk
from .planar import planar_risk
from .result import Risk
from .sampled import sampled_risk

__all__ = ["Risk", "risk"]

NO_SPREAD = 1e-11  # standard deviations


def risk(problem: Problem, max_uncertainty: float, seed: int) -> Risk:
    """Exact in one and two dimensions; sampled above, to within `max_uncertainty`."""
    if problem.gaussians.dimension > 2 and problem.gaussians.tied:
        problem = replace(problem, gaussians=_in_span_of_means(problem.gaussians))
    match problem.gaussians.dimension:
        case 1:
            return linear_risk(problem)
        case 2:
            return planar_risk(problem)
        case _:
            return sampled_risk(problem, max_uncertainty, seed)


def _in_span_of_means(tied: Gaussians) -> Gaussians:
    """With one covariance, the directions in which no two means differ say nothing of the class."""
    white = (tied.means - tied.means[0]) @ tied.whiteners[0].T
    _, spreads, directions = np.linalg.svd(white, full_matrices=False)
    rank = max(1, int(np.count_nonzero(spreads > NO_SPREAD)))
    return Gaussians(white @ directions[:rank].T, np.tile(np.eye(rank), (len(tied), 1, 1)), tied.log_masses)
