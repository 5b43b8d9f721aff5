"""The terms of many sides at one point each, evaluated by a matrix product for each expansion."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .. import budget
from ..numerics.arrays import Floats, Ints, runs
from ..numerics.columns import Table
from .expansions import Expansion, Expansions

MIN_LOG = -500.0  # Speed only: lower logs are raised to this, because exp is slow beyond −512.
ABSENT = -1e300  # It is the log of the terms that pad a short side.
TERM_WORK = 3  # Speed only: density evaluations for a term at a point, with its share of the bounds.
MIN_POINTS = 8  # Speed only: a matrix product with fewer points is bound by reading its terms.


class Run(NamedTuple):
    """Neighbouring points that use one expansion."""

    expansion: Expansion
    terms: slice
    points: slice


class SideValues(Table):
    """Sides at one point each."""

    def __init__(self, table: Floats) -> None:
        super().__init__(table)
        self.magnitude = table[0]  # the weighted mean of the terms' magnitudes, which sets the rounding
        self.log_side = table[1]
        self.mean_coefficients = table[2:]  # (monomials, points): the weighted mean of the terms' quadratics


class Terms:
    """A chunk of points, with the terms of one side at each. Arrays over terms are (terms, points)."""

    logs: Floats  # less the greatest at each point
    weights: Floats  # exp(logs)
    total: Floats  # of the weights
    values: SideValues

    def __init__(self, members: list[Run], monomials: Floats) -> None:
        """The runs go from the longest side to the shortest."""
        self._runs = members
        self._shape = members[0].terms.stop, monomials.shape[1]
        self.logs = logs = self._allocate((), ABSENT)
        for expansion, terms, points in members:
            np.matmul(expansion.for_logs, monomials[:, points], out=logs[terms, points])
        greatest = logs.max(axis=0)
        logs -= greatest
        self.weights = weights = logs.clip(MIN_LOG, 0.0)
        np.exp(weights, out=weights)

        sums = np.empty((len(monomials) + 1, len(greatest)))
        for expansion, terms, points in members:
            np.matmul(expansion.for_sums.T, weights[terms, points], out=sums[:, points])
        # The sum of the weights themselves falls in the place of the side's log.
        self.total = SideValues(sums).log_side
        self.values = SideValues(sums / self.total)
        np.add(greatest, np.log(self.total), out=self.values.log_side)

    def derivatives(self, of_monomials: Floats) -> tuple[Floats, Floats]:
        """Return derivatives of the mean quadratic, and of each term's departure from it.

        The argument holds the same derivatives of the monomials, as (derivatives, monomials, points).
        """
        means = np.einsum("dmn,mn->dn", of_monomials, self.values.mean_coefficients)
        basis = np.concatenate([-means[:, None], of_monomials], axis=1)
        departures = self._allocate((len(means),), 0.0)
        for expansion, terms, points in self._runs:
            np.matmul(expansion.for_departures, basis[..., points], out=departures[:, terms, points])
        return means, departures

    def _allocate(self, shape: tuple[int, ...], padding: float) -> Floats:
        """Return arrays over terms, with the longer axis contiguous so that numpy's inner loops are long."""
        terms, points = self._shape
        arrays = (
            np.empty((*shape, terms, points)) if points >= terms else np.empty((*shape, points, terms)).mT
        )
        arrays[..., self._runs[-1].terms.stop :, :] = padding
        return arrays


def evaluate_terms(expansions: Expansions, index: Ints, local: Floats) -> Iterator[tuple[slice, Terms]]:
    """Yield chunks of points with their terms. The points, as u and v, go by their expansions' ranks."""
    monomials = np.empty((expansions.n_monomials + 1, len(index)))
    monomials[:2] = local
    monomials[-1] = 1
    if expansions.n_monomials > 2:
        u, v = local
        np.multiply(u, local, out=monomials[2:4])
        np.multiply(v, v, out=monomials[4])
    for rows, members in _chunks(expansions, index):
        budget.spend(TERM_WORK * members[0].terms.stop * (rows.stop - rows.start))
        yield rows, Terms(members, monomials[:, rows])


def _chunks(expansions: Expansions, index: Ints) -> Iterator[tuple[slice, list[Run]]]:
    """Yield slices of the points whose terms fit the cache, each with its runs."""
    members: list[Run] = []
    start = limit = 0
    firsts, stops = runs(index[1:] == index[:-1])
    for item, first, stop in zip(index[firsts].tolist(), firsts.tolist(), stops.tolist(), strict=True):
        expansion = expansions.items[item]
        count = len(expansion.terms)
        while first < stop:
            if not members:
                start = first
                limit = min(start + max(MIN_POINTS, budget.CHUNK // (count + 1)), len(index))
            end = min(stop, limit)
            members.append(Run(expansion, slice(count), slice(first - start, end - start)))
            first = end
            if end == limit:
                yield slice(start, limit), members
                members = []
