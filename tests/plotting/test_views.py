import numpy as np
import pytest

from tests.plotting.pictures import BLUE, Picture, draw, model, texts

BODY = model((0, 0, 0), (2, 1, 3)) | {"features": ["height", "weight", "age"]}


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ({"axes": ["age", "height"]}, {"age", "height", "Marginal of 2 of the 3 features"}),
        ({"axes": [2, 0], "at": [7, -1.25, 7]}, {"age", "height", "Slice at weight = −1.25"}),
        (
            {"basis": [[1, -0.5, 0], [0, 0, 2]]},
            {"z0 = height − 0.5 weight", "z1 = 2 age", "Projection of 3 features onto a plane"},
        ),
        ({"basis": [[-2, -1, 3e-7]]}, {"z0 = −2 height − weight + 3×10⁻⁷ age"}),
        ({"basis": [[1, 1, 0]], "at": [1, 2, 3]}, {"Slice through height = 1, weight = 2, age = 3"}),
        (None, {"Projection of 3 features onto their best plane"}),
    ],
)
def test_a_view_says_what_it_is(view, expected):
    assert expected <= set(texts(model=BODY, view=view))


def test_a_plot_of_many_dimensions_takes_the_best_plane():
    assert draw("png", model=BODY) == draw("png", model=BODY, view={"basis": "auto"})


def test_points_of_the_models_width_are_projected():
    view = {"basis": [[1, 1, 0], [0, 0, -1]]}
    assert Picture.of(model=BODY, view=view, points=[[1, 2, 3]], labels=[0], layers=["samples"]).shows(
        BLUE, 3, -3
    )


def test_the_samples_of_a_view_are_those_of_the_samples_route(server):
    request = {"model": BODY, "view": {"basis": "auto"}, "bounds": {"x": [-9, 9], "y": [-9, 9]}}
    drawn = server.post("samples", model=BODY, view=request["view"], seed=0).json()
    own = server.post("plot", **request, points=drawn["points"], labels=drawn["labels"])
    assert np.array_equal(
        *(Picture(answer.content).pixels for answer in (own, server.post("plot", **request)))
    )
