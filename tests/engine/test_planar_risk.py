"""The exact risk in one and two dimensions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import ndtr

from bayes_boundary.engine.errors import EngineError
from tests.support import calls
from tests.support.calls import call
from tests.support.cases import PLANAR, ball, ball_error, conic_error, qam_error
from tests.support.models import esl, mixture, model, qam, singles, tilted
from tests.support.oracle import Oracle
from tests.support.trials import try_risk


@pytest.fixture(autouse=True)
def without_the_method_for_two_gaussians(monkeypatch):
    """It would answer most of the closed forms, which are here to test the integrals along the boundary."""

    def decline(mixture, rule):
        raise EngineError

    monkeypatch.setattr("bayes_boundary.engine.risk.exact.two_gaussian_confusion", decline)


KNOWN = {name: case for name, case in PLANAR.items() if case.error is not None}


@pytest.mark.parametrize("case", KNOWN.values(), ids=KNOWN)
def test_the_error_is_within_its_uncertainty(case):
    answer = call("risk", model=case.model)
    assert abs(answer["error"] - case.error) <= answer["uncertainty"] + case.known_to * case.error
    assert answer["uncertainty"] <= min(1e-9, 1e-3 * case.error)
    assert answer["method"] == "exact"


@pytest.mark.parametrize("name", [name for name in PLANAR if name not in KNOWN])
def test_turning_a_model_leaves_its_risk(name):
    try_risk(PLANAR[name].model)


@pytest.mark.parametrize("dimension", [1, 2])
@pytest.mark.parametrize(("gap", "variance"), [(3, 2), (15, 1.5), (30, 2), (50, 1.8)])
def test_rare_errors_keep_their_digits_on_curved_boundaries(gap, variance, dimension):
    answer, exact = call("risk", model=ball(gap, variance, dimension)), ball_error(gap, variance, dimension)
    assert abs(answer["error"] - exact) <= answer["uncertainty"] + 1e-11 * exact
    assert answer["uncertainty"] <= 1e-6 * exact


@pytest.mark.parametrize("name", ["a parabola", "a hyperbola", "a tilted needle"])
def test_conics_agree_with_quadrature_across_vertical_lines(name):
    given = PLANAR[name].model
    assert call("risk", model=given)["error"] == pytest.approx(conic_error(given), abs=2e-11)


def test_rare_errors_keep_their_digits_among_many_classes():
    assert call("risk", model=qam(4, 1 / 21**2))["error"] == pytest.approx(
        qam_error(4, 1 / 21**2), rel=1e-9, abs=0
    )


@pytest.mark.parametrize(
    "given",
    [esl(np.random.default_rng(1), 3), tilted(np.random.default_rng(2), 3, 1), PLANAR["costs for two"].model],
)
def test_the_confusion_matrix_agrees_with_integration_along_rays(given):
    answer, oracle = call("risk", model=given), Oracle(given)
    confusion = oracle.confusion(rays=3000)
    assert_allclose(answer["confusion"], confusion, rtol=0, atol=3e-5)
    assert answer["risk"] == pytest.approx(
        (oracle.priors[:, None] * confusion * oracle.costs).sum(), abs=3e-5
    )


def test_collinear_features_are_exact():
    """Both classes are thin along x = y, as a fit with a little regularisation makes them."""
    thin = [2.0**20 * scale * np.ones((2, 2)) + 2.0**-20 * np.eye(2) for scale in (1, 2)]
    answer = call("risk", model=model(mixture([(0, 0)], thin[0]), mixture([(1024, 1024)], thin[1])))
    assert abs(answer["error"] - ball_error(1, 2, 1)) <= answer["uncertainty"] <= 1e-9


def test_clusters_far_apart_are_exact():
    answer = call("risk", model=model(*(mixture([(x, 0), (3e4 + x, 3e4)]) for x in (0, 2))))
    assert abs(answer["error"] - ndtr(-1)) <= answer["uncertainty"] <= 1e-9


def test_rewards_shift_the_risk_and_leave_the_decisions():
    plain, rewarded = (
        call("risk", model=singles([(0, 0), (2, 0)], costs=costs)) for costs in (None, -3 * np.eye(2))
    )
    assert rewarded["error"] == pytest.approx(plain["error"], abs=1e-12)
    assert rewarded["risk"] == pytest.approx(-3 * (1 - plain["error"]), abs=1e-12)


def test_a_class_without_a_prior_still_has_its_row():
    answer = call("risk", model=PLANAR["no weight and no prior"].model)
    assert_allclose(answer["confusion"][1], [0.5, 0, 0.5], atol=1e-12)


def test_one_dimension_far_from_the_origin():
    answer = call("risk", model=singles([(2.0**40,), (2.0**40 + 2**-9,)], 2.0**-20))
    assert answer["error"] == pytest.approx(ndtr(-1), abs=1e-12)


def test_a_model_that_is_too_much_work_to_trace_is_sampled(monkeypatch):
    given = tilted(np.random.default_rng(0), 2, 30)
    exact = call("risk", model=given)
    monkeypatch.setattr(calls, "LIMITS", calls.LIMITS.model_copy(update={"max_work": 1_000_000}))
    sampled = call("risk", model=given)
    assert (exact["method"], sampled["method"]) == ("exact", "sampled")
    assert abs(sampled["error"] - exact["error"]) <= sampled["uncertainty"] < 1e-3
