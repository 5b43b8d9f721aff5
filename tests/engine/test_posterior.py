import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal

from bayes_boundary.engine.grid import grid
from bayes_boundary.engine.model.window import Window
from bayes_boundary.schemas.risk import RiskRequest
from tests.support.calls import call
from tests.support.cases import PLANAR
from tests.support.fits import kernel_estimate, moons
from tests.support.memory import with_peak_memory
from tests.support.models import box, mixture, model, moved, tilted
from tests.support.oracle import Oracle

MODELS = {name: case.model for name, case in PLANAR.items()} | {
    f"{d} dimensions": tilted(np.random.default_rng(d), 3, 2, d) for d in (1, 4, 100)
}


@pytest.mark.parametrize("given", MODELS.values(), ids=MODELS)
def test_posteriors_are_right_near_the_means_and_far_into_the_tails(given):
    oracle = Oracle(given)
    noise = np.random.default_rng(0).normal(size=(len(oracle.means), 3, oracle.means.shape[1])) * [
        [1],
        [5],
        [70],
    ]
    points = np.vstack(oracle.means[:, None] + noise @ oracle.roots.mT)
    answer = call("posterior", model=given, points=points.tolist(), log_likelihood=True)
    assert_allclose(answer["posterior"], oracle.posterior(points), rtol=1e-7, atol=1e-290)
    assert_allclose(answer["log_density"], oracle.log_density(points), rtol=1e-9)
    assert_allclose(answer["log_likelihood"], oracle.log_likelihood(points), rtol=1e-9)
    assert_array_equal(answer["decision"], oracle.decide(points))


def test_a_large_mixture_keeps_the_digits_of_every_class_though_far_components_are_skipped():
    rng = np.random.default_rng(0)
    given = kernel_estimate(*moons(rng, 600), 0.05)
    given["classes"].append(tilted(rng, 1, 5)["classes"][0] | {"prior": 0})
    points, oracle = rng.uniform(-1.5, 2.5, (3000, 2)), Oracle(given)
    answer = call("posterior", model=given, points=points.tolist(), log_likelihood=True)
    assert_allclose(answer["posterior"], oracle.posterior(points), rtol=1e-10, atol=1e-290)
    assert_allclose(answer["log_likelihood"], oracle.log_likelihood(points), rtol=1e-12, atol=1e-12)
    _assert_grid_equals_points(model=given, size=40)


@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_thousands_of_overlapping_components_are_summed_in_little_memory(dimension):
    rng = np.random.default_rng(0)
    given, points = tilted(rng, 2, 2000, dimension), rng.normal(0, 5, (600, dimension))
    rule = RiskRequest.model_validate({"model": given}).bayes_rule
    found, peak = with_peak_memory(rule.classify, points)
    assert peak < 5e6
    assert_allclose(found.posterior, Oracle(given).posterior(points), rtol=1e-10)


def test_log_likelihoods_are_scipys():
    given, point = tilted(np.random.default_rng(0), 2, 1, 3), [0.5, -1, 2]
    expected = [
        multivariate_normal(one["means"][0], one["covariances"][0]).logpdf(point) for one in given["classes"]
    ]
    assert_allclose(
        call("posterior", model=given, points=[point], log_likelihood=True)["log_likelihood"], [expected]
    )


def _assert_grid_equals_points(**request):
    found = call("grid", **request)
    nodes = np.stack(np.meshgrid(found["x"], found["y"]), axis=-1).reshape(-1, 2)
    plain = call("posterior", model=request["model"], points=nodes.tolist())
    assert_allclose(
        np.reshape(found["posterior"], (len(found["classes"]), -1)).T,
        plain["posterior"],
        rtol=1e-8,
        atol=1e-290,
    )
    assert_array_equal(np.ravel(found["decision"]), plain["decision"])


@pytest.mark.parametrize("case", PLANAR.values(), ids=PLANAR)
def test_the_grids_products_agree_with_the_plain_path(case):
    _assert_grid_equals_points(**case.request, size=[37, 21])


@pytest.mark.parametrize("size", [[2, 2], [5000, 3], [3, 5000], 150])
@pytest.mark.parametrize("reach", [7, 100])
def test_tilted_grids_agree_in_every_shape(size, reach):
    _assert_grid_equals_points(
        model=tilted(np.random.default_rng(0), 3, 8), bounds=box(-reach, reach), size=size
    )


def test_tilted_grids_agree_where_rounding_makes_the_rows_uneven():
    given = moved(tilted(np.random.default_rng(0), 2, 4), np.eye(2), 1e9)
    _assert_grid_equals_points(model=given, bounds=box(1e9 - 3, 1e9 + 3), size=[20, 300])


@pytest.mark.parametrize(("nx", "ny"), [(1, 30), (30, 1), (1, 1)])
def test_a_single_row_or_column_of_a_grid_is_right(nx, ny):
    """Pictures are shaded in bands, and the last can be this thin."""
    problem = RiskRequest.model_validate({"model": tilted(np.random.default_rng(0), 3, 2)}).bayes_rule
    found = grid(problem, Window(np.zeros(2), np.ones(2)), nx, ny)
    plain = problem.classify(np.stack(np.meshgrid(found.x, found.y), axis=-1).reshape(-1, 2))
    assert_allclose(found.posterior.reshape(3, -1).T, plain.posterior, rtol=1e-10)


def test_the_default_window_holds_the_weighted_components_only():
    given = model(
        mixture([(0, 0), (90, 90)], weights=[1, 0]), mixture([(1, 2)], 4), mixture([(-90, 0)], prior=0)
    )
    assert call("grid", model=given, size=2)["bounds"] == box(-5.5, 7.5, -4.5, 8.5)
