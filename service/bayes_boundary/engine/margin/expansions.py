"""Each side's terms as quadratics about the centre of a patch, without those too faint to count there.

A patch is a cell that is kept for the cells inside it. All its terms are divided by one reference term,
which no margin notices. So the coefficients are small, however far the patch is from the means.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import budget
from ..model.conditional import CONSTANT, ConditionalGaussians
from ..numerics.arrays import EPSILON, Floats, Ints, argmax_in_runs, runs
from ..numerics.columns import Columns
from ..numerics.parallelograms import Parallelograms
from ..numerics.polynomials import quadratic_max
from .sides import Sides

NEGLIGIBLE_LOG = -39.0  # float64 guard: a term this far below another is under a tenth of its last digit.
COEFFICIENT_ROUNDING = 8 * EPSILON  # float64 guard: of a term's log, over its magnitude.
ENTRIES_PER_CELL = 32  # Memory only: so many entries of `Patches.expansion` count as one cell of the budget.
TERMS_AT_ONCE = budget.CHUNK // 4  # Speed only: expanding keeps several arrays for each coefficient.
NONE = -1  # It stands for no patch, no term or no expansion.


@dataclass
class Patches(Columns):
    box: Parallelograms
    parent: Ints  # the patch whose terms it inherits
    reference: Ints  # the term by which its terms are divided
    expansion: Ints  # (sides, n)


class Expansion(NamedTuple):
    """One side on one patch. Its three matrices are views of one table, which has a row for each term:

        magnitude | 1 | the coefficients of u, v and, unless the Gaussians are tied, u², uv, v² | the constant

    Here u and v are the patch's own coordinates, not scaled to its size.
    """

    terms: Ints
    for_logs: Floats  # the coefficients and the constant
    for_sums: Floats  # all but the constant. Weighted, the 1 sums to the total weight.
    for_departures: Floats  # the 1, by which a mean is subtracted, and the coefficients


class Expansions:
    """The patches so far, with the expansions on them. An expansion is made when it is first needed."""

    def __init__(self, gaussians: ConditionalGaussians, sides: Sides) -> None:
        self.gaussians = gaussians
        self.sides = sides
        self.n_monomials = 2 if gaussians.tied else 5  # the constant aside
        self.items: list[Expansion] = []
        self.term_counts = np.empty(0, int)
        self.max_magnitudes = np.empty(0)  # of any term: the sum of its monomials' sizes at the corners
        self._patches: Patches | None = None
        self._ranks: Ints = np.empty(0, int)

    def ranks(self, index: Ints) -> Ints:
        """Return the places of these expansions among all, from the longest to the shortest."""
        if len(self._ranks) != len(self.items):
            # numpy sorts 8 and 16 bits by radix, which takes linear time.
            self._ranks = (-self.term_counts).argsort().argsort().astype(np.min_scalar_type(len(self.items)))
        return self._ranks[index]

    @property
    def boxes(self) -> Parallelograms:
        """The place of each patch."""
        assert self._patches is not None
        return self._patches.box

    def add_patches(self, boxes: Parallelograms, parents: Ints) -> Ints:
        """Return the indices of new patches, which lie inside their parents."""
        unknown = np.full((len(self.sides), len(boxes)), NONE, np.int32)
        added = Patches(boxes, parents, np.full(len(boxes), NONE), unknown)
        self._patches = added if self._patches is None else Patches.concatenate([self._patches, added])
        budget.require_cells(self._patches.expansion.size // ENTRIES_PER_CELL)
        return np.arange(len(self._patches) - len(boxes), len(self._patches))

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Forget, at the end of the block, the patches and expansions that were made in it.

        An error ends the whole computation, so nothing needs undoing after one.
        """
        assert self._patches is not None
        patches = self._patches.take(np.arange(len(self._patches)))
        count = len(self.items)
        yield
        self._patches = patches
        del self.items[count:]
        self._ranks = self._ranks[:0]
        self.term_counts = self.term_counts[:count]
        self.max_magnitudes = self.max_magnitudes[:count]

    def lookup(self, patch: Ints, side: Ints) -> Ints:
        """Return the index in `items` of each side's expansion on its patch. Missing ones are made."""
        assert self._patches is not None
        found = self._patches.expansion[side, patch]
        if not (found == NONE).any():
            return found
        missing = np.unique((patch * len(self.sides) + side)[found == NONE])
        self._expand_all(self._patches, *np.divmod(missing, len(self.sides)))
        return self._patches.expansion[side, patch]

    def _expand_all(self, patches: Patches, patch: Ints, side: Ints) -> None:
        """Make these expansions, a chunk of terms at a time."""
        parent = patches.parent[patch]
        source = np.where(parent == NONE, NONE, patches.expansion[side, parent])
        inherited = [
            self.sides.terms[own] if index == NONE else self.items[index].terms
            for own, index in zip(side.tolist(), source.tolist(), strict=True)
        ]
        chunk = np.cumsum([len(terms) for terms in inherited]) // TERMS_AT_ONCE
        for start, stop in zip(*runs(chunk[1:] == chunk[:-1]), strict=True):
            budget.current().checkpoint()
            patches.expansion[side[start:stop], patch[start:stop]] = len(self.items) + np.arange(stop - start)
            self._expand(patches, patch[start:stop], inherited[start:stop])

    def _expand(self, patches: Patches, patch: Ints, inherited: list[Ints]) -> None:
        """Append an expansion of each list of terms on its patch."""
        counts = np.array([len(terms) for terms in inherited])
        owner = np.arange(len(patch)).repeat(counts)
        terms = np.concatenate(inherited)
        boxes = patches.box.take(patch[owner])
        gaussian = self.sides.gaussian[terms]
        log_gain = self.sides.log_gain[terms]

        # A side's anchor is the term that stays highest all over the patch.
        lowest = log_gain + self.gaussians.lowest_logs(gaussian, boxes)
        anchor = argmax_in_runs(lowest, counts.cumsum() - counts, owner)
        _choose_references(patches, patch, terms[anchor], lowest[anchor])
        reference = patches.reference[patch[owner]]

        coefficients = self.gaussians.log_ratios(gaussian, self.sides.gaussian[reference], boxes)
        coefficients[CONSTANT] += log_gain - self.sides.log_gain[reference]
        magnitude, kept = _significant_terms(coefficients, boxes, anchor[owner])
        self._store(owner[kept], terms[kept], coefficients.take(kept, axis=1), magnitude[kept])

    def _store(self, owner: Ints, terms: Ints, coefficients: Floats, magnitude: Floats) -> None:
        """Append an expansion for each run of terms with one owner."""
        constant, *varying = coefficients
        table = np.column_stack([magnitude, np.ones(len(terms)), *varying[: self.n_monomials], constant])
        for_logs, for_sums, for_departures = table[:, 2:], table[:, :-1], table[:, 1:-1]
        starts, stops = runs(owner[1:] == owner[:-1])
        self.items += [
            Expansion(terms[own], for_logs[own], for_sums[own], for_departures[own])
            for own in map(slice, starts.tolist(), stops.tolist(), strict=True)
        ]
        self.term_counts = np.append(self.term_counts, stops - starts)
        self.max_magnitudes = np.append(self.max_magnitudes, np.maximum.reduceat(magnitude, starts))


def _choose_references(patches: Patches, patch: Ints, anchors: Ints, lowest_logs: Floats) -> None:
    """Give each of these patches that has no reference the highest of its sides' anchors."""
    ascending = lowest_logs.argsort()
    ascending = ascending[patches.reference[patch[ascending]] == NONE]
    # Of several writes to one patch, the last stays.
    patches.reference[patch[ascending]] = anchors[ascending]


def _significant_terms(coefficients: Floats, boxes: Parallelograms, anchor: Ints) -> tuple[Floats, Ints]:
    """Return each term's magnitude, and the terms that are not negligible beside their anchors."""
    width, height = boxes.half_size
    scaled = coefficients * [np.ones_like(width), width, height, width**2, width * height, height**2]
    magnitude = abs(scaled).sum(axis=0)
    highest = _upper_bound(scaled - scaled.take(anchor, axis=1))
    rounding = COEFFICIENT_ROUNDING * (magnitude + magnitude[anchor])
    return magnitude, (highest + rounding > NEGLIGIBLE_LOG).nonzero()[0]


def _upper_bound(coefficients: Floats) -> Floats:
    """Return a bound on each quadratic over the square [−1, 1]²."""
    constant, u, v, uu, uv, vv = coefficients
    bound: Floats = constant + quadratic_max(u, uu) + quadratic_max(v, vv) + abs(uv)
    return bound
