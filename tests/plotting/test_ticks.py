from decimal import Decimal

import pytest

from bayes_boundary.plotting.ticks import Scale


@pytest.mark.parametrize(
    ("low", "high", "labels", "note"),
    [
        (-2.6, 4.2, "−2 0 2 4", ""),
        (0.1, 0.3, "0.10 0.15 0.20 0.25 0.30", ""),
        (0, 50_000, "0 10000 20000 30000 40000 50000", ""),
        (-1e-9, 3e-9, "−1e−9 0 1e−9 2e−9 3e−9", ""),
        (0, 1.7e308, "0 5e307 1e308 1.5e308", ""),
        (1e9 - 1, 1e9 + 2, "−1 0 1 2", "+1e9"),
        (-123_456_703, -123_456_700, "−3 −2 −1 0", "−123456700"),
    ],
)
def test_labels_are_round_and_short(low, high, labels, note):
    scale = Scale(Decimal(low), Decimal(high))
    assert (" ".join(scale.ticks(5).values()), scale.note) == (labels, note)


def test_labels_lie_at_their_values():
    assert Scale(Decimal(-1), Decimal(7)).ticks(4) == {0.125: "0", 0.375: "2", 0.625: "4", 0.875: "6"}


def test_the_shortest_axis_has_two_labels():
    assert len(Scale(Decimal(-3), Decimal(4)).ticks(0.5)) >= 2
