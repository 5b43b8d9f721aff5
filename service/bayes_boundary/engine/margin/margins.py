"""The values of margins at points."""

from dataclasses import dataclass

import numpy as np

from ..model.conditional import ConditionalGaussians
from ..numerics.arrays import EPSILON, TINY, Floats, Ints
from ..numerics.columns import Columns
from ..numerics.parallelograms import Parallelograms
from ..rules.bayes import BayesRule
from .expansions import NONE, Expansions
from .sides import Sides
from .terms import SideValues, evaluate_terms

# Speed only: to find the sides that are asked for twice costs so many terms for each, and so many in all.
SEARCH_TERMS_PER_SIDE = 8
SEARCH_TERMS = 5000


@dataclass
class MarginValues(Columns):
    value: Floats
    gradient: Floats  # (2, n)
    error_bound: Floats  # on the rounding of the value


class Margins:
    """The margins between all pairs of a Bayes rule's decisions, in the plane."""

    def __init__(self, rule: BayesRule, gaussians: ConditionalGaussians) -> None:
        """The Gaussians are the rule's own, in the coordinates to be used."""
        self.gaussians = gaussians
        self.sides = Sides(rule)
        self.expansions = Expansions(gaussians, self.sides)

    def evaluate(self, pair: Ints, patch: Ints, points: Floats) -> MarginValues:
        """Return each pair's margin at its point, which lies in its patch."""
        if not len(pair):
            return MarginValues(np.empty(0), np.empty((2, 0)), np.empty(0))
        boxes = self.expansions.boxes
        slope = boxes.slope[patch]
        local = points - boxes.centre.take(patch, axis=1)
        u, v = local[0], local[1]
        v -= slope * u
        a, b = self._sides(self.expansions.lookup(patch, self.sides.of_pair.take(pair, axis=1)), local)

        coefficients = a.mean_coefficients - b.mean_coefficients
        gradient = coefficients[:2]
        along_x, along_y = gradient[0], gradient[1]
        if len(coefficients) > 2:
            per_uu, per_uv, per_vv = coefficients[2:]
            along_x += per_uv * v + 2 * per_uu * u
            along_y += per_uv * u + 2 * per_vv * v
        along_x -= slope * along_y
        value = (a.log_side - b.log_side) + self.sides.log_scale_ratio[pair]
        moved = EPSILON * abs(gradient * points)
        return MarginValues(value, gradient, rounding_error(a.magnitude + b.magnitude, moved))

    def _sides(self, index: Ints, local: Floats) -> tuple[SideValues, SideValues]:
        """Return the sides A and B at the points, given their expansions (2, n)."""
        index = index.ravel()
        local = np.concatenate([local, local], axis=1)
        chosen, rows = _evaluation_order(self.expansions, index, local)
        chunks = evaluate_terms(self.expansions, index[chosen], local.take(chosen, axis=1))
        values = SideValues.concatenate([terms.values for _, terms in chunks])
        half = len(rows) // 2
        return values.take(rows[:half]), values.take(rows[half:])

    def decide(self, point: Floats) -> int:
        """Return the decision at one point (2,), to the same digits as the boundary."""
        place = Parallelograms(point[:, None], np.zeros(1), np.zeros((2, 1)))
        patch = self.expansions.add_patches(place, np.array([NONE]))
        incumbent, *others = self.sides.candidates.nonzero()[0].tolist()
        for candidate in others:
            if self.evaluate(self.sides.pair_of[incumbent, [candidate]], patch, place.centre).value < 0:
                incumbent = candidate
        return int(incumbent)


def _evaluation_order(expansions: Expansions, index: Ints, local: Floats) -> tuple[Ints, Ints]:
    """Return the sides to evaluate, in order, and the place of every side among those.

    Neighbouring leaves share corners and edges, and the pairs of one cell share sides. Long sides are
    evaluated once for each point.
    """
    ranks = expansions.ranks(index)
    rows = np.empty(len(index), int)
    if expansions.term_counts[index].sum() < SEARCH_TERMS + SEARCH_TERMS_PER_SIDE * len(index):
        order = ranks.argsort(kind="stable")
        rows[order] = np.arange(len(order))
        return order, rows
    u, v = local
    order = (ranks + (np.pi * u + v) / 64).argsort()
    index, u, v = index[order], u[order], v[order]
    first = np.ones(len(order), bool)
    first[1:] = (index[1:] != index[:-1]) | (u[1:] != u[:-1]) | (v[1:] != v[:-1])
    rows[order] = first.cumsum() - 1
    return order[first], rows


def rounding_error(magnitude: Floats, moved: Floats) -> Floats:
    """Return a bound on the rounding of a margin, given how much each coordinate's last digit moves it."""
    bound: Floats = 2 * EPSILON * (magnitude + 4) + moved[0] + moved[1]
    return bound


def position_error(gradient: Floats, error_bound: Floats) -> Floats:
    """Return how far rounding can move a boundary: an error e in f moves its zeros by about e / |∇f|."""
    distance: Floats = error_bound / (np.hypot(*gradient) + TINY)
    return distance
