import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import quad
from scipy.optimize import minimize_scalar
from scipy.special import ndtr
from scipy.stats import norm
from sklearn.datasets import load_iris

from bayes_boundary.api.problems import RefusalError
from bayes_boundary.schemas.pairs import PairsRequest
from bayes_boundary.settings import Limits
from tests.support.calls import call
from tests.support.closed_forms import fitted, skewed, widened
from tests.support.models import mixture, model, singles, tilted
from tests.support.oracle import Oracle


@pytest.mark.parametrize("gap", [0.1, 3, 40, 100, 1e4])
def test_equal_covariances_have_their_distance_as_d_prime(gap):
    (pair,) = call("pairs", model=skewed(widened(singles([(0,), (gap,)]), 4)))["pairs"]
    assert pair["d_prime"] == pytest.approx(gap, rel=1e-6)
    assert pair["error"] == pytest.approx(ndtr(-gap / 2), rel=1e-9, abs=0)
    assert_allclose(
        [pair["bhattacharyya_bound"], pair["chernoff_bound"]], np.exp(-(gap**2) / 8) / 2, rtol=1e-9
    )
    assert not np.any(pair["equation"]["quadratic"])


def test_the_bounds_agree_with_quadrature():
    def bound(exponent):
        def tilted_density(x):
            return (0.8 * norm.pdf(x)) ** (1 - exponent) * (0.2 * norm.pdf(x, 3, 2)) ** exponent

        return quad(tilted_density, -20, 25, epsabs=1e-13)[0]

    (pair,) = call("pairs", model=widened(model(mixture([(0,)], prior=4), mixture([(3,)], 4)), 3))["pairs"]
    assert pair["bhattacharyya_bound"] == pytest.approx(bound(0.5), rel=1e-9)
    assert pair["chernoff_bound"] == pytest.approx(minimize_scalar(bound, bounds=(0, 1)).fun, rel=1e-8)


def test_each_pair_of_irises_is_the_risk_of_those_two_alone():
    points, labels = load_iris(return_X_y=True)
    given = fitted(points[20:], labels[20:])
    found = call("pairs", model=given | {"costs": (7 * np.tri(3)).tolist()})["pairs"]
    assert [pair["classes"] for pair in found] == [[0, 1], [0, 2], [1, 2]]
    for pair in found:
        alone = [given["classes"][label] for label in pair["classes"]]
        assert_allclose(pair["confusion"], call("risk", model=model(*alone))["confusion"], rtol=1e-9)
        even = call("risk", model=model(*(own | {"prior": 1} for own in alone)))
        assert ndtr(-pair["d_prime"] / 2) == pytest.approx(even["error"], rel=1e-9, abs=0)
        assert pair["error"] < pair["chernoff_bound"] < pair["bhattacharyya_bound"]


def test_the_equation_is_the_log_odds():
    rng = np.random.default_rng(0)
    given = tilted(rng, 3, 1, 5)
    given["classes"][0]["prior"] = 3
    points = rng.normal(size=(20, 5))
    logs = Oracle(given).log_likelihood(points) + np.log([3, 1, 1])
    for pair in call("pairs", model=given)["pairs"]:
        equation = pair["equation"]
        odds = np.vecdot(points @ equation["quadratic"] + equation["linear"], points) + equation["constant"]
        assert_allclose(odds, np.diff(logs[:, pair["classes"]])[:, 0], rtol=1e-9)


def test_mixtures_sum_their_bounds_over_pairs_of_components():
    (pair,) = call("pairs", model=model(mixture([(0, 0), (0, 9)]), mixture([(6, 0), (6, 9)])))["pairs"]
    summed = 2 * (np.exp(-36 / 8) + np.exp(-(36 + 81) / 8)) / 4
    assert_allclose([pair["bhattacharyya_bound"], pair["chernoff_bound"]], summed, rtol=1e-9)
    assert (pair["error"], pair["equation"]) == (pytest.approx(ndtr(-3)), None)


def test_the_bounds_of_mixtures_are_capped_at_the_smaller_prior():
    (pair,) = call("pairs", model={"preset": "esl-book", "priors": [1, 3]})["pairs"]
    assert pair["bhattacharyya_bound"] == pair["chernoff_bound"] == 0.25


def test_a_class_of_prior_0_is_in_no_pair():
    given = model(mixture([(0,)]), mixture([(1,)], prior=0), mixture([(2,)])) | {"abstain": 0.1}
    assert [pair["classes"] for pair in call("pairs", model=given)["pairs"]] == [[0, 2]]


@pytest.mark.parametrize(("components", "dimension"), [(3, 20), (20, 2)])
def test_too_many_pairs_of_mixtures_are_refused_before_any_work(components, dimension):
    with pytest.raises(RefusalError, match=r"max_work.*Send fewer classes"):
        call("pairs", model=tilted(np.random.default_rng(0), 64, components, dimension))


def test_the_most_classes_of_a_usual_planar_size_are_admitted():
    given = tilted(np.random.default_rng(0), 64, 3)
    given["classes"][0]["prior"] = 2
    assert PairsRequest.model_validate({"model": given}).cost() < Limits().max_work
