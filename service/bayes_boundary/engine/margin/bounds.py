"""Taylor models of sides and margins, which hold over a whole cell. docs/method.md derives them.

A cell's parallelogram is scaled to d = (u, v) in [−1, 1]². Let w be the terms' shares of a side at its
centre, and q the w-mean of their quadratics. A term departs from q by δ(d) = a·d + dᵀHd / 2, and

    log A(d) = log A(0) + q(d) − q(0) + log(1 + s(d)),    s = Σ w (exp δ − 1) ≥ 0.
"""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Floats, Ints, Mask
from ..numerics.columns import Columns, Table
from ..numerics.parallelograms import Parallelograms
from ..numerics.segments import dot
from .expansions import NEGLIGIBLE_LOG, Expansions
from .terms import MIN_LOG, Terms, evaluate_terms

MAX_SMOOTH_DELTA = 4.0  # Promise: a term that departs by more can hide a bump between two vertices.
HALF_GAP_ROUNDING = 1e-12  # float64 guard: near a needle, half the gap is so large that it rounds the value.
MAX_LOG = 100.0  # float64 guard: the logs of shares are capped here, and the excess is added back in logs.
TERMS_SAMPLED = 24  # Speed only: about so many show what share of a side's terms is negligible.


class TaylorModels(Table):
    """On the cell, the function is within `remainder` of value + gradient·d + dᵀ hessian d / 2.

    Its own gradient is within `gradient_remainder` of that quadratic's. In a difference of two
    functions the signed rows subtract, and the others add.
    """

    SIGNED_ROWS = 7
    ROWS = 13

    def __init__(self, table: Floats) -> None:
        super().__init__(table)
        self.at_centre = table[0]  # the function's own value at the centre of the cell that it was made for
        self.value = table[1]
        self.gradient = table[2:4]
        self.hessian = table[4:7]  # uu, uv, vv
        self.curvatures = self.hessian[::2]
        self.twist = self.hessian[1]
        self.remainder = table[7]
        self.gradient_remainder = table[8:10]
        self.fast_term_share = table[10]  # the most that terms beyond MAX_SMOOTH_DELTA add
        self.magnitude = table[11]  # of the coefficients, to which rounding is proportional
        self.counted_terms = table[12]  # about how many terms are not negligible

    def restricted(self, rows: Ints, centre: Floats, half_size: Floats) -> TaylorModels:
        """Return these models on rectangles inside their cells, each scaled to [−1, 1]² in its turn."""
        models = self.take(rows)
        h_uu, h_uv, h_vv = models.hessian
        u, v = centre
        bend = np.array([h_uu * u + h_uv * v, h_uv * u + h_vv * v])
        models.value += dot(models.gradient + 0.5 * bend, centre)
        models.gradient += bend
        models.gradient *= half_size
        models.gradient_remainder *= half_size
        half_width, half_height = half_size
        h_uu *= half_width * half_width
        h_uv *= half_width * half_height
        h_vv *= half_height * half_height
        return models

    def differences(self, first: Ints, second: Ints) -> TaylorModels:
        """Return models of the functions at `first` less those at `second`."""
        models = self.take(first)
        others = self.table.take(second, axis=1)
        models.table[: self.SIGNED_ROWS] -= others[: self.SIGNED_ROWS]
        models.table[self.SIGNED_ROWS :] += others[self.SIGNED_ROWS :]
        return models


@dataclass
class _Sums(Columns):
    """The sums over one side's terms from which its Taylor model follows. D bounds |δ|, and Dᵢ |∂δ/∂dᵢ|."""

    log_side: Floats
    magnitude: Floats
    mean_derivatives: Floats  # the gradient and then, unless the Gaussians are tied, the Hessian
    overflow: Floats
    counted_terms: Ints
    total: Floats  # of the weights, by which the rest are still to be divided
    first_moments: Floats  # (2, n): Σ w aᵤ a, which are the covariance's entries uu and uv
    variance_v: Floats
    cross_size: Floats  # Σ w |aᵤ aᵥ|
    s_gradient_bound: Floats  # (2, n): Σ w (exp D − 1) Dᵢ, over exp(`overflow`)
    fast_term_share: Floats


class CellBounds:
    """Taylor models of margins on a batch of cells. A side that several pairs share is bounded once."""

    def __init__(self, expansions: Expansions, boxes: Parallelograms, patch: Ints) -> None:
        self.expansions = expansions
        self.patch = patch
        patch_boxes = expansions.boxes.take(patch)
        self._local = patch_boxes.local(boxes.centre)
        self._derivatives = _monomial_derivatives(
            self._local, boxes, patch_boxes.slope, expansions.n_monomials
        )
        self._row_of = np.full(len(expansions.sides) * len(patch), -1, np.int32)  # by side, and then by cell
        self._known = TaylorModels(np.empty((TaylorModels.ROWS, 0)))

    def margins(self, cell: Ints, pair: Ints) -> TaylorModels:
        """Return a model of each pair's margin on its cell."""
        a_rows, b_rows = self._rows(cell, pair)
        models = self._known.differences(a_rows, b_rows)
        models.value += self.expansions.sides.log_scale_ratio[pair]
        return models

    def centre_logs(self, cell: Ints, pair: Ints) -> Floats:
        """Return log A and log B at the centres, as (2, n)."""
        rows = self._rows(cell, pair)
        logs: Floats = self._known.at_centre[rows] + self.expansions.sides.log_scales.take(pair, axis=1)
        return logs

    def side_changes(self, cell: Ints, pair: Ints) -> Floats:
        """Return about how much each pair's sides change along u and along v, before they cancel."""
        a, b = (self._known.take(rows) for rows in self._rows(cell, pair))
        changes: Floats = abs(a.gradient) + abs(a.curvatures) + abs(b.gradient) + abs(b.curvatures)
        return changes

    def _rows(self, cell: Ints, pair: Ints) -> Ints:
        """Return the rows (2, n) of these pairs' sides among the known models, and make the missing ones."""
        places = self.expansions.sides.of_pair.take(pair, axis=1) * len(self.patch) + cell
        wanted = np.zeros(len(self._row_of), bool)
        wanted[places] = True
        if len(missing := (wanted & (self._row_of < 0)).nonzero()[0]):
            side = missing // len(self.patch)
            order, models = self._bound(missing - side * len(self.patch), side)
            count = len(self._known)
            self._row_of[missing[order]] = np.arange(count, count + len(order))
            self._known = TaylorModels.concatenate([self._known, models]) if count else models
        return self._row_of[places]

    def _bound(self, cell: Ints, side: Ints) -> tuple[Ints, TaylorModels]:
        """Return an order of these sides, and their models in that order."""
        index = self.expansions.lookup(self.patch[cell], side)
        order = self.expansions.ranks(index).argsort(kind="stable")
        cell = cell[order]
        sums = [
            _sum_terms(terms, self._derivatives.take(cell[rows], axis=2))
            for rows, terms in evaluate_terms(self.expansions, index[order], self._local.take(cell, axis=1))
        ]
        return order, _taylor_models(_Sums.concatenate(sums))


def _monomial_derivatives(local: Floats, boxes: Parallelograms, patch_slope: Floats, count: int) -> Floats:
    """Return the gradient and Hessian in d of the patch's monomials, as (derivatives, monomials, cells)."""
    u, v = local
    # A unit step along the cell's first axis is (du, dv) in the patch, and one along its second is (0, dh).
    du, dh = boxes.half_size
    dv = du * (boxes.slope - patch_slope)
    zero = np.zeros_like(u)
    if count == 2:
        return np.array([[du, dv], [zero, dh]])
    return np.array(
        [
            [du, dv, 2 * u * du, du * v + dv * u, 2 * v * dv],
            [zero, dh, zero, u * dh, 2 * v * dh],
            [zero, zero, 2 * du * du, 2 * du * dv, 2 * dv * dv],
            [zero, zero, zero, du * dh, 2 * dv * dh],
            [zero, zero, zero, zero, 2 * dh * dh],
        ]
    )


def _sum_terms(terms: Terms, monomial_derivatives: Floats) -> _Sums:
    """Return the sums over the terms. This is the tracer's inner loop, so it works in place."""
    means, departures = terms.derivatives(monomial_derivatives)
    a = departures[:2]
    a_u, a_v = a[0], a[1]
    weighted_u = a_u * terms.weights
    first_moments = _dot(a, weighted_u)
    np.abs(departures, out=departures)
    cross_size = _dot(a_v, np.abs(weighted_u, out=weighted_u))
    variance_v = _dot(a_v, np.multiply(a_v, terms.weights, out=weighted_u))

    delta_bound = np.add(a_u, a_v, out=weighted_u)
    delta_gradient_bound = a
    if len(departures) > 2:
        h_uu, h_uv, h_vv = departures[2:]
        h_uu += h_uv
        h_vv += h_uv
        a_u += h_uu
        a_v += h_vv
        h_uu += h_vv
        h_uu *= 0.5
        delta_bound += h_uu

    fast = delta_bound > MAX_SMOOTH_DELTA
    highest = np.add(delta_bound, terms.logs, out=delta_bound)
    stride = 1 + len(highest) // TERMS_SAMPLED
    counted = stride * (highest[::stride] > NEGLIGIBLE_LOG).sum(axis=0, dtype=np.int32)
    overflow = np.zeros(len(counted))
    if highest.max() > MAX_LOG:
        overflow = np.maximum(highest.max(axis=0) - MAX_LOG, 0)
        highest -= overflow
    growth = np.exp(highest.clip(MIN_LOG, np.inf, out=highest), out=highest)
    growth -= terms.weights
    np.abs(growth, out=growth)
    return _Sums(
        log_side=terms.values.log_side,
        magnitude=terms.values.magnitude,
        mean_derivatives=means,
        overflow=overflow,
        counted_terms=counted,
        total=terms.total,
        first_moments=first_moments,
        variance_v=variance_v,
        cross_size=cross_size,
        s_gradient_bound=_dot(delta_gradient_bound, growth),
        fast_term_share=_dot(growth, fast),
    )


def _dot(first: Floats, second: Floats | Mask) -> Floats:
    """Return the sums over terms of the products. The first factor may be a stack."""
    sums: Floats = np.einsum("...tn,tn->...n", first, second)
    return sums


def _taylor_models(sums: _Sums) -> TaylorModels:
    """Return, for each side, the tighter of two models of log(1 + s).

    The first has it between 0 and log(1 + `s_bound`). The second takes it as dᵀCd / 2, with C the
    covariance, and has a remainder of third order. In a margin, the two sides' C can then cancel.
    """
    s_gradient_bound = sums.s_gradient_bound / sums.total
    s_bound = 0.5 * (s_gradient_bound[0] + s_gradient_bound[1])
    half_gap = 0.5 * (np.log1p(s_bound) + sums.overflow)

    covariance = np.concatenate([sums.first_moments, sums.variance_v[None]]) / sums.total
    variances, c_uv = covariance[::2], covariance[1]
    beyond_leading = abs(s_gradient_bound - variances - sums.cross_size / sums.total)
    gradient_remainder = beyond_leading + (variances + abs(c_uv)) * np.minimum(s_bound, 1.0)
    remainder = (gradient_remainder[0] + gradient_remainder[1]) / 3
    second_order = (s_bound < 1) & (remainder < half_gap)
    if sums.overflow.any():
        # A capped bound on a gradient is none, and stands for infinity.
        s_gradient_bound = np.where(sums.overflow > 0, 1e100, 1.0) * s_gradient_bound.clip(max=1e150)

    models = TaylorModels(np.zeros((TaylorModels.ROWS, len(s_bound))))
    models.at_centre[:] = sums.log_side
    models.value[:] = sums.log_side + np.where(second_order, 0.0, half_gap)
    models.gradient[:] = sums.mean_derivatives[:2]
    models.hessian[:] = covariance * second_order.astype(float)
    if len(sums.mean_derivatives) > 2:
        models.hessian += sums.mean_derivatives[2:]
    models.remainder[:] = np.where(second_order, remainder, half_gap * (1 + HALF_GAP_ROUNDING))
    models.gradient_remainder[:] = np.where(second_order, gradient_remainder, s_gradient_bound)
    models.fast_term_share[:] = sums.fast_term_share / sums.total
    models.magnitude[:] = sums.magnitude
    models.counted_terms[:] = sums.counted_terms
    return models
