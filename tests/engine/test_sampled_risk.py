"""Sampled risk keeps its digits however rare the error, and its bounds hold."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import ndtr
from sklearn.datasets import load_digits, load_wine

from bayes_boundary.api.problems import RefusalError
from bayes_boundary.engine.budget import Budget, spending
from bayes_boundary.engine.risk import Accuracy, overlap_sampler, risk
from bayes_boundary.schemas.risk import RiskRequest
from tests.support.calls import call
from tests.support.closed_forms import cube, fitted, onion, parity, simplex, skewed, widened
from tests.support.models import mixture, model, moved, singles, tilted
from tests.support.oracle import Oracle

SOLVED = {
    "cube, half wrong": cube(4, 1),
    "cube, 1e-12": cube(4, 7),
    "parity, 0.26": parity(5, 1.5),
    "parity, 7e-19": parity(6, 9),
    "parity, 1e-97": parity(4, 21),
    "simplex, 0.02": simplex(10, 4),
    "simplex, 3e-16": simplex(32, 12),
    "onion, 0.13": onion(12, 3),
    "onion, 2e-8": onion(60, 8),
}


@pytest.mark.parametrize("solved", SOLVED.values(), ids=SOLVED)
def test_the_error_is_within_one_percent_of_its_closed_form(solved):
    answer = call("risk", model=skewed(solved.model))
    assert answer["method"] == "sampled"
    assert abs(answer["error"] - solved.error) <= answer["uncertainty"] <= min(1e-3, 0.01 * answer["error"])
    assert (abs(answer["confusion"] - solved.confusion) <= answer["confusion_uncertainty"]).all()
    assert_allclose(np.sum(answer["confusion"], axis=1), 1, rtol=1e-12)


def test_rare_entries_of_the_confusion_matrix_have_bounds_of_their_own_size():
    solved = parity(4, 8)
    assert np.max(call("risk", model=solved.model)["confusion_uncertainty"][0][1]) < 0.2 * solved.error


@pytest.mark.parametrize("solved", [parity(3, 1), simplex(4, 3), onion(5, 20)], ids=["0.34", "0.04", "0.02"])
def test_the_bound_covers_the_truth_for_many_seeds(solved):
    for seed in range(30):
        answer = call(
            "risk", model=solved.model, seed=seed, max_uncertainty=5e-3, max_relative_uncertainty=0.05
        )
        assert abs(answer["error"] - solved.error) <= answer["uncertainty"] < solved.error / 10


def test_a_tighter_bound_can_be_asked_for():
    solved = parity(4, 5)
    answer = call("risk", model=solved.model, max_relative_uncertainty=2e-4)
    assert abs(answer["error"] - solved.error) <= answer["uncertainty"] <= 2e-4 * answer["error"]


def test_a_rare_and_costly_risk_keeps_its_digits():
    """Each sign costs 20 to miss upward and 1 to miss downward, so each coordinate is decided alone."""
    given = cube(3, 5).model
    high = np.array([own["means"][0] for own in given["classes"]]) > 0
    costs = ((high[:, None] & ~high) * 20 + (~high[:, None] & high)).sum(axis=2)
    shift = np.log(20) / 10
    expected = 3 * (20 * ndtr(-5 - shift) + ndtr(shift - 5)) / 2
    answer = call("risk", model=given | {"costs": costs.tolist()})
    assert abs(answer["risk"] - expected) <= answer["risk_uncertainty"] <= 0.01 * answer["risk"]


PLANAR = {
    "priors, rewards and a class of prior 0": model(
        mixture([(0, 0)], prior=5),
        mixture([(2, 0), (3, 3)], [2, 1]),
        mixture([(0, 2)], prior=0),
        costs=[[-1, 1, 0], [4, 0, 1], [1, 1, 0]],
    ),
    "abstaining": tilted(np.random.default_rng(0), 3, 2) | {"abstain": 0.3},
    "a rare class that never wins": model(mixture([(0, 0), (1, 1)], 2), mixture([(1, 0)], prior=1e-30)),
    "a rare shared component": model(
        *(mixture([(0, 0), far], [1, 2], [1e-9, 1]) for far in [(20, 0), (0, 20)])
    ),
    "crossing needles": model(
        mixture([(0, 0), (1, 0)], np.diag([1e-8, 1])), mixture([(0, 0), (0, 1)], np.diag([1, 1e-8]))
    ),
}


@pytest.mark.parametrize("planar", PLANAR.values(), ids=PLANAR)
def test_sampling_agrees_with_the_planar_integral(planar):
    exact = call("risk", model=planar)
    sampled = call("risk", model=widened(planar, 4))
    assert (exact["method"], sampled["method"]) == ("exact", "sampled")
    assert abs(sampled["error"] - exact["error"]) <= sampled["uncertainty"] <= 0.01 * sampled["error"]
    assert abs(sampled["risk"] - exact["risk"]) <= sampled["risk_uncertainty"]
    assert sampled["abstained"] == pytest.approx(exact["abstained"], abs=5e-3)
    misses = abs(np.subtract(sampled["confusion"], exact["confusion"]))
    assert (misses <= np.add(sampled["confusion_uncertainty"], exact["confusion_uncertainty"])).all()


def test_three_wines_agree_with_counted_mistakes():
    given = fitted(*load_wine(return_X_y=True), components=2, reg_covar=0.1)
    oracle = Oracle(given)
    counted = 1 - oracle.priors @ oracle.sampled_confusion(50_000).diagonal()
    assert call("risk", model=given)["error"] == pytest.approx(counted, rel=0.1)


def test_ten_digits_lie_between_their_worst_pair_and_the_sum_of_all_pairs():
    given = fitted(*load_digits(return_X_y=True))
    priors = Oracle(given).priors
    overlaps = [pair["error"] * priors[pair["classes"]].sum() for pair in call("pairs", model=given)["pairs"]]
    answer = call("risk", model=given)
    assert max(overlaps) <= answer["error"] <= sum(overlaps) + answer["uncertainty"]
    assert answer["uncertainty"] <= 0.01 * answer["error"]


def test_bases_that_do_not_fit_in_memory_are_found_again(monkeypatch):
    given = tilted(np.random.default_rng(0), 3, 4, 20)
    stored = call("risk", model=given)
    monkeypatch.setattr(overlap_sampler, "MAX_STORED_NUMBERS", 2 * 20**2)
    found_again = call("risk", model=given)
    assert stored["uncertainty"] <= 0.01 * stored["error"] < 1e-6
    assert abs(found_again["error"] - stored["error"]) <= 1e-9 * stored["error"]


def test_an_error_that_underflows_is_0():
    answer = call("risk", model=model(mixture(np.eye(3), [1, 2, 3]), mixture(np.eye(3) + 1e9, [1, 2, 3])))
    assert answer["error"] == 0
    assert answer["uncertainty"] < 1e-250


def test_a_model_far_from_the_origin_keeps_its_digits():
    solved = onion(4, 8)
    answer = call("risk", model=moved(solved.model, np.eye(4), 1e17))
    assert abs(answer["error"] - solved.error) <= answer["uncertainty"] <= 1e-3


def test_identical_mixtures_go_to_the_first_class():
    answer = call("risk", model=model(*[mixture(np.eye(3), [1, 2, 3])] * 2))
    assert (answer["method"], answer["confusion"]) == ("exact", [[1, 0], [1, 0]])


def test_one_covariance_with_means_in_a_plane_is_exact_in_any_dimension():
    solved = cube(2, 3)
    answer = call("risk", model=skewed(widened(solved.model, 20)))
    assert (answer["method"], answer["error"]) == ("exact", pytest.approx(solved.error, abs=1e-9))


def test_the_seed_decides_the_draws():
    first, again, other = (call("risk", model=parity(3, 1).model, seed=seed) for seed in (0, 0, 1))
    assert first == again != other


def test_a_boundary_too_large_for_the_budget_is_sampled():
    solved = parity(2, 1)
    request = RiskRequest.model_validate({"model": solved.model})
    with spending(Budget(max_cells=1)):
        found = risk(request.mixture, request.viewed.costs)
    assert found.method == "sampled"
    assert abs(found.error - solved.error) <= found.uncertainty <= 1e-3


def test_a_default_bound_past_the_work_limit_gives_the_bound_reached():
    solved = onion(12, 3)
    request = RiskRequest.model_validate({"model": solved.model})
    found = risk(request.mixture, request.viewed.costs, Accuracy(max_work=1e6))
    assert abs(found.error - solved.error) <= found.uncertainty
    assert 1e-3 < found.uncertainty < 0.02


@pytest.mark.parametrize(("key", "bound"), [("max_uncertainty", 1e-5), ("max_relative_uncertainty", 1e-4)])
def test_a_bound_out_of_reach_is_refused_with_one_within_it(key, bound):
    with pytest.raises(RefusalError) as refusal:
        call("risk", model=singles(np.eye(60)), **{key: bound})
    (fault,) = refusal.value.faults
    assert fault.pointer == f"/{key}"
    assert bound < float(re.search(r"Ask for (\S+) or more", fault.detail)[1]) < 0.01


def test_a_bound_that_the_heaviest_pairs_show_out_of_reach_is_refused_with_one_that_is_met():
    given = tilted(np.random.default_rng(0), 24, 3, 20)
    with pytest.raises(RefusalError) as refusal:
        call("risk", model=given, max_relative_uncertainty=1e-4)
    offer = float(re.search(r"Ask for (\S+) or more", refusal.value.detail)[1])
    answer = call("risk", model=given, max_relative_uncertainty=offer)
    assert 1e-4 < offer < 0.01
    assert answer["uncertainty"] <= offer * answer["error"]
