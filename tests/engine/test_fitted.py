"""Models as they are really fitted, with their collapsed components."""

import json
from pathlib import Path

import numpy as np
import pytest
import shapely
from numpy.testing import assert_allclose
from scipy.special import ndtr

from bayes_boundary.api.problems import RefusalError
from tests.support.calls import call
from tests.support.fits import TABLES, fitted, kernel_estimate, moons
from tests.support.models import ellipse, mixture, model, singles
from tests.support.oracle import NeedleOracle
from tests.support.trials import try_boundary, try_contour, try_fitted_risk, try_regions

HARD_FITS = json.loads((Path(__file__).parent / "data" / "hard-fits.json").read_text())


def amounts(scale=1):
    """Age, and an amount that is mostly zero."""
    return model(
        mixture(
            [(40, 0), (40, 4000 * scale)], [np.diag([144, 1e-6]), np.diag([144, 2.5e7 * scale**2])], [4, 1]
        ),
        mixture([(45, 0), (45, 12000 * scale)], [np.diag([144, 1e-6]), np.diag([144, 2e8 * scale**2])]),
    )


@pytest.mark.parametrize("seed", range(2 * len(TABLES)))
def test_fits_to_every_kind_of_table_agree_with_the_oracle(seed):
    request = fitted(seed)
    try_boundary(**request, oracle=NeedleOracle)
    try_regions(**request, oracle=NeedleOracle)
    try_fitted_risk(**request)


def test_one_quantity_in_two_units_has_exact_vertices():
    line = np.array([[1, 1.8], [1.8, 3.24]])
    given = model(
        mixture([(0, 32)], line + 1e-6 * np.eye(2)), mixture([(2, 35.6)], 2 * line + 1e-6 * np.eye(2))
    )
    assert try_boundary(model=given, oracle=NeedleOracle)


@pytest.mark.parametrize("scale", [1, 1e4, 1e8])
def test_the_zeros_of_an_amount_are_split_by_age_however_large_the_rest(scale):
    regions = try_regions(model=amounts(scale), oracle=NeedleOracle)
    shapes = [shapely.MultiPolygon([(outer, holes) for outer, *holes in one["polygons"]]) for one in regions]
    assert [shape.contains(shapely.points([(50, 0), (60, 0)])).tolist() for shape in shapes] == [
        [True, False],
        [False, True],
    ]
    answer = call("risk", model=amounts(scale))
    assert answer["error"] == pytest.approx(0.32373708, abs=1e-7)
    assert answer["uncertainty"] <= 1e-9


@pytest.mark.parametrize("name", HARD_FITS)
def test_hard_fits_keep_the_digits_of_their_errors(name):
    try_fitted_risk(**HARD_FITS[name])


@pytest.mark.parametrize("trial", [try_boundary, try_contour])
@pytest.mark.parametrize("name", HARD_FITS)
def test_hard_fits_keep_the_promises_of_lines(name, trial):
    trial(**HARD_FITS[name], oracle=NeedleOracle)


def test_a_five_point_scale_has_a_pair_of_thresholds_around_each_point():
    given = model(mixture([(3,)]), mixture(np.arange(1, 6)[:, None], 1e-6))
    cuts = call("thresholds", model=given)["thresholds"]
    assert len(cuts) == 10
    assert_allclose([cuts[0], cuts[-1]], [0.99617744332, 5.00382255668], rtol=0, atol=1e-11)
    assert call("risk", model=given)["error"] == pytest.approx(0.0036312783932, abs=1e-12)


def test_needles_of_a_million_to_one_that_cross_at_any_angle_are_traced():
    needles = [ellipse(1, 1e-6, angle) for angle in (0, 0.4, 1.3, 2.5)]
    given = model(
        mixture([(0, 0), (0.3, 0.1), (0, 0.5)], [4 * np.eye(2), *needles[:2]]),
        mixture([(0, 0), (0.2, 0.2), (1, 0)], [3 * np.eye(2), *needles[2:]]),
    )
    try_regions(model=given, oracle=NeedleOracle)
    assert call("risk", model=given)["method"] == "exact"


def test_a_needle_thinner_than_float64_is_refused_with_a_remedy():
    given = model(mixture([(0, 1)]), mixture([(0, 1)], np.diag([1, 1e-36])))
    with pytest.raises(RefusalError, match=r"thinner than float64.*reg_covar"):
        call("regions", model=given)


def test_a_kernel_estimate_of_thousands_of_points_agrees_with_the_oracle():
    given = kernel_estimate(*moons(np.random.default_rng(0), 2500), 0.04)
    lines = call("boundary", model=given)["lines"]
    vertices = np.concatenate([line["points"] for line in lines])[::10]
    assert_allclose(NeedleOracle(given).posterior(vertices), 0.5, atol=1e-7)
    assert call("risk", model=given)["uncertainty"] <= 1e-9


def test_classes_that_share_a_component_but_for_rounding_have_a_risk():
    answer = call("risk", model=model(mixture([(0.3, 0), (3, 3)]), mixture([(0.1 + 0.2, 0), (-3, 3)])))
    assert abs(answer["error"] - (0.25 + ndtr(-3) / 2)) <= answer["uncertainty"] <= 1e-3


def test_classes_that_are_equal_but_for_rounding_have_a_risk():
    answer = call("risk", model=singles([(0.3, 0), (0.1 + 0.2, 0), (3, 1)]))
    assert abs(answer["error"] - 0.383325167609) <= answer["uncertainty"] + 1e-12 <= 1e-3
