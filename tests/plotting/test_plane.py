import math

import numpy as np
import pytest

from tests.plotting.pictures import (
    BLUE,
    GREEN,
    INK,
    ORANGE,
    PAIR,
    SQUARE,
    WHITE,
    Picture,
    draw,
    matches,
    model,
    tint,
)


def test_shading_is_a_class_tint_where_it_is_sure_and_pale_at_a_toss_up():
    picture = Picture.of(model=model((-2, -2), (2, 2)), layers=["posterior"])
    assert matches(picture.at(-3, -1), tint(BLUE))
    assert matches(picture.at(1, 3), tint(ORANGE))
    assert picture.at(1, -1).min() > 225


def test_regions_follow_the_costs():
    picture = Picture.of(model=PAIR | {"costs": [[0, math.exp(4)], [1, 0]]}, layers=["regions"])
    assert matches(picture.at(0.95, 0), tint(BLUE))
    assert matches(picture.at(1.05, 0), tint(ORANGE))


def test_a_hole_in_a_region_stays_open():
    nested = {"classes": [{"means": [[0, 0]], "covariances": variance} for variance in (4, 0.5)]}
    picture = Picture.of(model=nested, layers=["regions"])
    assert matches(picture.at(0, 0), tint(ORANGE))
    assert matches(picture.at(3, 3), tint(BLUE))


def test_the_lines_are_those_of_the_boundary_route(server):
    request = {"model": {"preset": "esl-book"}, "bounds": {"x": [-2.6, 4.2], "y": [-2, 2.9]}}
    picture = Picture(server.post("plot", **request, layers=["boundary"]).content, request["bounds"])
    lines = server.post("boundary", **request).json()["lines"]
    assert all(picture.shows(INK, *point) for line in lines for point in line["points"][::10])
    assert matches(picture.at(0, -1), WHITE)


def test_the_samples_are_those_of_the_samples_route(server):
    drawn = server.post("samples", model=PAIR, seed=0).json()
    own = server.post("plot", model=PAIR, points=drawn["points"], labels=drawn["labels"])
    assert server.post("plot", model=PAIR).content == own.content


def test_a_point_keeps_its_class_colour_when_other_classes_have_none():
    picture = Picture.of(
        model=model((0, 0), (1, 0), (0, 1)), points=[[3, -2]], labels=[2], layers=["samples"]
    )
    assert picture.shows(GREEN, 3, -2)
    assert not matches(picture.frame, BLUE).any()


def test_points_outside_the_window_are_left_out():
    far = draw("png", bounds=SQUARE, points=[[0, 0], [1e308, 0], [0, -4.01]], labels=[0, 1, 1])
    assert far == draw("png", bounds=SQUARE, points=[[0, 0]], labels=[0])


def test_no_class_buries_another_in_a_crowd():
    frame = Picture.of(model=model((0, 0), (0, 0)), samples={"n": 50_000}, layers=["samples"]).frame
    core = frame[len(frame) // 2 - 30 :, frame.shape[1] // 2 - 30 :][:60, :60]
    assert 0.4 < np.mean(core[..., 2] > core[..., 0]) < 0.6


def test_means_are_marked_only_when_asked_for():
    assert Picture.of(layers=["means"]).shows(ORANGE, 2, 0)
    assert matches(Picture.of(layers=[]).frame[3:-3, 3:-3], WHITE).all()


@pytest.mark.parametrize(
    ("origin", "unit"), [((0, 0), (1e-9, 1e9)), ((1e9, -1e9), (1, 1)), ((0, 0), (1e150, 1))]
)
def test_units_and_origin_do_not_move_the_boundary(origin, unit):
    origin, unit = np.array(origin, float), np.array(unit, float)
    moved = model((origin - unit).tolist(), (origin + unit).tolist(), variance=[np.diag(unit**2).tolist()])
    bounds = dict(zip("xy", np.column_stack([origin - 4 * unit, origin + 4 * unit]).tolist(), strict=True))
    picture = Picture(draw("png", model=moved, bounds=bounds))
    assert picture.shows(INK, 3, -3)
    assert matches(picture.at(3.5, 3.5), tint(ORANGE))
