"""A Gaussian's mass on each side of a quadric: the tails of a generalised chi-square.

In whitened principal axes the quadric is Q = constant + Σ (λ z² + β z + γ), for standard normal z.
With Δ = β² − 4λγ, its cumulant generating function is

    K(t) = constant t + Σ [−½ log(1 − 2λt) + (γ t + Δ t²/2) / (1 − 2λt)],

and P(Q > 0) = ∫ exp K(t) dt / 2πi t, up any contour that crosses the real axis between 0 and the first
singularity. Through the saddle point the integrand barely oscillates, so a rare tail keeps its digits.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..budget import chunks
from ..numerics.arrays import EPSILON, Floats, Ints, Mask

type Complexes = NDArray[np.complexfloating[Any, Any]]

FINE_STEP = 1 / 24  # Promise: the trapezoid rule is good to about 1e-12 at twice this step.
COARSE_STEP = 1 / 8  # Promise: likewise to about 1e-4, which serves a sampler.
BEND = 0.4  # Speed only: the slope at which the contour leans away from the vertical.
PROBES = np.array([1, 2, 3, 4, 6, 9, 16, 32])  # Speed only: where the contour may end.
BOTH_BENDS, BOTH_PROBES = np.reshape(np.meshgrid([BEND, -BEND], PROBES, indexing="ij"), (2, -1))
MIN_LOG_TERM = -34.0  # Promise: the contour ends where the integrand has fallen this far.
MAX_LOG_TERM = 100.0  # float64 guard: a contour that rises this far is useless, and its bound shows that.
MIN_LOG_TAIL = -740.0  # float64 guard: smaller tails underflow.
MIN_DEVIATION = 1e-40  # float64 guard: noise of this size is added to Q, so that a constant has tails too.
POLE_GAP = 1e-9  # float64 guard: the saddle stays this share away from the first singularity.
SADDLE_RANGE = (-120.0, 4.0)  # float64 guard: of log(1/t − 2 max λ), for Q of variance 1.
SECTIONS = 15  # Speed only: the parts into which each round of a search cuts its bracket.
SADDLE_ROUNDS = 4  # Promise: these leave the saddle far nearer than its own width.


@dataclass(frozen=True)
class Quadrics:
    """A stack of n quadratic functions of a standard normal vector, in their principal axes.

    The offsets and discriminants are given apart from the constant because, for a very narrow
    Gaussian, K would otherwise be the small difference of huge terms.
    """

    curvatures: Floats  # (n, d): λ
    offsets: Floats  # (n, d): γ
    discriminants: Floats  # (n, d): Δ
    constants: Floats  # (n,)

    def __len__(self) -> int:
        return len(self.constants)

    def __getitem__(self, rows: Ints | Mask | slice) -> Self:
        return type(self)(
            self.curvatures[rows], self.offsets[rows], self.discriminants[rows], self.constants[rows]
        )

    @classmethod
    def concatenate(cls, *stacks: Self) -> Self:
        """Return the stacks as one."""
        return cls(
            np.concatenate([stack.curvatures for stack in stacks]),
            np.concatenate([stack.offsets for stack in stacks]),
            np.concatenate([stack.discriminants for stack in stacks]),
            np.concatenate([stack.constants for stack in stacks]),
        )

    @cached_property
    def squared_slopes(self) -> Floats:
        """β², with shape (n, d)."""
        return np.maximum(self.discriminants + 4 * self.curvatures * self.offsets, 0)

    def scaled(self, factors: Floats) -> Self:
        """Return each Q times its factor."""
        column = factors[:, None]
        return type(self)(
            self.curvatures * column,
            self.offsets * column,
            self.discriminants * column**2,
            self.constants * factors,
        )

    def cumulant(self, t: Complexes) -> Complexes:
        """Return K at t (n, m)."""
        # In real arithmetic, with 1 − 2λt = a − ib, which is several times faster than numpy's complex log.
        twice = 2 * self.curvatures[:, :, None]
        a = 1 - twice * t.real[:, None]
        b = twice * t.imag[:, None]
        squared_modulus = a * a + b * b
        logs = np.log(squared_modulus).sum(axis=1) / 2 - 1j * np.arctan2(b, a).sum(axis=1)
        a /= squared_modulus
        b /= squared_modulus
        linear = np.vecmat(self.offsets, a) + 1j * np.vecmat(self.offsets, b)
        square = np.vecmat(self.discriminants, a) + 1j * np.vecmat(self.discriminants, b)
        values: Complexes = t * (self.constants[:, None] + linear + t * square / 2) - logs / 2
        return values

    def cumulant_slope(self, t: Floats) -> Floats:
        """Return K′ at real t (n, m)."""
        product = self.curvatures[:, :, None] * t[:, None]
        inverse = 1 / (1 - 2 * product)
        squared = inverse * inverse
        slopes: Floats = (
            self.constants[:, None]
            + np.vecmat(self.curvatures, inverse)
            + np.vecmat(self.offsets, squared)
            + np.vecmat(self.discriminants, squared * (1 - product)) * t
        )
        return slopes

    def cumulant_curvature(self, t: Floats) -> Floats:
        """Return K″ at real t (n,)."""
        inverse = 1 / (1 - 2 * self.curvatures * t[:, None])
        terms: Floats = inverse**2 * (2 * self.curvatures**2 + self.squared_slopes * inverse)
        return terms.sum(axis=1)


class Tails(NamedTuple):
    above: Floats  # (n,): P(Q > 0)
    below: Floats  # (n,): P(Q < 0)
    error_bound: Floats  # (n,): of the quadrature
    density_bound: Floats  # (n,): on the density of Q at 0, which turns an error in Q into one in mass

    @property
    def rarer(self) -> Floats:
        return np.minimum(self.above, self.below)

    def rows(self, rows: slice) -> Tails:
        """Return the tails of these quadrics alone."""
        return Tails(*(column[rows] for column in self))


def tails(quadrics: Quadrics, step: float = FINE_STEP) -> Tails:
    """Return both tails of each quadric. The one away from its mean is integrated, and keeps its digits."""
    count = len(quadrics)
    noisy = quadrics.discriminants + MIN_DEVIATION**2 * (1 + quadrics.constants[:, None] ** 2)
    quadrics = Quadrics(quadrics.curvatures, quadrics.offsets, noisy, quadrics.constants)
    means = quadrics.constants + (quadrics.curvatures + quadrics.offsets).sum(axis=1)
    deviations = np.sqrt(quadrics.cumulant_curvature(np.zeros(count)))
    mostly_above = means > 0
    standard = quadrics.scaled(np.where(mostly_above, -1, 1) / deviations)

    rare, error_bound, density_bound = np.zeros((3, count))
    for rows, contours, length in _contours(standard, step):
        rare[rows], error_bound[rows], density_bound[rows] = contours.integrate(length, step)
    rare = rare.clip(0, 1)
    return Tails(
        above=np.where(mostly_above, 1 - rare, rare),
        below=np.where(mostly_above, rare, 1 - rare),
        error_bound=np.minimum(error_bound, 1),
        density_bound=density_bound / deviations,
    )


def _contours(quadrics: Quadrics, step: float) -> Iterator[tuple[Ints, _Contours, int]]:
    """Yield quadrics of variance 1 by their rows, in batches whose contours have one length.

    Those whose upper tail underflows are left out.
    """
    count, dimension = quadrics.curvatures.shape
    for rows in chunks(count, dimension * len(PROBES)):
        own = quadrics[rows]
        saddles = _saddle_point(own)
        widths = 1 / np.sqrt(own.cumulant_curvature(saddles) + 1 / saddles**2)
        log_peaks = own.cumulant(saddles[:, None] + 0j).real
        contours, lengths = _Contours(
            own, saddles[:, None], widths[:, None], log_peaks, BOTH_BENDS
        ).best_way()
        lengths[log_peaks[:, 0] < MIN_LOG_TAIL] = 0
        for length in sorted(set(lengths.tolist()) - {0}):
            alike = (lengths == length).nonzero()[0]
            for part in chunks(len(alike), int(dimension * length / step)):
                yield rows.start + alike[part], contours.rows(alike[part]), length


def _saddle_point(quadrics: Quadrics) -> Floats:
    """Return the t > 0 that minimises K(t) − log t, where t K′(t) = 1.

    The search runs over log(1/t − 2 max λ), which covers all t between 0 and the first singularity.
    """
    pole = 2 * (1 + POLE_GAP) * quadrics.curvatures.max(axis=1, initial=0, keepdims=True)

    def falls_short(logs: Floats) -> Mask:
        inverse = pole + np.exp(logs)
        return quadrics.cumulant_slope(1 / inverse) > inverse

    saddle: Floats = 1 / (pole + np.exp(crossing(falls_short, len(pole), SADDLE_RANGE, SADDLE_ROUNDS)))
    return saddle[:, 0]


def crossing(
    holds: Callable[[Floats], Mask], count: int, bracket: tuple[float, float], rounds: int
) -> Floats:
    """Return, as (count, 1), the point of the bracket up to which each condition holds.

    Each round tries many points at once, since a call to numpy costs more than its arithmetic.
    """
    low: Floats = np.full((count, 1), float(bracket[0]))
    span = bracket[1] - bracket[0]
    cuts = np.arange(1.0, SECTIONS)
    for _ in range(rounds):
        span /= SECTIONS
        low += span * holds(low + span * cuts).sum(axis=1, keepdims=True)
    return low + span / 2


class _Contours(NamedTuple):
    """The hyperbolas t(w) = saddle + width (i sinh w + bend (cosh w − 1)), for w ≥ 0."""

    quadrics: Quadrics
    saddles: Floats  # (n, 1)
    widths: Floats  # (n, 1)
    log_peaks: Floats  # (n, 1): K at the saddle
    bends: Floats  # (n, 1), or one for each w while both ways are tried

    def rows(self, rows: Ints) -> _Contours:
        """Return these contours alone."""
        return _Contours(
            self.quadrics[rows], self.saddles[rows], self.widths[rows], self.log_peaks[rows], self.bends[rows]
        )

    def at(self, w: Floats) -> tuple[Complexes, Complexes]:
        """Return t(w), and the log of the integrand exp(K(t) − log peak) t′(w) / t."""
        sinh = np.sinh(w)
        cosh = np.cosh(w)
        t = self.saddles + self.widths * (self.bends * (cosh - 1) + 1j * sinh)
        velocity = self.widths * (self.bends * sinh + 1j * cosh)
        logs = self.quadrics.cumulant(t) - self.log_peaks + np.log(velocity / t)
        np.minimum(logs.real, MAX_LOG_TERM, out=logs.real)
        return t, logs

    def best_way(self) -> tuple[_Contours, Ints]:
        """Return the contours bent the way along which the integrand is lower, and the w where it has died.

        The integrand may grow again further on, but from there a vertical path adds nothing.
        """
        _, logs = self.at(BOTH_PROBES)
        sizes = np.maximum(logs.real, MIN_LOG_TERM).reshape(-1, 2, len(PROBES))
        ends = sizes.argmin(axis=2)
        sizes = np.where(np.arange(len(PROBES)) <= ends[..., None], sizes, sizes.min(axis=2, keepdims=True))
        backward = sizes.sum(axis=2).argmin(axis=1)
        bends = BEND * (1 - 2 * backward[:, None])
        return self._replace(bends=bends), PROBES[np.where(backward, ends[:, 1], ends[:, 0])]

    def integrate(self, length: int, step: float) -> tuple[Floats, Floats, Floats]:
        """Return P(Q > 0) by the trapezoid rule, a bound on its error, and one on the density at 0."""
        t, logs = self.at(step * np.arange(round(length / step) + 1))
        terms = np.exp(logs)
        terms[:, 0] /= 2  # The contour's lower half mirrors its upper one, and they share this node.
        fine = terms.imag.sum(axis=1)
        coarse = 2 * terms.imag[:, ::2].sum(axis=1)
        sizes = abs(terms)
        # Past the end, the terms fall at least as exp(−w/2).
        truncation = 2 / step * sizes[:, -1]
        rounding = 8 * EPSILON * (1 + abs(self.log_peaks[:, 0])) * sizes.sum(axis=1)
        scale = np.exp(self.log_peaks[:, 0]) * step / np.pi
        error_bound = scale * (abs(fine - coarse) + truncation + rounding)
        return scale * fine, error_bound, scale * np.vecdot(sizes, abs(t))
