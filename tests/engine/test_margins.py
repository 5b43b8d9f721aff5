"""Margins and their Taylor models, against the oracle's."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bayes_boundary.engine.margin.bounds import CellBounds
from bayes_boundary.engine.margin.expansions import NONE
from bayes_boundary.engine.margin.margins import Margins
from bayes_boundary.engine.model.conditional import ConditionalGaussians
from bayes_boundary.engine.numerics.parallelograms import Parallelograms
from bayes_boundary.engine.rules.bayes import BayesRule
from bayes_boundary.schemas.requests import ModelRequest
from tests.support.models import awkward, esl, mixture, model, moved, tilted
from tests.support.oracle import Oracle

COUNT = 1000


def margins_of(given):
    parsed = ModelRequest.model_validate({"model": given}).model.engine
    rule = BayesRule(parsed.mixture, parsed.costs)
    return Margins(rule, ConditionalGaussians.from_gaussians(rule.gaussians, np.zeros(2), np.ones(2)))


def add_patch(margins, centre=(0, 0), half_size=8):
    """One patch, as the patch of every point."""
    box = Parallelograms(np.array(centre, float)[:, None], np.zeros(1), np.full((2, 1), float(half_size)))
    return margins.expansions.add_patches(box, np.array([NONE])).repeat(COUNT)


@pytest.mark.parametrize(
    "given",
    [
        esl(np.random.default_rng(0)),
        tilted(np.random.default_rng(0), 2, 50),
        *(awkward(seed)["model"] for seed in (0, 1, 2, 4, 5, 6)),
    ],
)
@pytest.mark.parametrize("in_part", [False, True], ids=["whole", "restricted"])
def test_taylor_models_hold_all_over_slanted_cells_of_every_size(given, in_part):
    rng, margins, oracle = np.random.default_rng(0), margins_of(given), Oracle(given)
    a, b = margins.sides.candidates.nonzero()[0][:2]
    half_size = 10 ** rng.uniform(-3, 0.3, COUNT) * rng.uniform(0.3, 1, (2, COUNT))
    boxes = Parallelograms(rng.uniform(-4, 4, (2, COUNT)), rng.uniform(-1, 1, COUNT), half_size)
    bounds = CellBounds(margins.expansions, boxes, add_patch(margins))
    found = bounds.margins(np.arange(COUNT), np.full(COUNT, margins.sides.pair_of[a, b]))
    assert np.median(found.remainder / abs(found.gradient).sum(axis=0)) < 0.1
    if in_part:
        dx, dy = half_size * rng.uniform(-0.6, 0.6, (2, COUNT))
        half_size = half_size * rng.uniform(0.1, 0.4, (2, COUNT))
        parts = Parallelograms(boxes.centre + np.array([dx, dy + boxes.slope * dx]), boxes.slope, half_size)
        found = found.restricted(np.arange(COUNT), *boxes.enclose(parts))
        boxes = parts
    h_uu, h_uv, h_vv = found.hessian

    for u, v in rng.uniform(-1.5, 1.5, (30, 2)).clip(-1, 1):
        dx, dy = half_size * [[u], [v]]
        value, gradient, _ = oracle.margin(a, b, (boxes.centre + np.array([dx, dy + boxes.slope * dx])).T)
        bend = np.array([h_uu * u + h_uv * v, h_uv * u + h_vv * v])
        rounding = 1e-13 * (1 + found.magnitude)
        assert (
            abs(value - found.value - [u, v] @ (found.gradient + bend / 2)) <= found.remainder + rounding
        ).all()
        assert (
            abs(boxes.per_half_size(gradient.T) - found.gradient - bend)
            <= found.gradient_remainder + rounding
        ).all()


@pytest.mark.parametrize("zoom", [1, 3, 10, 30])
@pytest.mark.parametrize("family", [esl, lambda rng: tilted(rng, 2, 10)], ids=["tied", "tilted"])
def test_a_margin_is_within_its_error_bound_even_where_its_sides_underflow(family, zoom):
    given = moved(family(np.random.default_rng(0)), np.eye(2) / zoom)
    margins, points = margins_of(given), np.random.default_rng(0).uniform(-8, 8, (2, COUNT))
    found = margins.evaluate(np.zeros(COUNT, int), add_patch(margins), points)
    value, gradient, rounding = Oracle(given).margin(0, 1, points.T)
    assert (abs(found.value - value) <= found.error_bound + rounding).all()
    assert_allclose(found.gradient.T, gradient, rtol=1e-7)


def test_a_margin_keeps_its_digits_a_million_deviations_from_two_needles():
    covariances = [scale * np.array([[1, 1.8], [1.8, 3.24]]) + 1e-6 * np.eye(2) for scale in (1, 2)]
    means = [(0, 32), (2, 35.6)]
    margins = margins_of(model(*map(mixture, np.array(means)[:, None], covariances, strict=True)))
    place = (1.0, 2000.0)

    def square_and_determinant(mean, covariance):
        (xx, xy), (_, yy) = ([Fraction(entry) for entry in row] for row in covariance)
        dx, dy = (Fraction(a) - Fraction(b) for a, b in zip(place, mean, strict=True))
        determinant = xx * yy - xy * xy
        return (yy * dx * dx - 2 * xy * dx * dy + xx * dy * dy) / determinant, determinant

    (first, first_size), (second, second_size) = map(square_and_determinant, means, covariances, strict=True)
    found = margins.evaluate(np.array([0]), add_patch(margins, place, 1)[:1], np.array(place)[:, None])
    assert first > 1e11
    assert found.value == pytest.approx(
        (float(second - first) + np.log(float(second_size / first_size))) / 2, rel=1e-13
    )
