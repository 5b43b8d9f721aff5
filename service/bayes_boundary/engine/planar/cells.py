"""The cells of the subdivision: trapezoids with vertical sides.

They start as rectangles. A cut along a tilted needle slants their tops and bottoms, and splitting keeps that.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from ..numerics.arrays import Floats, Mask
from ..numerics.columns import Columns
from ..numerics.parallelograms import Parallelograms

# Cells split a little off centre, so that the boundaries of symmetric models miss their edges and corners.
SKEW_X = 0.0271828
SKEW_Y = -0.0314159


@dataclass
class Cells(Columns):
    """Each field is (2, n), for the left side and the right side."""

    x: Floats
    bottom: Floats
    top: Floats

    @classmethod
    def rectangles(cls, low: Floats, high: Floats) -> Self:
        """Return the cells between these corners, which are (2, n) each."""
        (left, bottom), (right, top) = low, high
        return cls(np.array([left, right]), np.array([bottom, bottom]), np.array([top, top]))

    def boxes(self) -> Parallelograms:
        """Return the parallelograms that hold the cells, and run along their middle lines."""
        left, right = self.x
        heights = self.top - self.bottom
        left_middle, right_middle = self.bottom + heights / 2
        width = right - left
        rise = right_middle - left_middle
        centre = np.array([left + width / 2, left_middle + rise / 2])
        return Parallelograms(centre, rise / width, np.array([width, np.maximum(*heights)]) / 2)

    def corners(self) -> Floats:
        """Return the corners as (coordinate, bottom or top, left or right, n)."""
        return np.array([[self.x, self.x], [self.bottom, self.top]])

    def split(self, per_axis: int, axes: Mask) -> Cells:
        """Return `per_axis` squared children of each cell in turn, cut along these axes (2, n)."""
        split_u, split_v = axes
        across, up = _child_shares(per_axis).take(split_u * (1 + split_v), axis=2)
        left_and_right = np.array([self.x, self.bottom, self.top]).swapaxes(0, 1)
        x, bottom, top = interpolate(left_and_right[:, :, None, :, None], across)
        child_bottom, child_top = interpolate((bottom, top), up[:, None]).reshape(2, 2, -1)
        return Cells(x.reshape(2, -1), child_bottom, child_top)

    def between(self, shares: Floats) -> Cells:
        """Return the part of each cell between two shares of its width, which are (2, n)."""
        return Cells(*(interpolate(field, shares) for field in (self.x, self.bottom, self.top)))


class CellShapes(NamedTuple):
    """What the tests of a batch of cells need to know about them."""

    box: Parallelograms
    extent: Floats  # (2, n): the width and height of its bounding rectangle
    diameter: Floats  # the longer of the two
    rounding: Floats  # (2, n): of u and of v, with the box scaled to [−1, 1]²
    taper: Floats  # the slope of its top edge, in the same coordinates

    @classmethod
    def of(cls, cells: Cells, boxes: Parallelograms) -> Self:
        """Return the shapes of cells, given their boxes."""
        extent = boxes.extent
        left_height, right_height = cells.top - cells.bottom
        taper = (right_height - left_height) / (2 * np.maximum(left_height, right_height))
        return cls(
            boxes, extent, np.maximum(*extent), boxes.resolution(boxes.centre) / boxes.half_size, taper
        )


def interpolate(ends: Floats | tuple[Floats, Floats], share: Floats) -> Floats:
    """Return the value at this share of the way. It is exact at both ends, and where the two are equal."""
    start, end = ends
    return np.where(share == 1, end, start + share * (end - start))


@cache
def _child_shares(per_axis: int) -> Floats:
    """Return where children start and end in their parent, as (across or up, start or end, layout, child).

    The layouts are one column, one row, and a square.
    """
    count = per_axis**2
    columns = np.array([[1], [count], [per_axis]])
    row, column = np.divmod(np.arange(count), columns)
    ends = np.array([0, 1])[:, None, None]
    shares = np.array([(column + ends) / columns, (row + ends) / (count // columns)])
    skews = np.array([SKEW_X, SKEW_Y])[:, None, None, None]
    skewed: Floats = shares + skews * shares * (1 - shares)
    return skewed
