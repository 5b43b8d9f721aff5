"""Posteriors and decisions at points, in any dimension."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints, exp_in_place, log
from .budget import chunks
from .model import Problem

CLOSE_CALL = 1e-9  # expected regrets nearer than this are compared again, term by term


@dataclass(frozen=True)
class Posteriors:
    posterior: Floats  # (n, classes)
    decision: Ints  # (n,)
    log_density: Floats  # (n,)


def classify(problem: Problem, points: Floats) -> Posteriors:
    problem = problem.weighted()
    posterior, log_density = np.empty((len(points), len(problem.priors))), np.empty(len(points))
    decision = np.empty(len(points), int)
    masses = problem.joint.sum(axis=0)
    shares, log_masses = problem.joint / masses, np.log(masses)[:, None]
    for rows in chunks(len(points), problem.gaussians.means.size // 2, at_least=128):
        terms = problem.gaussians.log_densities(points[rows])
        terms += log_masses
        top = exponentiate(terms)
        joint = shares @ terms
        total = joint.sum(axis=0)
        joint /= total
        posterior[rows], log_density[rows] = joint.T, top + np.log(total)
        decision[rows], close = cheapest(problem, joint)
        decision[rows][close] = break_ties(problem, points[rows][close])
    return Posteriors(posterior, decision, log_density)


def log_likelihoods(problem: Problem, points: Floats) -> Floats:
    """log p(x | class), with shape (n, classes)."""
    result = np.empty((len(points), len(problem.priors)))
    for rows in chunks(len(points), problem.gaussians.means.size // 2, at_least=128):
        logs = problem.gaussians.log_densities(points[rows])
        for label, weights in enumerate(problem.weights):
            result[rows, label] = _log_mixture(weights, logs)
    return result


def exponentiate(logs: Floats, axis: int = 0) -> Floats:
    """Replace logs by exp(logs − top) in place, and return top, their maximum along the axis."""
    top: Floats = logs.max(axis=axis, keepdims=True)
    logs -= top
    exp_in_place(logs)
    return top.squeeze(axis)


def cheapest(problem: Problem, posterior: Floats) -> tuple[Ints, Ints]:
    """Decisions from posteriors (classes, n), and the rows that are too close to call that way."""
    if problem.regrets.shape[1] == 2:
        lead = (problem.regrets[:, 1] - problem.regrets[:, 0]) @ posterior
        return (lead < 0).view(np.int8), (abs(lead) <= CLOSE_CALL).nonzero()[0]
    regrets = problem.regrets.T @ posterior
    near_best = regrets <= regrets.min(axis=0) + CLOSE_CALL
    return near_best.argmax(axis=0), (near_best.sum(axis=0) > 1).nonzero()[0]


def break_ties(problem: Problem, points: Floats) -> Ints:
    """Decisions by a knockout in which shared terms cancel, so the faintest term can decide."""
    best = np.zeros(len(points), int)
    for rows in chunks(len(points), problem.gaussians.means.size // 32, at_least=128):
        logs, holders = problem.gaussians.log_densities(points[rows]), best[rows]
        for challenger in range(1, problem.costs.shape[1]):
            present = np.unique(holders)
            gains = problem.gains(np.full_like(present, challenger), present)
            for holder, gain in zip(present, gains, strict=True):
                held = (holders == holder).nonzero()[0]
                own = logs[:, held]
                holders[held[_log_mixture(gain, own) > _log_mixture(-gain, own)]] = challenger
    return best


def _log_mixture(weights: Floats, logs: Floats) -> Floats:
    """The log of the mixture that the positive weights make."""
    used = weights > 0
    if not used.any():
        return np.full(logs.shape[1], -np.inf)
    terms = logs[used] + np.log(weights[used, None])
    return exponentiate(terms) + log(terms.sum(axis=0))
