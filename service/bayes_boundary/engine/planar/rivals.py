"""Step 4: keep only the stretches of each pair's boundary where no third decision is better."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints
from ..budget import chunks
from ..margins import noise
from ..roots import solve
from .arcs import Arcs

JUNCTION_PRECISION = 1e-8


def keep_winning(arcs: Arcs) -> Arcs:
    contested = arcs.leaves.contenders.sum(axis=1) > 2
    if not contested.any():
        return arcs
    arcs = arcs.refine(_parts_to_show_every_junction, contested[arcs.leaf], at_least=2)
    enter, leave = np.zeros(len(arcs)), np.ones(len(arcs))
    rows = contested[arcs.leaf].nonzero()[0]
    for part in chunks(len(rows), len(arcs.margins.contenders)):
        enter[rows[part]], leave[rows[part]] = _winning_spans(arcs[rows[part]])
    kept = (enter < leave).nonzero()[0]
    arcs, start, end = arcs[kept], arcs.start[:, kept], arcs.end[:, kept]
    for points, t, whole in ((start, enter[kept], 0), (end, leave[kept], 1)):
        cut = (t != whole).nonzero()[0]
        points[:, cut] = arcs.at(cut, t[cut])
    return replace(arcs, start=start, end=end)


def _winning_spans(arcs: Arcs) -> tuple[Floats, Floats]:
    """The range of t over which each arc's pair wins, given that each lead changes sign at most once."""
    arc, rival, (before, _, _), (after, _, _) = _leads_at_ends(arcs)
    enter, leave = np.zeros(len(arcs)), np.ones(len(arcs))
    leave[arc[(before <= 0) & (after <= 0)]] = 0
    changes = (((before > 0) != (after > 0)) & (leave[arc] > 0)).nonzero()[0]
    arc, rival, before, after = arc[changes], rival[changes], before[changes], after[changes]

    def lead(rows: Ints, t: Floats) -> tuple[Floats, Floats]:
        value, rate, _ = _lead(arcs[arc[rows]], rival[rows], arcs.at(arc[rows], t))
        return value, rate

    rises = after > 0
    t = solve(lead, 1.0 - rises, 1.0 * rises, before / (before - after), JUNCTION_PRECISION)
    np.maximum.at(enter, arc[rises], t[rises])
    np.minimum.at(leave, arc[~rises], t[~rises])
    return enter, leave


def _parts_to_show_every_junction(arcs: Arcs) -> Ints:
    """Split where, going by its values and rates at the ends, a lead could change sign unseen."""
    parts = np.ones(len(arcs), int)
    for rows in chunks(len(arcs), len(arcs.margins.contenders)):
        arc, _, (before, first_rate, rounding), (after, last_rate, _) = _leads_at_ends(arcs[rows])
        change = after - before
        bend = np.maximum(abs(first_rate - change), abs(last_rate - change))
        ahead, behind = np.minimum(before, after) > bend / 2, np.maximum(before, after) < -bend / 2
        plain = ahead | (bend < 0.7 * abs(change)) | (bend < 8 * rounding)
        parts[rows][arc[~plain]] = 4
        parts[rows][arc[behind]] = 1
    return parts


def _leads_at_ends(arcs: Arcs) -> tuple[Ints, Ints, Floats, Floats]:
    rivals, rows = arcs.leaves.contenders[arcs.leaf], np.arange(len(arcs))
    rivals[rows, arcs.margins.first[arcs.pair]] = rivals[rows, arcs.margins.second[arcs.pair]] = False
    rival, arc = rivals.T.nonzero()
    own = arcs[np.tile(arc, 2)]
    ends = np.hstack([arcs.start[:, arc], arcs.end[:, arc]])
    before, after = np.hsplit(_lead(own, np.tile(rival, 2), ends), 2)
    return arc, rival, before, after


def _lead(arcs: Arcs, rival: Ints, points: Floats) -> Floats:
    """How far each arc's pair is ahead of a rival at a point on it: rows of lead, d(lead)/dt, rounding.

    On the arc both of the pair have the same sign against the rival. Their margins are added because
    one of them can be lost in rounding, when the rival shares most of its terms with the other.
    """
    margins, pair = arcs.margins, arcs.pair
    sides = np.array([margins.first[pair], margins.second[pair]])
    pairs = np.concatenate([pair, margins.pair_of[sides, rival].ravel()])
    found = margins.evaluate(pairs, np.tile(points[:2], 3)).reshape(4, 3, -1)
    found[:3, 1:] *= np.where(sides < rival, 1, -1)
    value, gradient, size = found[0], found[1:3], found[3]
    normal = gradient[:, 0]
    # Each margin's slope across the arc, in units of the pair's own.
    across = (gradient[:, 1:] * normal[:, None]).sum(axis=0) / ((normal * normal).sum(axis=0) + 1e-300)
    rounding = noise(size, gradient)
    rounding = 4 * (rounding[1] + rounding[2])
    lead = value[1] + value[2] - np.where(arcs.axis >= 0, (across[0] + across[1]) * value[0], 0)
    # Three decisions can tie along a whole line. The pair that wins on its two sides then owns it.
    lead += np.where((across[0] > 0) & (across[1] < 0), rounding, -rounding)
    rate = ((gradient[:, 1] + gradient[:, 2]) * arcs.velocity(normal)).sum(axis=0)
    return np.array([lead, rate, rounding])
