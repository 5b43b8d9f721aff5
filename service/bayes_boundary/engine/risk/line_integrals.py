"""A Gaussian's mass to the left of a border, by Green's theorem, one piece of the border at a time.

Seen by a standard normal in polar coordinates, the mass to the left of a closed curve is

    ∮ (1 − exp(−r²/2)) dθ / 2π.

Along a piece, ∫ dθ is the change in θ, plus a whole turn for each crossing of the ray straight down from the
mean. The changes in θ add up to 0 around the curve, so they are left out. A far piece then gives its whole
turns and the small integral of −exp(−r²/2), and a rare mass keeps its digits. Near the mean only the whole
integrand is smooth, so a near piece gives that integral less its change in θ.

Arrays over pieces and Gaussians are (pieces, gaussians), and their lengths are in standard deviations.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..model.conditional import ConditionalGaussians
from ..numerics import gauss_legendre
from ..numerics.arrays import EPSILON, TINY, Floats, Ints, Mask
from ..numerics.columns import Columns
from ..numerics.gauss_legendre import MAX_NODE_DISTANCE, NODES
from ..numerics.segments import cross, distance_from_origin, dot

RELATIVE_TOL = 5e-10  # Promise: the mean error of a piece's integrals, over their mean sensitivity.
MAX_SINGLE_EXCESS = 1000  # Promise: one Gaussian's error may be so many times that.
MAX_LENGTH = 3.6  # Promise: in standard deviations. A longer piece could hide a Gaussian between two nodes.
NEAR = 4.0  # float64 guard: within so many standard deviations of a mean, dθ alone is not smooth enough.
NEGLIGIBLE_SHARE = 1 / 8  # Promise: of the mass beyond the reach.
ANGLE_ROUNDING = 8 * EPSILON  # float64 guard: of a change in θ, in turns.
EXPONENT_ROUNDING = 4 * EPSILON  # float64 guard: of r², as a share of it.
MIN_EXPONENT = -500.0  # Speed only: lower ones are raised to this, since arithmetic that underflows is slow.
INACCURATE_PARTS = 3  # Speed only: so many parts seldom need splitting again.
MAX_PARTS = 16  # Speed only: a piece that is too long for a Gaussian may be near it at only one place.


class Truth(NamedTuple):
    """The Gaussians to integrate."""

    gaussians: ConditionalGaussians
    masses: Floats  # their probabilities, by which their errors count
    reach: float  # Each is integrated along the pieces within so many standard deviations of it.

    @property
    def negligible_mass(self) -> float:
        """What any one piece, or group of pieces, may be off by."""
        return NEGLIGIBLE_SHARE * math.exp(-0.5 * self.reach**2)


class Integrals(NamedTuple):
    """What pieces add to Gaussians' masses. All fields but the last two are (pieces, gaussians)."""

    turns: Floats  # whole turns about the mean, which are 0 for a near piece
    integral: Floats  # the rest. Over a closed border, the mass is the sum of both.
    error: Floats  # a bound on the integral's mistake
    ambiguous: Floats  # the mass that the rounding of the piece's margin can move
    excess: Floats  # (pieces,): the probability by which the quadrature's error passes what is allowed
    parts: Ints  # (pieces,): how many parts each needs whatever its excess, or 0


@dataclass
class Segments(Columns):
    """Straight pieces, which are too short or too far out to need a quadrature."""

    start: Floats  # (2, n)
    end: Floats  # (2, n)
    decisions: Ints  # (2, n): on the left and on the right. One past the last decision is the outside.

    def bounding_boxes(self) -> tuple[Floats, Floats]:
        """Return the low and high corners of rectangles that hold the pieces."""
        return np.minimum(self.start, self.end), np.maximum(self.start, self.end)

    def whitened_ends(self, gaussians: ConditionalGaussians, which: Ints) -> tuple[Floats, Floats]:
        """Return the starts and the ends as these Gaussians see them, each as (2, pieces, gaussians)."""
        return gaussians.whiten_all(which, self.start), gaussians.whiten_all(which, self.end)

    def integrate(self, truth: Truth, which: Ints) -> Integrals:
        """Return the pieces' turns or changes in θ. Their integrals are left out, and count as error."""
        start, end = self.whitened_ends(truth.gaussians, which)
        distance = distance_from_origin(start, end)
        near = distance < NEAR
        turns = ray_crossings(start, end)
        change = _angle_change(start, end, near)
        # Near the mean, 1 − exp(−r²/2) is at most r²/2.
        furthest_squared = np.maximum(dot(start, start), dot(end, end))
        near_error = (furthest_squared / 2).clip(0, 1) * (abs(change + turns) + ANGLE_ROUNDING)
        # Further out, a piece subtends at most its length over its distance, and at most half a turn.
        length = np.add(*abs(end - start))
        far_error = bell(distance) * (length / (2 * np.pi * NEAR)).clip(ANGLE_ROUNDING, 0.5)
        error = np.where(near, near_error, far_error)
        nothing = np.zeros(len(self), int)
        return Integrals(turns * ~near, -change, error, 0 * error, nothing.astype(float), nothing)


class _Polar(NamedTuple):
    """Curves as Gaussians see them. The first two fields are (pieces, nodes, gaussians)."""

    exponent: Floats  # −r²/2
    sweep: Floats  # r² dθ/dt
    length: Floats  # a bound on each curve's length


@dataclass
class Curves(Segments):
    """Curved pieces: start + t × chord + bulge(t) × direction, for t from 0 to 1."""

    direction: Floats  # (2, n)
    bulge: Floats  # (nodes, n): at the quadrature's nodes
    bulge_rate: Floats  # (nodes, n)
    node_error: Floats  # (2, n): how far the rounding of its margin can move a node along x and y
    divisible: Mask

    @classmethod
    def straight(cls, chords: Segments) -> Self:
        """Return straight pieces, which are taken as they are."""
        no_step = np.zeros_like(chords.start)
        no_bulge = np.zeros((len(NODES), len(chords)))
        return cls(
            **vars(chords),
            direction=no_step,
            bulge=no_bulge,
            bulge_rate=no_bulge,
            node_error=no_step,
            divisible=np.zeros(len(chords), bool),
        )

    def bounding_boxes(self) -> tuple[Floats, Floats]:
        """Return the low and high corners of rectangles that hold the pieces, between their nodes too."""
        low, high = super().bounding_boxes()
        furthest = (abs(self.bulge) + MAX_NODE_DISTANCE * abs(self.bulge_rate)).max(axis=0)
        room = furthest * abs(self.direction)
        return low - room, high + room

    def integrate(self, truth: Truth, which: Ints) -> Integrals:
        """Return the integrals of these Gaussians along the pieces."""
        gaussians, masses, reach = truth
        start, end = self.whitened_ends(gaussians, which)
        whiteners = gaussians.whiteners.take(which, axis=-1)
        exponent, sweep, length = self._polar(start, whiteners)
        nearest_node = np.sqrt(2 * abs(exponent.max(axis=1)))
        distance = (nearest_node - MAX_NODE_DISTANCE * length).clip(0, np.inf)
        near = (distance < NEAR).astype(float)
        height = bell(distance)

        # These bound how far the rounding of its coordinates and of its margin shift a node.
        sizes = abs(whiteners).sum(axis=0)
        rounding_shift = (EPSILON * np.maximum(abs(self.start), abs(self.end))).T @ sizes
        rounding_shift += EXPONENT_ROUNDING * np.square(distance + 2)
        noise = rounding_shift + self.node_error.T @ sizes
        # The integrand is the velocity across the radius, times at most 1 / 2 if near and the bell if not.
        noise *= gauss_legendre.NOISE_GAIN * np.maximum(near / 2, height)
        integral, quadrature_error = _quadrature(exponent, sweep, near, noise)
        integral -= _angle_change(start, end, distance < NEAR)

        # The sensitivity is the most mass that moving the piece by one standard deviation would move.
        density = height * (0.5 / np.pi)
        sensitivity = density * length
        rounding = sensitivity * rounding_shift + ANGLE_ROUNDING * near
        ambiguous = density * self._swept_areas(gaussians, which)
        allowed = RELATIVE_TOL * sensitivity + rounding + ambiguous + truth.negligible_mass
        excess = (quadrature_error - allowed) @ masses[which]
        parts = INACCURATE_PARTS * (quadrature_error > MAX_SINGLE_EXCESS * allowed).any(axis=1)
        error = quadrature_error + rounding

        if length.max() > MAX_LENGTH:
            # A piece under half as long as its distance also passes the mean on the same side as its chord.
            length_over_limit = length / np.where(distance < reach, MAX_LENGTH, nearest_node / 2)
            worst = length_over_limit.max(axis=1)
            parts = np.where(worst > 1, np.minimum(worst + 1, MAX_PARTS).astype(int), parts)
            error += (length_over_limit > 1) * np.minimum(sensitivity, 1)
        turns = ray_crossings(start, end) * (1 - near)
        return Integrals(turns, integral, error, ambiguous, excess * self.divisible, parts * self.divisible)

    def _polar(self, start: Floats, whiteners: Floats) -> _Polar:
        """Return the curves in polar coordinates about each mean, given their whitened starts.

        Whitened, a curve is z = s + t c + b m. So r² = z·z, r² dθ/dt = z × z′ and the squared speed z′·z′ are
        sums of products of s, c and m, whose factors in t and b are the same for all the Gaussians.
        """
        s = start
        c = (self.end - self.start).T @ whiteners
        m = self.direction.T @ whiteners
        b = self.bulge
        rate = self.bulge_rate
        t = np.broadcast_to(NODES[:, None], b.shape)
        one = np.ones_like(b)
        dots = np.array([dot(s, s), dot(s, c), dot(s, m), dot(c, c), dot(c, m), dot(m, m)])
        exponent = _combine(-np.array([one / 2, t, b, t * t / 2, t * b, b * b / 2]), dots)
        sweep = _combine(
            np.array([one, rate, t * rate - b]), np.array([cross(s, c), cross(s, m), cross(c, m)])
        )
        # The speed is greatest where the bulge's rate is least or greatest.
        extremes = np.array([rate.min(axis=0), rate.max(axis=0)])
        squared_speeds = _combine(np.array([np.ones_like(extremes), 2 * extremes, extremes**2]), dots[3:])
        length = np.sqrt(abs(squared_speeds.max(axis=1)))
        return _Polar(exponent, sweep, length)

    def _swept_areas(self, gaussians: ConditionalGaussians, which: Ints) -> Floats:
        """Return the whitened area within which the rounding of its margin can move each piece."""
        areas = dot(abs(self.end - self.start)[::-1], self.node_error)
        return np.outer(areas, 1 / gaussians.deviations.take(which, axis=1).prod(axis=0))


def _combine(factors: Floats, products: Floats) -> Floats:
    """Return the sums of factors (k, nodes, pieces) times products (k, pieces, gaussians), piece by piece."""
    sums: Floats = np.ascontiguousarray(factors.T) @ products.swapaxes(0, 1)
    return sums


def _quadrature(exponent: Floats, sweep: Floats, near: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """Return ∫ (near − exp(−r²/2)) dθ / 2π, and its error. It overwrites the exponent and the sweep."""
    exponent.clip(MIN_EXPONENT, -TINY, out=exponent)
    twice_turning = np.divide(sweep, exponent, out=sweep)  # −2 dθ/dt
    integrand = np.exp(exponent, out=exponent)
    integrand -= near[:, None]
    integrand *= twice_turning
    integral, error = gauss_legendre.integrate(integrand, 2 * noise)
    return integral * (0.25 / np.pi), error * (0.25 / np.pi)


def bell(distance: Floats) -> Floats:
    """Return exp(−r²/2) at these distances."""
    return np.exp((-0.5 * np.square(distance)).clip(MIN_EXPONENT, 0))


def ray_crossings(start: Floats, end: Floats) -> Floats:
    """Return 1 where a whitened chord passes below the mean from left to right, and −1 from right to left."""
    (start_1, _), (end_1, _) = start, end
    ends_right = end_1 > 0
    passing = np.flatnonzero((start_1 > 0) != ends_right)
    direction = np.where(ends_right.ravel()[passing], 1.0, -1.0)
    turn = cross(*(points.reshape(2, -1).take(passing, axis=1) for points in (start, end)))
    crossings = np.zeros(start_1.shape)
    crossings.put(passing, direction * (direction * turn > 0))
    return crossings


def _angle_change(start: Floats, end: Floats, wanted: Mask) -> Floats:
    """Return the change in θ, in turns, where it is wanted, and 0 elsewhere.

    θ is 0 straight up, and jumps where `ray_crossings` counts.
    """
    places = np.flatnonzero(wanted)
    ends = (points.reshape(2, -1).take(places, axis=1) for points in (start, end))
    # Subtracting from 0 makes a point straight below the mean count as left of it.
    at_start, at_end = (np.arctan2(0 - z_1, z_2) for z_1, z_2 in ends)
    change = np.zeros(wanted.shape)
    change.put(places, (at_end - at_start) * (0.5 / np.pi))
    return change
