import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import ndtr

from tests.support.calls import call
from tests.support.cases import PLANAR, ball, ball_error, conic_error, qam_error
from tests.support.models import ellipse, esl, mixture, model, moved, qam, singles, tilted
from tests.support.oracle import Oracle
from tests.support.trials import try_risk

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


def test_the_uncertainty_holds_along_needles():
    rng = np.random.default_rng(346)

    def needle():
        long = 10 ** rng.uniform(-1, 0.5)
        return ellipse(long, long * 10 ** rng.uniform(-4, 0), rng.uniform(0, 3))

    counts = rng.integers(1, 3, rng.integers(2, 4))
    try_risk(model(*(mixture(rng.normal(0, 1, (k, 2)), [needle() for _ in range(k)]) for k in counts)))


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


def test_one_covariance_and_few_means_are_exact_in_any_dimension():
    mixing = np.random.default_rng(0).normal(size=(20, 20))
    answer = call("risk", model=moved(singles([np.full(20, side * 2 / 20**0.5) for side in (-1, 1)]), mixing))
    assert (answer["method"], answer["error"]) == ("exact", pytest.approx(ndtr(-2), abs=1e-9))


@pytest.mark.parametrize(
    ("gap", "variance", "dimension"), [(0, 4, 8), (1, 1.2, 100), (9, 1.5, 3), (14, 2, 5)]
)
def test_the_sampled_bound_covers_the_truth(gap, variance, dimension):
    for seed in range(3 if dimension > 10 else 15):
        answer = call("risk", model=ball(gap, variance, dimension), seed=seed, max_uncertainty=3e-3)
        assert abs(answer["error"] - ball_error(gap, variance, dimension)) <= answer["uncertainty"] <= 3e-3


def test_sampling_agrees_with_the_plane_under_priors_and_costs():
    flat = model(
        mixture([(0, 0)], prior=5),
        mixture([(2, 0)], 2),
        mixture([(0, 2)], prior=0),
        costs=[[-1, 1, 1], [4, 0, 1], [1, 1, 0]],
    )
    classes = [
        one
        | {
            "means": np.pad(one["means"], [(0, 0), (0, 1)]).tolist(),
            "covariances": [[*np.diag(one["covariances"][0]).tolist(), 1]],
        }
        for one in flat["classes"]
    ]
    exact, sampled = (
        call("risk", model=flat),
        call("risk", model=flat | {"classes": classes}, max_uncertainty=2e-4),
    )
    assert sampled["method"] == "sampled"
    assert abs(sampled["error"] - exact["error"]) <= sampled["uncertainty"] <= 2e-4
    assert abs(sampled["risk"] - exact["risk"]) <= sampled["risk_uncertainty"]
    assert_allclose(sampled["confusion"], exact["confusion"], atol=5e-3)


def test_the_seed_decides_the_draws():
    first, again, other = (call("risk", model=ball(1, 2, 3), seed=seed) for seed in (0, 0, 1))
    assert first == again != other
