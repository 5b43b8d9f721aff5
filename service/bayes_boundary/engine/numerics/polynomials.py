"""Bounds on a quadratic, and the cubic Hermite interpolant."""

import numpy as np

from .arrays import TINY, Floats


def quadratic_max(linear: Floats, square: Floats) -> Floats:
    """Return the greatest value of linear × t + square × t² for t in [−1, 1]."""
    slope = abs(linear)
    padded = slope + TINY
    best = padded / np.maximum(padded, -2 * square)
    greatest: Floats = best * (slope + square * best)
    return greatest


def hermite_offset(t: Floats, start_slope: Floats, end_slope: Floats) -> Floats:
    """Return the value at t of the cubic that is 0 at t = 0 and at t = 1, and has these slopes there."""
    offset: Floats = (t - t * t) * (start_slope - t * (start_slope + end_slope))
    return offset


def hermite_max_offset(start_slope: Floats, end_slope: Floats) -> Floats:
    """Return a bound on the size of `hermite_offset` for t in [0, 1]."""
    bound: Floats = np.maximum(abs(start_slope), abs(end_slope)) / 4
    return bound


def hermite_zero(start: Floats, end: Floats, start_slope: Floats, end_slope: Floats) -> Floats:
    """Return about where a function with these values and slopes at t = 0 and 1 changes sign.

    This is inverse interpolation, in which t is the cubic. The limit on its slopes keeps it monotone.
    """
    rise = abs(end - start)
    secant = abs(start) / rise
    start_rate, end_rate = (rise / np.maximum(abs(slope), rise / 3) for slope in (start_slope, end_slope))
    zero: Floats = secant + hermite_offset(secant, start_rate - 1, end_rate - 1)
    return zero
