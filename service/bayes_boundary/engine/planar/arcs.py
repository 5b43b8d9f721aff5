"""Pieces of boundary, each inside one proven cell, and points on them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .. import budget
from ..arrays import Floats, Ints, Mask, ragged, runs
from ..errors import TooManyCellsError
from ..margins import Margins
from ..roots import solve
from .cells import ROOTS, Leaves

SHORTEST = 1e-13  # an arc this short is not split again


@dataclass(frozen=True)
class Arcs:
    """Each has its pair's first decision on the left. An arc that continues another follows it."""

    margins: Margins
    leaves: Leaves
    precision: float  # the last Newton step for a point, as a share of its cell
    leaf: Ints
    start: Floats  # (5, n): x, y, and there the margin's gradient and rounding
    end: Floats

    @staticmethod
    def chords(margins: Margins, pair: Ints, start: Floats, end: Floats) -> "Arcs":
        """Straight ones, each in an unproven cell of its own."""
        size, none = ROOTS * abs(end[:2] - start[:2]).max(axis=0), np.zeros((0, len(pair)), bool)
        leaves = Leaves(pair, ROOTS * start[:2], size, np.full_like(pair, -1), size > 0, none)
        return Arcs(margins, leaves, 0, np.arange(len(pair)), start, end)

    def __len__(self) -> int:
        return len(self.leaf)

    def __getitem__(self, rows: Ints) -> "Arcs":
        return self.holding(self.leaf[rows], self.start.take(rows, axis=1), self.end.take(rows, axis=1))

    def holding(self, leaf: Ints, start: Floats, end: Floats) -> "Arcs":
        return Arcs(self.margins, self.leaves, self.precision, leaf, start, end)

    @property
    def pair(self) -> Ints:
        return self.leaves.pair[self.leaf]

    @property
    def axis(self) -> Ints:
        return self.leaves.axis[self.leaf]

    @property
    def sides(self) -> Ints:
        """The decisions on the left and on the right, (n, 2)."""
        return np.array([self.margins.first[self.pair], self.margins.second[self.pair]]).T

    @property
    def chord(self) -> Floats:
        return self.end[:2] - self.start[:2]

    def stretches(self) -> tuple[Ints, Ints]:
        """The starts and stops of the runs of arcs that continue one another."""
        pair = self.pair
        if not len(pair):
            return pair, pair
        return runs((pair[1:] == pair[:-1]) & (self.start[:2, 1:] == self.end[:2, :-1]).all(axis=0))

    def divisible(self) -> Mask:
        long: Mask = abs(self.chord).max(axis=0) > SHORTEST
        return long & (self.axis >= 0)

    def contested(self) -> Mask:
        """Whether a third decision may win in each arc's cell."""
        contested: Mask = self.leaves.contenders.sum(axis=0)[self.leaf] > 2
        return contested

    def sag(self) -> Floats:
        """How far each strays from its chord: the most that a cubic with the same end tangents can."""
        (dx, dy), (gx, gy) = self.chord, self.gradients()
        lean = abs(gx * dx + gy * dy) / (np.hypot(gx, gy) + 1e-300)
        sag: Floats = np.maximum(lean[0], lean[1]) / 4
        return sag

    def gradients(self) -> Floats:
        """At both ends: (axis, end, n)."""
        return np.array([self.start[2:4], self.end[2:4]]).swapaxes(0, 1)

    def swerve(self, gradient: Floats) -> Floats:
        """How much faster than its chord each arc moves along its monotone axis, given the gradient there."""
        (dx, dy), (gx, gy), axis = self.chord, gradient, self.axis
        swerve: Floats = -(gx * dx + gy * dy) / np.where(axis < 0, np.inf, np.where(axis, gy, gx))
        return swerve

    def velocity(self, gradient: Floats) -> Floats:
        """d(x, y)/dt at a point of each arc, given the gradient there. See `at` for t."""
        velocity: Floats = self.chord + self.swerve(gradient) * (self.axis == np.arange(2)[:, None])
        return velocity

    def at(self, rows: Ints, t: Floats) -> Floats:
        """Points (5, n) on these arcs. Each is a graph over one axis, along which t runs from 0 to 1.

        An arc in an unproven cell is taken to be its chord.
        """
        first, last = self.swerve(self.gradients()).take(rows, axis=1)
        points, leaf, leaves = self.start.take(rows, axis=1), self.leaf[rows], self.leaves
        points[:2] += t * self.chord.take(rows, axis=1)
        bulge = t * (1 - t) * (first - t * (first + last))  # of the cubic with the same end tangents

        proven = (leaves.axis[leaf] >= 0).nonzero()[0]
        leaf = leaf[proven]
        axis, (negative, positive) = leaves.axis[leaf], leaves.brackets.take(leaf, axis=1)
        points[axis, proven] += bulge[proven]
        points[:, proven] = project(
            self.margins,
            leaves.pair[leaf],
            points.take(proven, axis=1),
            axis,
            negative,
            positive,
            self.precision,
        )
        return points

    def split(self, counts: Ints) -> tuple["Arcs", Ints]:
        """Each arc in so many parts, and the arc that each part came from."""
        parent, rank = ragged(counts)
        inner = rank.nonzero()[0]
        start, end = self.start.take(parent, axis=1), self.end.take(parent, axis=1)
        start[:, inner] = end[:, inner - 1] = self.at(parent[inner], rank[inner] / counts[parent[inner]])
        return self.holding(self.leaf[parent], start, end), parent

    def refine(self, parts_needed: Callable[["Arcs"], Ints], pending: Mask, halve: Mask) -> "Arcs":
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
    """Move each guess along its axis to the root in its bracket. Gives points as `Arcs` holds them."""
    points, column = np.empty((5, len(pairs))), np.arange(len(pairs))
    points[:2] = guesses[:2]
    flat, moving = points.reshape(-1), axis * len(pairs) + column

    def margin(rows: Ints, t: Floats) -> tuple[Floats, Floats]:
        own = moving[rows]
        flat[own] = t
        found = margins.evaluate(pairs[rows], points[:2].take(rows, axis=1))
        points[2:, rows] = found[1:]
        return found[0], flat[own + 2 * len(pairs)]

    flat[moving] = solve(margin, negative, positive, flat[moving], precision)
    return points
