"""A form is taken where one reading fits, and refused where several do."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal

from bayes_boundary.api.problems import RefusalError
from bayes_boundary.schemas.points import PosteriorRequest
from tests.schemas.refusals import fault
from tests.support.calls import call

TABLE = [[2, 1], [1, 3]]
TWO_MEANS = [[0, 0], [1, 0]]


def twice(fields, **beside):
    return {"classes": [fields, fields], **beside}


def first_class(model):
    return call("model", model=model)["classes"][0]


@pytest.mark.parametrize(
    ("model", "means"),
    [
        (twice({"means": 70, "stddevs": 4}), [[70]]),
        (twice({"means": [70], "stddevs": 4}), [[70]]),
        (twice({"means": [1, 2], "covariances": TABLE}), [[1, 2]]),
        (twice({"means": [1, 2], "covariances": 1, "weights": [1, 3]}), [[1], [2]]),
        (twice({"means": [1, 2], "covariances": 1, "weights": 1}), [[1, 2]]),
        (twice({"means": [1, 2], "covariances": 1}, features=["a", "b"]), [[1, 2]]),
        (twice({"means": [1, 2], "covariances": 1}, features="a"), [[1], [2]]),
        (twice({"means": [1, 2], "stddevs": [3, 4], "covariance_type": "spherical"}), [[1], [2]]),
        ({"classes": [{"means": [1, 2], "stddevs": 1}, {"means": [[0, 0]], "stddevs": 1}]}, [[1, 2]]),
        ({"classes": [{"means": [1, 2], "stddevs": 1}, {"means": 5, "stddevs": 1}]}, [[1], [2]]),
    ],
)
def test_the_rest_of_the_model_settles_flat_means(model, means):
    assert first_class(model)["means"] == means


@pytest.mark.parametrize("spread", [{"covariances": 1}, {"covariances": [1, 4]}, {"stddevs": [2, 2]}])
def test_flat_means_that_nothing_settles_are_shown_both_ways(spread):
    refused = fault("model", model=twice({"means": [1, 0.123456789], **spread}))
    assert refused.pointer == "/model/classes/0/means"
    assert "[[1, 0.123456789]]" in refused.detail
    assert "[[1], [0.123456789]]" in refused.detail


def layouts(rng, count, dimension):
    """Yield each way to write random covariances: its fields, its type and the matrices that it means."""
    roots = rng.normal(size=(count, dimension, dimension))
    full = roots @ roots.mT + np.eye(dimension)
    rows = rng.uniform(1, 2, (count, dimension))
    diagonals = rows[..., None] * np.eye(dimension)
    yield {"covariances": full}, "full", full
    yield {"covariances": full.transpose(1, 2, 0)}, "full", full
    yield {"covariances": full[0]}, "tied", full[0]
    yield {"covariances": rows.T[None]}, "diag", diagonals
    for key, numbers in (("covariances", rows), ("stddevs", np.sqrt(rows))):
        yield {key: numbers}, "diag", diagonals
        yield {key: numbers[0]}, "diag", diagonals[0]
        yield {key: numbers[:1]}, "diag", diagonals[0]
        yield {key: numbers[:, 0]}, "spherical", rows[:, :1, None] * np.eye(dimension)
        yield {key: numbers[0, 0]}, "spherical", rows[0, 0] * np.eye(dimension)


@pytest.mark.parametrize(("count", "dimension"), list(product([1, 2, 3], repeat=2)))
def test_every_layout_is_read_rightly_and_needs_its_type_only_where_two_fit(count, dimension):
    rng = np.random.default_rng([count, dimension])
    means = rng.normal(size=(count, dimension)).tolist()
    for spread, covariance_type, expected in layouts(rng, count, dimension):
        ((key, numbers),) = spread.items()
        fields = {"means": means, key: numbers.tolist()}
        expected = np.broadcast_to(expected, (count, dimension, dimension))
        named = first_class(twice(fields | {"covariance_type": covariance_type}))
        assert_allclose(named["covariances"], expected, rtol=1e-14)
        two_fit = numbers.ndim == 1 or (key == "covariances" and numbers.shape == (count, count))
        if count == dimension > 1 and two_fit:
            assert "covariance_type" in fault("model", model=twice(fields)).detail
        else:
            assert first_class(twice(fields)) == named


@pytest.mark.parametrize(
    ("fields", "pointer", "words"),
    [
        ({}, "/covariances", "stddevs"),
        ({"covariances": 1, "stddevs": 1}, "/stddevs", "not both"),
        ({"stddevs": -1}, "/stddevs", "standard deviation must be above 0"),
        ({"stddevs": [[1, 1], [1, 0]]}, "/stddevs/1/1", "reg_covar"),
        ({"stddevs": 1e200}, "/stddevs", "overflows"),
        ({"stddevs": TABLE, "covariance_type": "tied"}, "/covariance_type", '"diag"'),
        ({"stddevs": [TABLE, TABLE]}, "/stddevs", "does not fit"),
        ({"covariances": [TABLE]}, "/covariances", "two ways"),
        (
            {"covariances": [[[1, 1], [0, 2]], [[0, 2], [1, 1]]]},
            "/covariances",
            "component 1 is not positive",
        ),
        ({"means": [[0, 0]], "covariances": [[[2], [1]], [[0], [2]]]}, "/covariances/0/1/0", "not symmetric"),
        ({"means": [[0, 0]], "covariances": [[[2], [1]], [[1], [-2]]]}, "/covariances/1/1/0", "above 0"),
        (
            {"means": np.eye(2, 3).tolist(), "covariances": np.ones((2, 2, 3)).tolist()},
            "/covariances",
            "mclust",
        ),
        ({"means": np.eye(2, 3).tolist(), "covariances": 1, "weights": [1, 1, 1]}, "/weights", "transpose"),
        ({"means": [TABLE], "covariances": 1}, "/means", "three deep"),
        ({"covariances": 1, "reg_covar": 1}, "/reg_covar", 'beside "classes"'),
    ],
)
def test_a_fault_points_into_the_layout_that_was_sent(fields, pointer, words):
    refused = fault("model", model=twice({"means": TWO_MEANS} | fields))
    assert refused.pointer == "/model/classes/0" + pointer
    assert words in refused.detail


def test_a_long_flat_list_is_held_to_the_limits_under_either_reading():
    flat = {"means": [0] * 20_000, "covariances": 1}
    assert "max_components" in fault("model", model=twice(flat, features="a")).detail
    assert "max_dimensions" in fault("model", model=twice(flat | {"weights": 1})).detail


NUMBERS = st.sampled_from([1.0, 1.0, 2.0, 0.5, 3.0, 0.0, -1.0, 1e-320, 1e308])


def nested(max_dims):
    shapes = array_shapes(min_dims=0, max_dims=max_dims, max_side=3)
    return arrays(float, shapes, elements=NUMBERS).map(np.ndarray.tolist)


CLASSES = st.sampled_from(["covariances", "stddevs"]).flatmap(
    lambda key: st.fixed_dictionaries(
        {"means": nested(2), key: nested(3)},
        optional={
            "weights": nested(1),
            "covariance_type": st.sampled_from(["spherical", "diag", "tied", "full"]),
        },
    )
)
MODELS = st.fixed_dictionaries(
    {"classes": st.lists(CLASSES, min_size=2, max_size=2) | CLASSES.map(lambda one: [one, one])},
    optional={"reg_covar": NUMBERS, "abstain": NUMBERS, "features": st.sampled_from(["a", ["a", "b"]])},
)


@given(MODELS)
@settings(max_examples=200, derandomize=True, deadline=None, database=None)
def test_any_shapes_give_a_valid_model_or_a_pointer_into_the_request(model):
    try:
        spelled = call("model", model=model)
    except RefusalError as refusal:
        place = {"model": model}
        for step in refusal.faults[0].pointer.split("/")[1:]:
            place = place[int(step) if isinstance(place, list) else step]
        return
    assert call("model", model=spelled) == spelled
    for sent, read in zip(model["classes"], spelled["classes"], strict=False):
        assert_array_equal(np.ravel(read["means"]), np.ravel(sent["means"]))


def test_a_long_table_of_points_is_read_whole_and_its_lists_are_let_go():
    points = np.random.default_rng(0).normal(size=(40_000, 2))
    rows = points.tolist()
    request = PosteriorRequest.model_validate({"model": {"preset": "xor"}, "points": rows})
    assert np.array_equal(request.points, points)
    assert not any(rows)


@pytest.mark.parametrize("row", [0, 1, 16_384, 39_999])
@pytest.mark.parametrize(("bad", "within"), [([0, None], "/1"), ([np.nan, 0], "/0"), (7, ""), ([], "")])
def test_a_fault_in_a_long_table_is_pointed_at(row, bad, within):
    points = [[0, 0]] * 40_000
    points[row] = bad
    with pytest.raises(RefusalError) as refusal:
        call("posterior", model={"preset": "xor"}, points=points)
    with pytest.raises(RefusalError) as in_one_piece:
        call("posterior", model={"preset": "xor"}, points=[[0, 0]] * min(row, 1) + [bad, [0, 0]])
    assert refusal.value.faults[0].detail == in_one_piece.value.faults[0].detail
    assert row == 0 or refusal.value.faults[0].pointer == f"/points/{row}{within}"
