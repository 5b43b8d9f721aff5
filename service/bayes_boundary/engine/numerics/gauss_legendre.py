"""A Gauss–Legendre rule on [0, 1], with null rules that estimate its error from the same values."""

import numpy as np
from numpy.polynomial import legendre

from .arrays import TINY, Floats

ORDER = 10
SAFETY_FACTOR = 4.0  # Promise: on the estimate of the error.

_ROOTS, _WEIGHTS = legendre.leggauss(ORDER)
NODES = (_ROOTS + 1) / 2
MAX_NODE_DISTANCE = float(np.diff(NODES).max()) / 2  # from any point to the nearest node

# These rows give the integrand's Legendre coefficients: first the mean, and then the four highest.
_DEGREES = np.array([0, *range(ORDER - 4, ORDER)])
_RULES = (legendre.legvander(_ROOTS, ORDER - 1) * _WEIGHTS[:, None] / 2).T[_DEGREES]
_RULES *= np.sqrt(2 * _DEGREES + 1)[:, None]


def integrate(values: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """Return the integrals, and estimates of their errors, of values (n, nodes, m) at the nodes.

    The rule's error is about the coefficient of degree 20. The decay from degrees 6 and 7 to degrees 8 and 9
    is continued only as far as degree 18, so the estimate errs on the safe side. A coefficient up to
    `noise` is only rounding, which never decays.
    """
    coefficients = np.empty((len(_RULES), *noise.shape))
    np.matmul(_RULES, values, out=coefficients.swapaxes(0, 1))
    sixth, seventh, eighth, ninth = abs(coefficients[1:])
    highest = (eighth + ninth - noise).clip(0, np.inf)
    decay = highest / np.maximum(sixth + seventh + TINY**2, highest)
    return coefficients[0], SAFETY_FACTOR * highest * decay * np.square(np.square(decay))


def _differentiation_matrix() -> Floats:
    places = np.concatenate([[-1], _ROOTS, [1]])
    series = np.linalg.inv(legendre.legvander(places, len(places) - 1))
    slopes: Floats = legendre.legval(_ROOTS, legendre.legder(series, scl=2)).T
    return slopes[:, 1:-1]


NOISE_GAIN = 60.0  # float64 guard: the derivatives are about so many times as noisy as the points.
# It takes values at the nodes to the derivatives there of the polynomial through them that is 0 at both ends.
DIFFERENTIATION = _differentiation_matrix()
