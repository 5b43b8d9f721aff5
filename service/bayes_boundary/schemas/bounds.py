"""The `bounds` of a request and of its answer: the window that a planar answer covers."""

import math
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, Field

from ..engine.model.window import Window
from ..engine.numerics.arrays import Floats
from .fields import InvalidError, Strict


def _ascending(ends: list[float]) -> list[float]:
    if not ends[0] < ends[1]:
        raise InvalidError("Give [low, high], with low below high.")
    if not math.isfinite(ends[1] - ends[0]):
        raise InvalidError("The width overflows float64. Narrow it.")
    return ends


Interval = Annotated[list[float], Field(min_length=2, max_length=2), AfterValidator(_ascending)]


class PlotBounds(Strict):
    """The window. A plot of one dimension needs only x."""

    x: Interval = Field(description="[low, high] on the first coordinate.")
    y: Interval | None = Field(None, description="[low, high] on the second coordinate.")

    def window(self, dimension: int) -> Window:
        if dimension == 2 and self.y is None:
            raise InvalidError('A planar window needs "y": [low, high] too.', "bounds")
        low, high = np.array([self.x, self.y][:dimension]).T
        return Window(low, high)


class Bounds(PlotBounds):
    """The window, as [low, high] on each axis."""

    y: Interval = Field(description="[low, high] on the second coordinate.")


@dataclass
class Extent:
    """A rectangle of the plane."""

    x: Annotated[list[float], Field(description="[low, high] along x.")]
    y: Annotated[list[float], Field(description="[low, high] along y.")]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        """Return [x, y], which is how npz holds it."""
        return np.array([self.x, self.y], dtype)


UsedBounds = Annotated[Extent, Field(description="The window that was used.")]
