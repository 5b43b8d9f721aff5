"""Pieces of boundary, each inside one proven cell, and points on them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .. import budget
from ..arrays import Floats, Ints, Mask, ragged, runs
from ..errors import TooManyCellsError
from ..margins import Margins
from ..roots import solve
from .cells import Leaves, position

SHORTEST = 1e-13  # an arc this short is not split again


@dataclass(frozen=True)
class Arcs:
    """Each has its pair's first decision on the left. An arc that continues another follows it."""

    margins: Margins
    leaves: Leaves
    precision: float  # the last Newton step for a point, as a share of its cell
    leaf: Ints
    start: Floats  # (4, n): x, y and the margin's gradient there
    end: Floats

    def __len__(self) -> int:
        return len(self.leaf)

    def __getitem__(self, rows: Ints | slice) -> Self:
        return replace(self, leaf=self.leaf[rows], start=self.start[:, rows], end=self.end[:, rows])

    @property
    def pair(self) -> Ints:
        return self.leaves.pair[self.leaf]

    @property
    def axis(self) -> Ints:
        return self.leaves.axis[self.leaf]

    @property
    def sides(self) -> Ints:
        """The decisions on the left and on the right, (n, 2)."""
        return np.column_stack([self.margins.first, self.margins.second])[self.pair]

    @property
    def chord(self) -> Floats:
        return self.end[:2] - self.start[:2]

    def stretches(self) -> tuple[Ints, Ints]:
        """The starts and stops of the runs of arcs that continue one another."""
        pair = self.pair
        return runs((pair[1:] == pair[:-1]) & (self.start[:2, 1:] == self.end[:2, :-1]).all(axis=0))

    def divisible(self) -> Mask:
        long: Mask = abs(self.chord).max(axis=0) > SHORTEST
        return long & (self.axis >= 0)

    def contested(self) -> Mask:
        """Whether a third decision may win in each arc's cell."""
        contested: Mask = self.leaves.contenders.sum(axis=1)[self.leaf] > 2
        return contested

    def sag(self) -> Floats:
        """How far each strays from its chord: the most that a cubic with the same end tangents can."""
        dx, dy = self.chord
        lean = [
            abs(gx * dx + gy * dy) / (np.hypot(gx, gy) + 1e-300) for gx, gy in (self.start[2:], self.end[2:])
        ]
        sag: Floats = np.maximum(*lean) / 4
        return sag

    def velocity(self, gradient: Floats) -> Floats:
        """d(x, y)/dt at a point of each arc, given the margin's gradient there. See `at` for t."""
        chord, axis = self.chord, self.axis
        along = np.array([axis == 0, axis == 1])
        lean = (gradient * chord).sum(axis=0)
        return chord - np.divide(lean, gradient, out=np.zeros_like(chord), where=along & (gradient != 0))

    def at(self, rows: Ints, t: Floats) -> Floats:
        """Points (4, n) on these arcs. Each is a graph over one axis, along which t runs from 0 to 1.

        An arc in an unproven cell is taken to be its chord.
        """
        chord = self.chord
        first, last = (self.velocity(end[2:]) - chord for end in (self.start, self.end))
        bulge = (1 - t) * first.take(rows, axis=1) - t * last.take(rows, axis=1)
        points = self.start.take(rows, axis=1)
        points[:2] += t * (chord.take(rows, axis=1) + (1 - t) * bulge)

        proven = (self.axis[rows] >= 0).nonzero()[0]
        leaf, leaves = self.leaf[rows[proven]], self.leaves
        axis, corner, size = leaves.axis[leaf], leaves.corner.take(leaf, axis=1), leaves.size[leaf]
        rising, column = leaves.rising[leaf], np.arange(len(leaf))
        negative, positive = (position(corner + size * side)[axis, column] for side in (~rising, rising))
        guesses = points[:2].take(proven, axis=1)
        points[:, proven] = project(
            self.margins, leaves.pair[leaf], guesses, axis, negative, positive, self.precision
        )
        return points

    def split(self, counts: Ints) -> tuple[Self, Ints]:
        """Each arc in so many parts, and the arc that each part came from."""
        parent, rank = ragged(counts)
        inner = rank.nonzero()[0]
        start, end = self.start.take(parent, axis=1), self.end.take(parent, axis=1)
        start[:, inner] = end[:, inner - 1] = self.at(parent[inner], rank[inner] / counts[parent[inner]])
        return replace(self, leaf=self.leaf[parent], start=start, end=end), parent

    def refine(self, parts_needed: Callable[[Self], Ints], pending: Mask, halve: Mask) -> Self:
        """Split the pending arcs, and then their parts, until each needs one part. Those that need none go.

        An arc's ends can miss a bend in its middle, so those marked `halve` are split at least once.
        """
        arcs, rows, fewest = self, pending.nonzero()[0], 1 + halve[pending]
        while len(rows):
            own, counts = arcs[rows], np.ones(len(arcs), int)
            needed, divisible = parts_needed(own), own.divisible()
            counts[rows] = np.where(divisible & (needed > 0), np.maximum(needed, fewest), needed > 0)
            if (counts == 1).all():
                break
            if counts.sum() > budget.current().max_cells:
                raise TooManyCellsError
            arcs, parent = arcs.split(counts)
            rows = (counts[parent] > 1).nonzero()[0]
            fewest = np.ones_like(rows)
        return arcs


def project(
    margins: Margins,
    pairs: Ints,
    guesses: Floats,
    axis: Ints,
    negative: Floats,
    positive: Floats,
    precision: float,
) -> Floats:
    """Move each guess (2, n) along its axis to the root in its bracket. Gives x, y and the gradient."""
    points, column = np.concatenate([guesses, guesses]), np.arange(len(pairs))

    def margin(rows: Ints, t: Floats) -> tuple[Floats, Floats]:
        along = axis[rows]
        points[along, rows] = t
        found = margins.evaluate(pairs[rows], points[:2].take(rows, axis=1))
        points[2, rows], points[3, rows] = found[1:3]
        return found[0], np.where(along, found[2], found[1])

    inside = guesses[axis, column].clip(np.minimum(negative, positive), np.maximum(negative, positive))
    points[axis, column] = solve(margin, negative, positive, inside, precision)
    return points
