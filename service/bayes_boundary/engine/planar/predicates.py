"""What a margin's Taylor model proves about its cell."""

from typing import NamedTuple

import numpy as np

from ..margin.bounds import TaylorModels
from ..numerics.arrays import Floats, Mask
from ..numerics.polynomials import quadratic_max

# float64 guards, so that Newton's method can follow a monotone margin.
SLOPE_SAFETY = 1.1  # Its slope clears its bound by this factor,
MIN_SLOPE_RATIO = 1e-4  # and is this share of the other one, or rounding would slide points along the curve.


class Regularity(NamedTuple):
    regular: Mask  # The zeros are one smooth graph, or none, and cross no edge twice.
    monotone_in_v: Mask  # If not, a regular margin is monotone in u.
    gradient_radius: Floats  # (2, n): the most that each derivative can differ from its value at the centre


def keeps_its_sign(model: TaylorModels, error_bound: Floats) -> Mask:
    """Return whether each margin has the sign of its `value` all over its cell."""
    towards_zero = np.copysign(0.5, -model.value) * model.curvatures
    along_u, along_v = quadratic_max(model.gradient, towards_zero)
    fall = along_u + along_v + abs(model.twist)
    return np.asarray(abs(model.value) > fall + model.remainder + error_bound)


def may_keep_its_sign_somewhere(model: TaylorModels) -> Mask:
    """Return whether each model is likely to prove a sign in a quarter of its cell."""
    return np.asarray(abs(model.value) > model.remainder)


def variation(model: TaylorModels) -> Floats:
    """Return a bound on how far each margin is from its `value` in its cell."""
    bound: Floats = abs(model.gradient).sum(axis=0) + abs(model.hessian).sum(axis=0) + model.remainder
    return bound


def regularity(model: TaylorModels, error_bound: Floats, taper: Floats, max_bump: Floats) -> Regularity:
    """Return which margins are regular in their cells. `max_bump` is (2, n), in half-sizes of the cell.

    A margin that is strictly monotone along one axis has no closed loop of zeros. It crosses the two edges
    along that axis once at the most, so only the two edges across it are left to test.
    """
    gradient_radius = abs(model.curvatures) + abs(model.twist) + model.gradient_remainder
    size = abs(model.gradient)
    radius = SLOPE_SAFETY * gradient_radius + error_bound
    least_u, least_v = size - radius
    most_u, most_v = size + radius
    # To be monotone in u, it must be so along the slanted top and bottom too.
    least_u -= abs(taper) * most_v
    in_v = least_v > least_u

    least = np.maximum(least_u, least_v)
    steep = least > MIN_SLOPE_RATIO * np.where(in_v, most_u, most_v)

    bump_u, bump_v = max_bump
    smooth = model.fast_term_share < least * np.where(in_v, bump_v, bump_u)
    simple_edges = _edges_are_simple(model, error_bound, np.where(in_v, taper, 0), in_v)
    return Regularity(steep & smooth & simple_edges, in_v, gradient_radius)


def _edges_are_simple(model: TaylorModels, error_bound: Floats, taper: Floats, in_v: Mask) -> Mask:
    """Return whether the margin is monotone, or free of zeros, along both edges across its monotone axis.

    With a the coordinate along them and b the monotone one, they are b = ±(1 − |taper| + taper × a).
    """
    h_ab = model.twist
    h_aa, h_bb = np.where(in_v, model.curvatures, model.curvatures[::-1])
    g_a, g_b = np.where(in_v, model.gradient, model.gradient[::-1])
    r_a, r_b = np.where(in_v, model.gradient_remainder, model.gradient_remainder[::-1])
    sign = np.array([[1.0], [-1.0]])
    middle = sign * (1 - abs(taper))
    tilt = sign * taper

    value = model.value + middle * (g_b + h_bb * middle / 2)
    slope = g_a + h_ab * middle + tilt * (g_b + h_bb * middle)
    curvature = h_aa + tilt * (2 * h_ab + tilt * h_bb)
    monotone = abs(slope) > abs(curvature) + r_a + abs(taper) * r_b + error_bound
    fall = quadratic_max(slope, -0.5 * np.sign(value) * curvature)
    free_of_zeros = abs(value) > fall + model.remainder + error_bound
    return np.asarray((monotone | free_of_zeros).all(axis=0))
