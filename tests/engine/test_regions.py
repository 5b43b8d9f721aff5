from itertools import pairwise

import numpy as np
import pytest

from tests.support.calls import call
from tests.support.cases import PLANAR
from tests.support.models import mixture, model, tilted
from tests.support.trials import try_regions


@pytest.mark.parametrize("case", PLANAR.values(), ids=PLANAR)
def test_regions_are_valid_and_tile_the_window(case):
    assert any(region["polygons"] for region in try_regions(**case.request))


def test_a_class_can_have_an_island_inside_its_own_hole():
    given = model(mixture([(0, 0), (0, 0)], [0.05, 10]), mixture([(0, 0)]))
    rings = [sorted(map(len, region["polygons"])) for region in try_regions(model=given)]
    assert rings == [[1, 2], [2]]


def test_of_identical_classes_the_first_takes_the_region():
    regions = call("regions", **PLANAR["identical classes among others"].request)["regions"]
    assert [len(region["polygons"]) for region in regions] == [1, 1, 0]


def test_regions_have_the_very_edges_of_the_boundary():
    given = tilted(np.random.default_rng(1), 4, 2)
    edges = [
        {edge for polygon in region["polygons"] for ring in polygon for edge in pairwise(map(tuple, ring))}
        for region in call("regions", model=given)["regions"]
    ]
    for line in call("boundary", model=given)["lines"]:
        points = list(map(tuple, line["points"]))
        assert set(pairwise(points)) <= edges[line["left"]]
        assert set(pairwise(points[::-1])) <= edges[line["right"]]
