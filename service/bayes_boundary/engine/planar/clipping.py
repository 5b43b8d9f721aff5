"""Step 3: clip each pair's arcs to the lower envelope, which is where no third decision is better.

As in `Arcs`, t runs from 0 to 1 along an arc.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..budget import chunks
from ..numerics.arrays import TINY, Floats, Ints
from ..numerics.columns import Columns
from ..numerics.polynomials import hermite_max_offset, hermite_zero
from ..numerics.rootfinding import find_roots
from .arcs import Arcs, CurvePoints

JUNCTION_STEP_TOL = 1e-6  # Promise: Newton's last step to a junction, as a share of the arc.
MONOTONE_SHARE = 0.7  # Promise: a cubic whose end slopes are this near its secant's is safely monotone.
NEAR_OFFSETS = 2  # Promise: a margin keeps its sign if it clears so many times its cubic's offset,
FAR_OFFSETS = 8  # and is far from zero if it clears so many.
TIE_ROUNDINGS = 4  # float64 guard: a third margin within so many of its roundings is a tie.
# float64 guards for a third decision's strip between two parallel boundaries.
PARALLEL_TOL = 1e-6  # of 1 − |cosine|
MIN_STRIP_ROUNDINGS = 2000  # A strip is dropped where it is narrower than so many roundings of its place,
MAX_DROPPED_STRIP = 1e-10  # than this length,
MAX_DROPPED_SHARE = 1e-3  # and than this share of its cell.


@dataclass
class _ThirdMargins(Columns):
    """How far an arc's own pair is ahead of a third decision, at a point of the arc."""

    value: Floats
    tie_broken: Floats  # The value with its ties broken, which is positive if and only if the pair wins.
    rate: Floats  # d(value)/dt
    error_bound: Floats


@dataclass
class _Contests(Columns):
    """Arcs, once for each third candidate of their leaves."""

    arc: Ints
    third: Ints
    start: _ThirdMargins
    end: _ThirdMargins

    @classmethod
    def of(cls, arcs: Arcs) -> Self:
        """Return the contests of these arcs, with the third margins at both ends."""
        others = arcs.leaves.candidates.take(arcs.leaf, axis=1)
        others[arcs.decisions, np.arange(len(arcs))] = False
        third, arc = np.divmod(np.flatnonzero(others), len(arcs))
        ends = CurvePoints.concatenate([arcs.start.take(arc), arcs.end.take(arc)])
        found = _third_margins(arcs.take(np.tile(arc, 2)), np.tile(third, 2), ends)
        rows = np.arange(len(arc))
        return cls(arc, third, found.take(rows), found.take(len(arc) + rows))


def clip_to_envelope(arcs: Arcs) -> Arcs:
    """Return the parts of the arcs that are boundary.

    An arc whose leaf has a third candidate is split until no third margin can change sign twice on a part.
    """
    thirds = arcs.leaves.candidates.sum(axis=0) - 2
    pending = thirds[arcs.leaf] > 0
    if not pending.any():
        return arcs
    enter = np.zeros(len(arcs))
    leave = np.ones(len(arcs))
    halved = False
    while len(rows := pending.nonzero()[0]):
        counts = np.ones(len(arcs), int)
        for chunk in chunks(len(rows), 1 + int(thirds[arcs.leaf[rows]].max())):
            own = arcs.take(rows[chunk])
            contests = _Contests.of(own)
            parts = counts[rows[chunk]] = _parts_needed(own, contests, halved)
            enter[rows[chunk]], leave[rows[chunk]] = _winning_spans(
                own, contests.select(parts[contests.arc] == 1)
            )
        arcs, parent = arcs.split(counts)
        enter = enter[parent]
        leave = leave[parent]
        pending = counts[parent] > 1
        halved = True
    return _cut(arcs, enter, leave)


def _cut(arcs: Arcs, enter: Floats, leave: Floats) -> Arcs:
    """Return the part of each arc between these values of t, for those that have one."""
    kept = (enter < leave).nonzero()[0]
    clipped = arcs.take(kept)
    starts_late = (enter[kept] > 0).nonzero()[0]
    ends_early = (leave[kept] < 1).nonzero()[0]
    cuts = arcs.take(kept[np.concatenate([starts_late, ends_early])]).at(
        np.concatenate([enter[kept[starts_late]], leave[kept[ends_early]]])
    )
    clipped.start.assign(starts_late, cuts.take(np.arange(len(starts_late))))
    clipped.end.assign(ends_early, cuts.take(len(starts_late) + np.arange(len(ends_early))))
    return clipped


def _parts_needed(arcs: Arcs, contests: _Contests, halved: bool) -> Ints:
    """Return into how many parts to split each arc, or 0 if it loses from end to end.

    Between the ends, a third margin is taken to be the cubic with its values and rates there. That can miss a
    bend, so an arc is halved once unless all its third margins are far from zero.
    """
    start, end = contests.start, contests.end
    change = end.value - start.value
    offset = hermite_max_offset(start.rate - change, end.rate - change)
    lowest = np.minimum(start.tie_broken, end.tie_broken)
    clearance = np.maximum(lowest, -np.maximum(start.tie_broken, end.tie_broken))
    far_from_zero = clearance > FAR_OFFSETS * offset
    keeps_sign = clearance > NEAR_OFFSETS * offset
    # The offset is a quarter of the most that the rates differ from the change.
    monotone = 4 * offset < MONOTONE_SHARE * abs(change)
    lost = offset < 2 * start.error_bound

    # Later lines overrule earlier ones.
    parts = np.ones(len(arcs), int)
    parts[contests.arc[~(far_from_zero | halved)]] = 2
    parts[contests.arc[~(keeps_sign | monotone | lost)]] = 4
    parts[~(arcs.regular & arcs.divisible())] = 1
    parts[contests.arc[(lowest < 0) & far_from_zero]] = 0
    return parts


def _winning_spans(arcs: Arcs, contests: _Contests) -> tuple[Floats, Floats]:
    """Return the range of t in which each arc's pair wins, if each third margin changes sign at most once.

    The range is empty where the pair never wins.
    """
    enter = np.zeros(len(arcs))
    leave = np.ones(len(arcs))
    wins_at_start = contests.start.tie_broken > 0
    wins_at_end = contests.end.tie_broken > 0
    leave[contests.arc[~wins_at_start & ~wins_at_end]] = 0
    contests = contests.select((wins_at_start != wins_at_end) & (leave[contests.arc] > 0))
    if not len(contests):
        return enter, leave

    def along_arcs(rows: Ints, t: Floats) -> tuple[Floats, Floats]:
        own = arcs.take(contests.arc[rows])
        found = _third_margins(own, contests.third[rows], own.at(t))
        return found.tie_broken, found.rate

    start, end = contests.start, contests.end
    rising = end.tie_broken > 0
    guess = hermite_zero(start.tie_broken, end.tie_broken, start.rate, end.rate)
    t = find_roots(along_arcs, np.zeros(len(guess)), np.ones(len(guess)), rising, guess, JUNCTION_STEP_TOL)
    np.maximum.at(enter, contests.arc[rising], t[rising])
    np.minimum.at(leave, contests.arc[~rising], t[~rising])
    return enter, leave


class _Comparisons(NamedTuple):
    """Margins at points of arcs, with their gradients' sizes in the units of the arcs' cells.

    Angles are taken in those units, since in a long flat cell all gradients look parallel.
    """

    value: Floats
    gradient: Floats
    error_bound: Floats
    direction: Floats  # of the gradient, as a unit vector
    steepness: Floats


def _compare(arcs: Arcs, third: Ints, points: CurvePoints) -> tuple[_Comparisons, _Comparisons]:
    """Return each arc's own margin (1, n), and its left and right decisions' over the third (2, n)."""
    pairs = np.concatenate([arcs.pair[None], arcs.margins.sides.pair_of[arcs.decisions, third]])
    found = arcs.margins.evaluate(pairs.ravel(), np.tile(arcs.patch, 3), np.tile(points.xy, 3))
    # A pair's margin favours its lower decision.
    sign = np.concatenate([np.ones((1, len(arcs))), np.where(arcs.decisions < third, 1, -1)])
    gradient = found.gradient.reshape(2, 3, -1) * sign
    scaled = arcs.leaves.box.take(arcs.leaf).per_half_size(gradient)
    steepness = np.sqrt(np.square(scaled).sum(axis=0)) + TINY
    fields = (
        found.value.reshape(3, -1) * sign,
        gradient,
        found.error_bound.reshape(3, -1),
        scaled / steepness,
        steepness,
    )
    own = _Comparisons(*(field[..., :1, :] for field in fields))
    return own, _Comparisons(*(field[..., 1:, :] for field in fields))


def _third_margins(arcs: Arcs, third: Ints, points: CurvePoints) -> _ThirdMargins:
    """Return the sum of the margins of each arc's two decisions over the third.

    On the arc these two margins are equal in sign. Their sum is used because either alone can be lost in
    rounding, if the third decision shares most of its terms with the other one.
    """
    own, others = _compare(arcs, third, points)
    cosines = (others.direction * own.direction).sum(axis=0)
    # The point is a rounding off the arc, and a steep margin would show it.
    change_per_own_margin = cosines * others.steepness / own.steepness
    over_third = others.value - arcs.regular * own.value * change_per_own_margin
    value = over_third.sum(axis=0)
    error_bound = TIE_ROUNDINGS * (others.error_bound + own.error_bound * abs(change_per_own_margin)).sum(
        axis=0
    )

    bias = error_bound + _strip_bias(over_third, cosines, others.steepness, _narrowest_strip(own, others))
    # Three decisions can tie along a whole line. The pair that wins on its two sides then owns it.
    left_cosine, right_cosine = cosines
    tie_broken = value + np.where((left_cosine > 0) & (right_cosine < 0), bias, -bias)
    rate = (others.gradient.sum(axis=1) * arcs.velocity(own.gradient.squeeze(axis=1))).sum(axis=0)
    return _ThirdMargins(value, tie_broken, rate, error_bound)


def _narrowest_strip(own: _Comparisons, others: _Comparisons) -> Floats:
    """Return the width, in the cells' units, below which a third decision's strip counts as a tie."""
    rounding = np.maximum(own.error_bound / own.steepness, others.error_bound / others.steepness).max(axis=0)
    (units_per_length,) = np.hypot(*own.gradient) / own.steepness
    widest = np.minimum(MAX_DROPPED_STRIP * units_per_length, MAX_DROPPED_SHARE)
    narrowest: Floats = np.minimum(MIN_STRIP_ROUNDINGS * rounding, widest)
    return narrowest


def _strip_bias(margins: Floats, cosines: Floats, steepness: Floats, narrowest: Floats) -> Floats:
    """Return a bias that outweighs the margins just where three parallel boundaries lie within `narrowest`.

    A strip can taper for ever, as where classes on a lattice share components. All three pairs measure the
    same width, far above its rounding, and so agree on where the strip ends. Elsewhere the bias is 0.
    """
    parallel = (abs(cosines) > 1 - PARALLEL_TOL).all(axis=0)
    offsets = np.sign(cosines) * margins / steepness
    width = offsets.max(axis=0, initial=0) - offsets.min(axis=0, initial=0)
    bias: Floats = parallel * abs(margins).sum(axis=0) * (narrowest / (width + TINY))
    return bias
