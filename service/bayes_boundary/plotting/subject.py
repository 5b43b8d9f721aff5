"""What a plot is asked to show."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..engine.model.mixture import Model
from ..engine.model.window import Window
from ..engine.numerics.logspace import log
from ..engine.rules.bayes import BayesRule
from .scene import Marks


@dataclass(frozen=True)
class Subject:
    """A model in a window, with the layers to draw and their options."""

    model: Model  # of one or two dimensions
    window: Window
    layers: frozenset[str]
    samples: Marks  # in the model's dimensions
    class_index: int  # whose posterior the contours follow
    levels: list[float]
    ellipse_radius: float  # in standard deviations

    @cached_property
    def bayes_rule(self) -> BayesRule:
        return BayesRule(self.model.mixture, self.model.costs)

    @cached_property
    def population(self) -> Model:
        """The model of the points that the picture can show."""
        return conditional(self.model)

    @property
    def visible_classes(self) -> list[int]:
        """The classes that can show. One of prior 0 has only its region, and points labelled with it."""
        priors = self.model.priors
        labelled = np.isin(np.arange(len(priors)), self.samples.labels)
        return np.flatnonzero((priors > 0) | labelled | ("regions" in self.layers)).tolist()


def conditional(model: Model) -> Model:
    """Return the model of the points that lie on a slice, whose priors and weights sum to 1 again."""
    parts = model.components
    if not parts.log_masses.any():
        return model
    logs = log(model.priors[model.owners] * model.weights) + parts.log_masses
    joint = np.exp(logs - logs.max())
    totals = np.bincount(model.owners, joint)
    weights = np.divide(joint, totals[model.owners], out=model.weights.copy(), where=totals[model.owners] > 0)
    whole = replace(parts, log_masses=np.zeros(len(parts)))
    return replace(model, components=whole, weights=weights, priors=totals / totals.sum())
