import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import kstest

from tests.support.calls import call
from tests.support.models import mixture, model, tilted
from tests.support.oracle import Oracle


def test_stratifying_by_component_gives_each_its_hundred():
    drawn = call("samples", model={"preset": "uniform"}, n=1000, stratify="component")
    assert np.bincount(5 * np.array(drawn["labels"]) + drawn["components"]).tolist() == [100] * 10
    assert drawn["labels"] != sorted(drawn["labels"])


def test_by_default_classes_are_exact_and_components_are_random():
    drawn = call("samples", model={"preset": "esl"}, seed=0)
    assert np.bincount(drawn["labels"]).tolist() == [100, 100]
    assert len(set(np.bincount(drawn["components"]))) > 1


@pytest.mark.parametrize(
    ("priors", "n", "counts"),
    [((1, 1, 1), 100, [34, 33, 33]), ((5, 0, 2), 3, [2, 0, 1]), ((1, 2, 7), 1, [0, 0, 1])],
)
def test_counts_round_by_largest_remainder(priors, n, counts):
    drawn = call("samples", model=model(*(mixture([(0,)], prior=prior) for prior in priors)), n=n)
    assert np.bincount(drawn["labels"], minlength=3).tolist() == counts


@pytest.mark.parametrize("dimension", [1, 2, 6])
def test_points_follow_their_components(dimension):
    given = tilted(np.random.default_rng(0), 2, 2, dimension)
    drawn, oracle = (
        call("samples", model=given, n=20_000, seed=1, stratify="none", posterior=True),
        Oracle(given),
    )
    points, sources = np.array(drawn["points"]), 2 * np.array(drawn["labels"]) + drawn["components"]
    white = oracle.white(points)[sources, np.arange(len(points))]
    assert kstest(white.ravel(), "norm").pvalue > 1e-3
    assert_allclose(np.cov(white.T), np.eye(dimension).squeeze(), atol=0.04)
    assert_allclose(np.bincount(sources) / len(points), 0.25, atol=0.015)
    assert_allclose(drawn["posterior"], oracle.posterior(points), atol=1e-12)


def test_a_drawn_seed_repeats_its_sample():
    drawn = call("samples", model={"preset": "esl"})
    assert drawn == call("samples", model={"preset": "esl"}, seed=drawn["seed"])
    assert drawn["seed"] != call("samples", model={"preset": "esl"})["seed"]


def test_another_size_shares_no_noise():
    small, large = (
        call("samples", model=model(mixture([(0,)]), mixture([(0,)])), n=n, seed=1) for n in (100, 200)
    )
    assert not np.isin(small["points"], large["points"]).any()
