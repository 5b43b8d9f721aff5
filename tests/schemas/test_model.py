import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import kstest
from sklearn.mixture import GaussianMixture

from tests.support.calls import call
from tests.support.models import tilted

TABLE, EYE = [[2, 1], [1, 2]], np.eye(2)


def spelled(**fields):
    one = {"means": [[0, 0], [1, 0]], "covariances": 1} | fields
    return call("model", model={"classes": [one, one | {"name": "other"}]})["classes"][0]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"covariances": 3}, [3 * EYE] * 2),
        ({"covariances": [3]}, [3 * EYE] * 2),
        ({"covariances": [3, 3]}, [3 * EYE] * 2),
        ({"covariances": [2, 3], "covariance_type": "spherical"}, [2 * EYE, 3 * EYE]),
        ({"covariances": [2, 3], "covariance_type": "diag"}, [EYE * (2, 3)] * 2),
        ({"covariances": TABLE, "covariance_type": "diag"}, [EYE * (2, 1), EYE * (1, 2)]),
        ({"covariances": TABLE, "covariance_type": "tied"}, [TABLE] * 2),
        ({"covariances": [[[2, 1], [1.000001, 2]]] * 2}, [[[2, 1.0000005], [1.0000005, 2]]] * 2),
        ({"covariances": [[[1e-12, 0.5], [0.5, 1e12]]] * 2}, [[[1e-12, 0.5], [0.5, 1e12]]] * 2),
        ({"means": [[0, 0]], "covariances": TABLE}, [TABLE]),
        ({"means": [[0], [1]], "covariances": [2, 3]}, [[[2]], [[3]]]),
    ],
)
def test_every_layout_of_covariances(fields, expected):
    assert_allclose(spelled(**fields)["covariances"], expected, rtol=1e-15)


@pytest.mark.parametrize("layout", ["spherical", "diag", "tied", "full"])
def test_a_fitted_mixture_pastes_in(layout):
    points = np.random.default_rng(0).normal(size=(60, 2))
    fit = GaussianMixture(3, covariance_type=layout, random_state=0, init_params="random").fit(points)
    one = {key: getattr(fit, f"{key}_").tolist() for key in ("weights", "means", "covariances")}
    answer = call("posterior", model={"classes": [one, one]}, points=points.tolist())
    assert_allclose(answer["log_density"], fit.score_samples(points))


def test_weights_are_relative_however_large():
    assert spelled(weights=[2.0**1022, 3 * 2.0**1022])["weights"] == [0.25, 0.75]


def test_a_lone_number_is_a_list_of_one():
    assert spelled(means=[[0, 0]], weights=5)["weights"] == [1]


@pytest.mark.parametrize(
    ("given", "name"), [(None, "0"), (7, "7"), (1.5, "1.5"), ("می\u200cخواهم 青", "می\u200cخواهم 青")]
)
def test_names(given, name):
    assert spelled(name=given)["name"] == name


@pytest.mark.parametrize("seed", range(5))
def test_a_spelled_model_reads_back_unchanged(seed):
    rng = np.random.default_rng(seed)
    classes = [
        one | {"prior": rng.random(), "weights": rng.random(7).tolist()}
        for one in tilted(rng, 3, 7)["classes"]
    ]
    once = call("model", model={"classes": classes})
    assert call("model", model=once) == once


def means(**preset):
    return np.array([one["means"] for one in call("model", model=preset)["classes"]])


@pytest.mark.parametrize(
    ("preset", "first", "last"),
    [
        (
            {"preset": "uniform"},
            [-1.61401571512449, -3.7850662572858935],
            [1.587202258900147, 2.5726658574195778],
        ),
        (
            {"preset": "uniform", "seed": 7},
            [-2.597089971320941, -4.702290966642289],
            [0.7356698399594158, 3.481783329896731],
        ),
        (
            {"preset": "esl"},
            [1.9873773087612974, -1.3804475211992078],
            [1.1744377228866365, -0.031804719370225554],
        ),
        (
            {"preset": "esl", "seed": 7},
            [1.3372724461693508, -0.033148024287817046],
            [-0.43240238311202867, 0.08410560262133848],
        ),
        (
            {"preset": "esl-book"},
            [-0.2534331586535965, 1.741478798763345],
            [-1.7980180475775427, 1.92978056103932],
        ),
    ],
)
def test_a_seeds_means_never_change(preset, first, last):
    assert_allclose(means(**preset)[[0, -1], [0, -1]], [first, last], rtol=1e-14)


def test_the_recipes_follow_their_laws():
    assert kstest((means(preset="esl", n_components=1000) - EYE[:, None]).ravel(), "norm").pvalue > 1e-3
    assert (
        kstest((means(preset="uniform", n_components=1000) / 5 + [[[1]], [[0]]]).ravel(), "uniform").pvalue
        > 1e-3
    )


def test_a_preset_takes_its_options():
    options = {"n_components": 12, "variance": 2, "priors": [1, 3], "costs": [[0, 2], [1, 0]]}
    answer = call("model", model={"preset": "esl", **options})
    assert [(one["name"], one["prior"]) for one in answer["classes"]] == [("blue", 0.25), ("orange", 0.75)]
    assert_array_equal(answer["classes"][1]["covariances"], [2 * EYE] * 12)
    assert_array_equal(answer["classes"][1]["means"][:10], means(preset="esl")[1])
    assert answer["costs"] == options["costs"]
