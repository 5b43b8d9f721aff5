"""Many bracketed roots at once."""

from collections.abc import Callable

import numpy as np

from .arrays import EPSILON, Floats, Ints

FREE_STEPS = 4  # after these the bracket is kept up, and every other step bisects it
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
    low, high = np.minimum(negative, positive), np.maximum(negative, positive)
    roots, rows = np.minimum(np.maximum(guess, low), high), np.arange(len(guess))
    state = np.array(
        [roots, low, high, precision * (high - low) + 2 * EPSILON * abs(roots), positive - negative]
    )
    for count in range(MAX_STEPS):
        if not len(rows):
            break
        t, low, high, enough, direction = state
        value, slope = function(rows, t)
        with np.errstate(all="ignore"):
            step = value / slope
        settled, newton = abs(step) <= enough, t - step
        if count >= FREE_STEPS:
            beyond = (value > 0) == (direction > 0)
            low[~beyond], high[beyond] = t[~beyond], t[beyond]
            trusted = settled | ((low < newton) & (newton < high) & (count % 2 == 1))
            newton = np.where(trusted, newton, low + (high - low) / 2)
            settled |= high - low <= enough + 2 * EPSILON * abs(t)
        roots[rows] = np.fmin(np.fmax(newton, low), high, out=t)
        going = (~settled).nonzero()[0]
        rows, state = rows[going], state.take(going, axis=1)
    return roots
