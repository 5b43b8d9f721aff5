"""Many bracketed roots at once."""

from collections.abc import Callable

import numpy as np

from .arrays import EPSILON, Floats, Ints

PURE_NEWTON_STEPS = 6  # after these, every other step bisects, so that the bracket must close
MAX_STEPS = 200


def solve(
    function: Callable[[Ints, Floats], tuple[Floats, Floats]],
    negative: Floats,
    positive: Floats,
    guess: Floats,
    precision: float,
) -> Floats:
    """A root of each function between where it is negative and where it is positive.

    `function(rows, t)` gives values and slopes. Newton's method stops after a step under `precision`
    times the bracket, which leaves about the square of that.
    """
    roots, rows, t = guess.copy(), np.arange(len(guess)), guess
    enough = precision * abs(positive - negative) + 2 * EPSILON * abs(guess)
    for count in range(MAX_STEPS):
        if not len(rows):
            break
        value, slope = function(rows, t)
        above = value > 0
        negative, positive = np.where(above, negative, t), np.where(above, t, positive)
        with np.errstate(all="ignore"):
            newton = t - value / slope
            inside = (newton - negative) * (newton - positive) <= 0
        settled = abs(newton - t) <= enough
        if count >= PURE_NEWTON_STEPS and count % 2:
            inside &= settled
        if not inside.all():
            middle = negative + (positive - negative) / 2
            settled |= (abs(positive - negative) <= enough) | (middle == negative) | (middle == positive)
            newton = np.where(inside, newton, np.where(settled, t, middle))
        roots[rows] = newton
        going = (~settled).nonzero()[0]
        rows, t, enough = rows[going], newton[going], enough[going]
        negative, positive = negative[going], positive[going]
    return roots
