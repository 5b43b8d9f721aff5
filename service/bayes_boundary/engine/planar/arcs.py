"""Pieces of boundary, each inside one leaf, and points on them."""

from dataclasses import dataclass

import numpy as np

from .. import budget
from ..margin.margins import Margins, position_error
from ..numerics.arrays import TINY, Floats, Ints, Mask, ragged, runs
from ..numerics.columns import Columns
from ..numerics.polynomials import hermite_max_offset, hermite_offset
from ..numerics.rootfinding import find_roots
from ..numerics.segments import dot
from .leaves import Leaves, Status

MIN_ULPS = 64  # float64 guard: an arc that spans fewer is not split again,
MIN_LENGTH = 1e-30  # nor is one shorter than this.


@dataclass
class CurvePoints(Columns):
    """Points on a margin's zero set."""

    xy: Floats  # (2, n)
    gradient: Floats  # (2, n): of the margin
    error_bound: Floats  # on the rounding of the margin


@dataclass
class SearchLines(Columns):
    """Lines origin + t × direction, on each of which a margin has one zero with t between low and high."""

    origin: Floats  # (2, n)
    direction: Floats  # (2, n)
    low: Floats
    high: Floats
    rising: Mask
    guess: Floats


@dataclass
class Arcs:
    """Each has its pair's first decision on the left. An arc that continues another comes right after it.

    An arc is a graph over its chord, along its leaf's monotone axis, and t runs along that chord from 0 to 1.
    In a leaf that is not regular, the arc is taken to be the chord itself.
    """

    margins: Margins
    leaves: Leaves
    step_tol: float  # for Newton's last step to a point, as a share of its cell
    leaf: Ints
    start: CurvePoints
    end: CurvePoints

    def __len__(self) -> int:
        return len(self.leaf)

    def take(self, rows: Ints) -> Arcs:
        """Return a copy of these arcs."""
        return Arcs(
            self.margins,
            self.leaves,
            self.step_tol,
            self.leaf[rows],
            self.start.take(rows),
            self.end.take(rows),
        )

    @property
    def pair(self) -> Ints:
        return self.leaves.pair[self.leaf]

    @property
    def patch(self) -> Ints:
        return self.leaves.patch[self.leaf]

    @property
    def regular(self) -> Mask:
        return np.asarray(self.leaves.status[self.leaf] == Status.REGULAR)

    @property
    def decisions(self) -> Ints:
        """The decisions on the left and on the right, as (2, n)."""
        return self.margins.sides.decisions.take(self.pair, axis=1)

    @property
    def chord(self) -> Floats:
        return self.end.xy - self.start.xy

    def continues(self) -> Mask:
        """Return whether each arc after the first continues the one before it."""
        pair = self.pair
        touching = (self.start.xy[:, 1:] == self.end.xy[:, :-1]).all(axis=0)
        return np.asarray((pair[1:] == pair[:-1]) & touching)

    def chains(self) -> tuple[Ints, Ints]:
        """Return the starts and stops of the runs of arcs that continue one another."""
        return runs(self.continues()) if len(self) else (self.leaf, self.leaf)

    def divisible(self) -> Mask:
        """Return whether float64 has points inside each arc.

        A regular arc is judged along the axis that it is a graph over, as rounding can stretch the other.
        """
        boxes = self.leaves.box.take(self.leaf)
        in_u, in_v = (
            abs(boxes.local_step(self.chord)) > MIN_ULPS * boxes.resolution(self.start.xy) + MIN_LENGTH
        )
        along_graph = np.where(self.leaves.monotone_in_v[self.leaf], in_u, in_v)
        divisible: Mask = np.where(self.regular, along_graph, in_u | in_v)
        return divisible

    def position_error(self) -> Floats:
        """Return how far rounding can move each arc, judged at whichever end is the steeper."""
        at_start = position_error(self.start.gradient, self.start.error_bound)
        return np.minimum(at_start, position_error(self.end.gradient, self.end.error_bound))

    def point_error(self) -> Floats:
        """Return how far each arc's ends and inner points can be off, along x and along y, as (2, n).

        It is measured along the monotone axis. An end was solved along an edge, which may be the other.
        """
        direction = self.monotone_direction()
        boxes = self.leaves.box.take(self.leaf)
        errors = []
        for end in (self.start, self.end):
            # Newton's method leaves its last step squared.
            change_over_cell = 2 * np.add(*abs(boxes.per_half_size(end.gradient)))
            residual = end.error_bound + self.step_tol**2 * change_over_cell
            errors.append(residual / (abs(dot(end.gradient, direction)) + TINY))
        half_width, half_height = boxes.half_size
        cell_size = 2 * np.where(self.leaves.monotone_in_v[self.leaf], half_height, half_width)
        # Nothing can move a point out of its cell.
        error: Floats = abs(direction) * np.minimum(np.maximum(*errors), cell_size)
        return error

    def sag(self) -> Floats:
        """Return a bound on each arc's distance from its chord, taking it as the cubic with its tangents."""
        at_start, at_end = (
            self._rise(end.gradient) / (np.hypot(*end.gradient) + TINY) for end in (self.start, self.end)
        )
        return hermite_max_offset(at_start, at_end) * self.regular

    def velocity(self, gradient: Floats) -> Floats:
        """Return d(x, y)/dt at a point of each arc, given the margin's gradient there."""
        direction = self.monotone_direction()
        slope = np.where(self.regular, dot(gradient, direction), np.inf)
        velocity: Floats = self.chord - self._rise(gradient) / slope * direction
        return velocity

    def at(self, t: Floats) -> CurvePoints:
        """Return the point of each arc at t."""
        on_chord = self.start.xy + t * self.chord
        if not (regular := self.regular).all():
            points = CurvePoints(on_chord, self.start.gradient.copy(), self.start.error_bound.copy())
            rows = regular.nonzero()[0]
            points.assign(rows, self.take(rows).at(t[rows]))
            return points
        direction = self.monotone_direction()
        start_slope, end_slope = (dot(end.gradient, direction) for end in (self.start, self.end))
        guess = hermite_offset(
            t, -self._rise(self.start.gradient) / start_slope, -self._rise(self.end.gradient) / end_slope
        )
        boxes = self.leaves.box.take(self.leaf)
        in_v = self.leaves.monotone_in_v[self.leaf]
        u, v = boxes.local(on_chord)
        half_width, half_height = boxes.half_size
        place = np.where(in_v, v, u)
        half_size = np.where(in_v, half_height, half_width)
        lines = SearchLines(
            on_chord, direction, -half_size - place, half_size - place, start_slope > 0, guess
        )
        return project(self.margins, self.pair, self.patch, lines, self.step_tol)

    def split(self, counts: Ints) -> tuple[Arcs, Ints]:
        """Return each arc in so many parts, which may be 0, and the arc that each part came from."""
        budget.require_cells(int(counts.sum()))
        parent, rank = ragged(counts)
        parts = self.take(parent)
        inner = rank.nonzero()[0]
        if len(inner):
            points = parts.take(inner).at(rank[inner] / counts[parent[inner]])
            parts.start.assign(inner, points)
            parts.end.assign(inner - 1, points)
        return parts, parent

    def _rise(self, gradient: Floats) -> Floats:
        """Return what a margin with this gradient would gain along each chord."""
        return dot(gradient, self.chord)

    def monotone_direction(self) -> Floats:
        """Return the step in x and y that raises each leaf's monotone coordinate by 1."""
        in_v = self.leaves.monotone_in_v[self.leaf]
        return np.array([~in_v, np.where(in_v, 1, self.leaves.box.slope[self.leaf])])


def project(margins: Margins, pair: Ints, patch: Ints, lines: SearchLines, step_tol: float) -> CurvePoints:
    """Return the zero of each pair's margin on its line."""
    gradient = np.empty_like(lines.origin)
    error_bound = np.empty(len(pair))

    def along_lines(rows: Ints, t: Floats) -> tuple[Floats, Floats]:
        direction = lines.direction.take(rows, axis=1)
        found = margins.evaluate(pair[rows], patch[rows], lines.origin.take(rows, axis=1) + t * direction)
        gradient[:, rows] = found.gradient
        error_bound[rows] = found.error_bound
        # A value under its own rounding says nothing more about where the zero is.
        value = found.value * (abs(found.value) > found.error_bound / 16)
        return value, dot(found.gradient, direction)

    t = find_roots(along_lines, lines.low, lines.high, lines.rising, lines.guess, step_tol)
    return CurvePoints(lines.origin + t * lines.direction, gradient, error_bound)
