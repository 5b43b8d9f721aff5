"""The pairs of decisions, and the terms on the two sides of each pair's margin."""

from functools import cache
from itertools import pairwise

import numpy as np

from ..budget import chunks, require_cells
from ..numerics.arrays import Floats, Ints, Mask
from ..rules.bayes import BayesRule

MIN_RANGE = 1e-12  # float64 guard: a decision that wins over a shorter range of a margin only ties.
TERMS_PER_CELL = 12  # Memory only: this many terms count as one cell of the budget.


class Sides:
    """The sides of all the margins, up to a factor. Under the default costs, each is one class's mixture."""

    decisions: Ints  # (2, pairs): the first and the second decision of each pair
    pair_of: Ints  # (decisions, decisions)
    of_pair: Ints  # (2, pairs): the sides A and B
    log_scales: Floats  # (2, pairs): the logs of the factors by which the pair takes them
    log_scale_ratio: Floats  # (pairs,): the first of those less the second
    terms: list[Ints]  # for each side, its indices into the next two arrays
    gaussian: Ints  # (terms,)
    log_gain: Floats  # (terms,): the log of the Gaussian's weight in its side
    candidates: Mask  # (decisions,): those that may win somewhere
    adjacent_pairs: Ints | None  # the only pairs with a boundary, if it is known that there is no junction

    def __init__(self, rule: BayesRule) -> None:
        self.decisions, self.pair_of = _pairs(rule.n_decisions)
        first, second = self.decisions
        representatives, group, share = _proportional_groups(rule.mixture.joint)
        group_sizes = np.bincount(group)

        index_of: dict[bytes, int] = {}
        self.of_pair = np.empty((2, len(first)), int)
        scales = np.empty((2, len(first)))
        for pairs in chunks(len(first), len(representatives)):
            gains = rule.gains(first[pairs], second[pairs], representatives)
            for indices, scale, signed in zip(self.of_pair, scales, (gains, -gains), strict=True):
                scale[pairs] = np.maximum(signed.max(axis=1), np.finfo(float).smallest_subnormal)
                positive = np.where(signed > 0, signed, 0) / scale[pairs, None]
                indices[pairs] = [index_of.setdefault(row.tobytes(), len(index_of)) for row in positive]
            require_cells(len(index_of) * len(representatives) // (2 * TERMS_PER_CELL))
        self.log_scales = np.log(scales)
        self.log_scale_ratio = np.subtract(*self.log_scales)
        group_gains = np.frombuffer(b"".join(index_of)).reshape(len(index_of), -1)
        lengths = (group_gains > 0) @ group_sizes
        require_cells(lengths.sum() // TERMS_PER_CELL)

        side, self.gaussian = (group_gains > 0)[:, group].nonzero()
        self.log_gain = np.log(group_gains[side, group[self.gaussian]]) + np.log(share)[self.gaussian]
        every_term = np.arange(len(side), dtype=np.int32)
        self.terms = [every_term[start:stop] for start, stop in pairwise([0, *lengths.cumsum().tolist()])]

        # A decision that is nowhere better than another never wins. Of equal ones, the first does.
        a_empty, b_empty = lengths[self.of_pair] == 0
        self.candidates = np.ones(rule.n_decisions, bool)
        self.candidates[np.where(b_empty, second, first)[a_empty | b_empty]] = False
        self.adjacent_pairs = self._order_by_level()

    def _order_by_level(self) -> Ints | None:
        """Return the pairs that share a boundary if all margins have the same two sides, and else None.

        That is so for two classes, whatever their decisions. Each decision then wins over one range of
        log A − log B, so boundaries never meet. Those with no range are struck from the candidates.
        """
        pairs = self.candidates[self.decisions].all(axis=0).nonzero()[0]
        a, b = self.of_pair.take(pairs, axis=1)
        if len({*a.tolist(), *b.tolist()}) != 2:
            return None
        first, second = self.decisions.take(pairs, axis=1)
        forward = a == a[0]
        level = np.where(forward, -1, 1) * self.log_scale_ratio[pairs]
        lowest = np.full(len(self.candidates), -np.inf)
        highest = np.full(len(self.candidates), np.inf)
        np.maximum.at(lowest, np.where(forward, first, second), level)
        np.minimum.at(highest, np.where(forward, second, first), level)
        self.candidates &= highest > lowest + MIN_RANGE
        winners = self.candidates.nonzero()[0]
        in_order = winners[lowest[winners].argsort()]
        adjacent: Ints = self.pair_of[in_order[:-1], in_order[1:]]
        return adjacent

    def __len__(self) -> int:
        return len(self.terms)


def _proportional_groups(joint: Floats) -> tuple[Ints, Ints, Floats]:
    """Return the heaviest Gaussian of each group, each Gaussian's group, and its mass over the heaviest's.

    The Gaussians that only one class uses are a group, because their gains are always in one proportion.
    One that classes share is a group by itself.
    """
    classes, count = joint.shape
    shared = np.count_nonzero(joint, axis=0) > 1
    labels, group = np.unique(
        np.where(shared, classes + np.arange(count), joint.argmax(axis=0)), return_inverse=True
    )
    masses = joint.sum(axis=0)
    by_mass = masses.argsort()
    heaviest = np.empty(len(labels), int)
    heaviest[group[by_mass]] = by_mass
    return heaviest, group, masses / masses[heaviest][group]


@cache
def _pairs(count: int) -> tuple[Ints, Ints]:
    """Return the two decisions of each pair, and the pair of each two decisions."""
    first, second = np.triu_indices(count, 1)
    pair_of = np.zeros((count, count), int)
    pair_of[first, second] = pair_of[second, first] = range(len(first))
    return np.array([first, second]), pair_of
