"""Parallelograms with vertical sides, and their own coordinates."""

from dataclasses import dataclass

import numpy as np

from .arrays import EPSILON, Floats
from .columns import Columns


@dataclass
class Parallelograms(Columns):
    """Each has the coordinates u = x − centre x and v = y − centre y − slope × u.

    In them it is the rectangle |u| ≤ half-width, |v| ≤ half-height. Here, as everywhere inside the planar
    engine, points have shape (2, n).
    """

    centre: Floats  # (2, n)
    slope: Floats
    half_size: Floats  # (2, n): the half-width and the half-height

    def local(self, points: Floats) -> Floats:
        """Return u and v of one point for each parallelogram."""
        return self.local_step(points - self.centre)

    def local_step(self, steps: Floats) -> Floats:
        """Return the changes in u and v that these steps in x and y make."""
        dx, dy = steps
        return np.array([dx, dy - self.slope * dx])

    def enclose(self, inner: Parallelograms) -> tuple[Floats, Floats]:
        """Return the centres and half-sizes of rectangles in u and v that hold the inner parallelograms.

        Both are (2, n), with each of these parallelograms scaled to [−1, 1]².
        """
        half_width, half_height = inner.half_size
        half_size = np.array([half_width, half_height + abs(inner.slope - self.slope) * half_width])
        return self.local(inner.centre) / self.half_size, half_size / self.half_size

    def resolution(self, points: Floats) -> Floats:
        """Return the rounding of u and of v at one point for each parallelogram."""
        x, y = abs(points)
        return EPSILON * np.array([x, y + abs(self.slope) * x])

    def per_half_size(self, gradient: Floats) -> Floats:
        """Return a gradient in x and y as the changes over the half-width and over the half-height."""
        along_x, along_y = gradient
        half_width, half_height = self.half_size
        return np.array([(along_x + self.slope * along_y) * half_width, along_y * half_height])

    @property
    def extent(self) -> Floats:
        """The width and height of each one's bounding rectangle, as (2, n)."""
        half_width, half_height = self.half_size
        return 2 * np.array([half_width, half_height + abs(self.slope) * half_width])

    @property
    def diameter(self) -> Floats:
        """The longer side of each one's bounding rectangle."""
        longer: Floats = self.extent.max(axis=0)
        return longer
