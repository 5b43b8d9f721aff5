import numpy as np
import pytest
import shapely
from numpy.testing import assert_allclose

from bayes_boundary.engine.enclosure import enclose
from bayes_boundary.engine.margins import Margins
from bayes_boundary.engine.mild import MildMargin, fastest_margins
from bayes_boundary.engine.planar.leaves import ROOTS, position
from bayes_boundary.engine.planar.sieve import sieve
from bayes_boundary.schemas.requests import BoundaryRequest
from tests.support.calls import call
from tests.support.models import box, singles, tied
from tests.support.trials import try_boundary, try_risk

SEEDS = range(12)


def fast_and_plain(request):
    request = BoundaryRequest.model_validate(request)
    problem = request.window.to_unit(request.problem)
    return fastest_margins(problem), Margins(problem)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("count", [200, 20_000])
def test_values_and_bounds_agree_with_the_plain_path(seed, count):
    both = fast, plain = fast_and_plain(tied(seed))
    assert isinstance(fast, MildMargin)
    pairs, points = np.zeros(count, int), np.random.default_rng(0).random((2, count))
    assert_allclose(fast.evaluate(pairs, points), plain.evaluate(pairs, points), rtol=1e-10, atol=1e-10)
    bounds = [enclose(own, pairs, points, np.full((2, count), 0.01), close=False).table for own in both]
    assert_allclose(*bounds, rtol=1e-9, atol=1e-10)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_margin_keeps_its_sign_in_every_cell_that_the_sieve_drops(seed):
    fast, plain = fast_and_plain(tied(seed))
    kept, size = sieve(fast)
    cells = size * np.indices((round(ROOTS / size),) * 2).reshape(2, -1)
    points = position(cells + size * np.indices((5, 5)).reshape(2, -1).T[..., None] / 4)
    signs = np.array([plain.evaluate(np.zeros(cells.shape[1], int), own)[0] > 0 for own in points])
    crossed = cells[:, signs.any(axis=0) & ~signs.all(axis=0)]
    assert {*map(tuple, crossed.T)} <= {*map(tuple, kept.T)}
    assert kept.size < cells.size


@pytest.mark.parametrize("seed", SEEDS)
def test_lines_and_risk_agree_with_the_plain_path(seed, monkeypatch):
    request = tied(seed)
    lines, error = try_boundary(**request), call("risk", model=request["model"])["error"]
    try_risk(**request)
    monkeypatch.setattr("bayes_boundary.engine.mild.MILD", -1)
    found = [[line["points"] for line in own] for own in (lines, call("boundary", **request)["lines"])]
    assert len(found[0]) == len(found[1])
    gap = shapely.hausdorff_distance(*map(shapely.MultiLineString, found))
    assert not gap > 2 * request["tolerance"] * np.ptp(request["bounds"]["x"])
    assert call("risk", model=request["model"])["error"] == pytest.approx(error, abs=1e-10)


@pytest.mark.parametrize(
    "request_",
    [
        {"model": singles([(0, 0), (1, 0)]), "bounds": box(-1000, 1000)},
        {"model": singles([(0, 0), (1, 0), (0, 1)])},
        {"model": singles([(0, 0), (0, 0)])},
    ],
    ids=["steep", "three classes", "no contest"],
)
def test_other_problems_take_the_plain_path(request_):
    assert not isinstance(fast_and_plain(request_)[0], MildMargin)
