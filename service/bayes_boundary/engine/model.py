"""A classification problem: as the caller lists it, and with equal Gaussians merged."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from .arrays import Floats, Ints, below_one
from .gaussians import Gaussians


@dataclass(frozen=True)
class Problem:
    """Classes as mixtures over one shared set of distinct Gaussians."""

    gaussians: Gaussians
    weights: Floats  # (classes, gaussians)
    priors: Floats  # (classes,)
    costs: Floats  # (classes, decisions)

    @cached_property
    def joint(self) -> Floats:
        """P(class and Gaussian)."""
        return self.priors[:, None] * self.weights

    @cached_property
    def regrets(self) -> Floats:
        """Costs that give the same decisions, from 0 to 1."""
        scaled = below_one(self.costs)
        return below_one(scaled - scaled.min(axis=1, keepdims=True))

    def weighted(self) -> Self:
        """Without the Gaussians that only classes of prior 0 use."""
        used = self.joint.sum(axis=0).nonzero()[0]
        if len(used) == len(self.gaussians):
            return self
        return replace(self, gaussians=self.gaussians[used], weights=self.weights[:, used])

    def gains(self, first: Ints, second: Ints) -> Floats:
        """What each Gaussian saves by the first decision of each pair over the second, (pairs, gaussians).

        A Gaussian that classes share cancels here, exactly: a rounding-sized leftover would
        otherwise decide the whole of the tails.
        """
        savings = (self.regrets.take(second, axis=1) - self.regrets.take(first, axis=1)).T
        gains: Floats = savings.dot(self.joint)
        gains[abs(gains) <= 2e-14 * abs(savings).dot(self.joint)] = 0
        return gains


@dataclass(frozen=True)
class Model:
    """Components listed class by class."""

    components: Gaussians
    owners: Ints  # (components,): the class of each, ascending
    weights: Floats  # (components,): sum to 1 within a class
    priors: Floats  # (classes,): sum to 1
    costs: Floats  # (truth, decision)

    @property
    def dimension(self) -> int:
        return self.components.dimension

    @cached_property
    def problem(self) -> Problem:
        used = self.weights.nonzero()[0]
        if len(set(self.components.means[used, 0].tolist())) == len(self.weights):  # nothing to drop or merge
            weights = np.zeros((len(self.priors), len(used)))
            weights[self.owners, used] = self.weights
            return Problem(self.components, weights, self.priors, self.costs)
        parts = self.components[used]
        keys = np.hstack([parts.means, parts.covariances.reshape(len(used), -1)]) + 0.0  # no -0.0
        seen: dict[bytes, int] = {}
        group = np.array([seen.setdefault(key.tobytes(), len(seen)) for key in keys])
        # The heaviest of each group stands for it.
        by_mass = parts.log_masses.argsort()
        chosen = np.empty(len(seen), int)
        chosen[group[by_mass]] = by_mass
        distinct = parts[chosen]
        weights = np.zeros((len(self.priors), len(seen)))
        relative = np.exp(parts.log_masses - distinct.log_masses[group])
        np.add.at(weights, (self.owners[used], group), self.weights[used] * relative)
        return Problem(distinct, weights, self.priors, self.costs)
