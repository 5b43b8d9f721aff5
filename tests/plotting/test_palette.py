from itertools import permutations

from bayes_boundary.plotting.palette import styles
from tests.plotting.pictures import BLUE, GREEN, ORANGE, RED


def colours(*names):
    return [style.colour for style in styles(list(names))]


def test_unnamed_classes_take_the_colours_in_order():
    assert colours(*"01234567") == [BLUE, ORANGE, GREEN, "#cc79a7", "#56b4e9", RED, "#f0e442", "#555555"]


def test_a_class_named_for_a_colour_gets_it():
    assert colours("Red", "blue", "x", "orange") == [RED, BLUE, GREEN, ORANGE]


def test_no_other_class_takes_a_named_colour():
    for names in permutations(["red", "RED", "blue", "orange", "a", "b"]):
        assert len(set(colours(*names))) == 6


def test_colours_and_markers_differ_among_64_classes():
    found = styles([*map(str, range(63)), "blue"])
    assert len({style.colour for style in found}) == 64
    assert len({(style.shape, style.fill) for style in found}) == 64
