"""The tolerance at each place, which near a thin Gaussian is measured against that Gaussian.

A line that is off by e standard deviations, at r of them from a mean, misplaces about e exp(−r²/2) of that
Gaussian. So e may be η exp(r²/4) there. A lighter Gaussian gets a larger η, and the mean η is a multiple of
the tolerance. The offset is also kept under r / 4, so that the two sides of a thin region cannot cross.
"""

import numpy as np
import shapely

from ..budget import chunks
from ..model.conditional import ConditionalGaussians
from ..numerics.arrays import TINY, Floats, Ints
from ..numerics.segments import distance_from_origin

MEAN_OFFSET = (
    100.0  # Promise: the mean η over the tolerance. A line then misplaces about 20 tolerances of mass.
)
MAX_RELATIVE_OFFSET = 0.25  # Promise: the most that e is of r, or of 1 if that is more.


class LocalTolerance:
    def __init__(self, gaussians: ConditionalGaussians, masses: Floats, tolerance: float) -> None:
        """The masses are the Gaussians' probabilities, up to a factor."""
        self.widest = tolerance
        self._gaussians = gaussians
        roots = np.sqrt(masses / masses.sum()) + TINY
        self._offsets = np.minimum(MEAN_OFFSET * tolerance / (roots * roots.sum()), MAX_RELATIVE_OFFSET)
        whole = tolerance * gaussians.whitening_norm  # in standard deviations
        self._thin = (self._offsets < whole).nonzero()[0]
        # Beyond so many standard deviations, a Gaussian asks for no less than the whole tolerance.
        reach = np.maximum(
            2 * np.sqrt(np.log(np.maximum(whole / self._offsets, 1))), whole / MAX_RELATIVE_OFFSET
        )
        self._tree = _bounding_tree(gaussians, self._thin, reach[self._thin]) if len(self._thin) else None

    def along(self, starts: Floats, ends: Floats) -> Floats:
        """Return the least tolerance along each segment."""
        tolerances = np.full(starts.shape[1], self.widest)
        if self._tree is None:
            return tolerances
        low, high = np.minimum(starts, ends), np.maximum(starts, ends)
        for rows in chunks(len(tolerances), len(self._thin) // 64):
            segment, found = self._tree.query(shapely.box(*low[:, rows], *high[:, rows]))
            segment += rows.start
            gaussian = self._thin[found]
            start, end = (points.take(segment, axis=1) for points in (starts, ends))
            r = distance_from_origin(
                self._gaussians.whiten(gaussian, start), self._gaussians.whiten(gaussian, end)
            )
            offsets = self._offsets[gaussian] * np.exp(np.minimum(r * r / 4, 100))
            offsets = np.minimum(offsets, MAX_RELATIVE_OFFSET * np.maximum(r, 1))
            np.minimum.at(tolerances, segment, offsets * self._deviation_across(gaussian, end - start))
        return tolerances

    def _deviation_across(self, gaussian: Ints, chords: Floats) -> Floats:
        """Return each Gaussian's standard deviation across its chord, or its least if the chord is 0."""
        dx, dy = chords
        deviation_x, deviation_y = self._gaussians.deviations.take(gaussian, axis=1)
        spread = np.hypot(
            deviation_x * (dy - self._gaussians.regression_slopes[gaussian] * dx), deviation_y * dx
        )
        across: Floats = spread / (np.hypot(dx, dy) + TINY)
        return np.maximum(across, 1 / self._gaussians.whitening_norm[gaussian], out=across)


def _bounding_tree(gaussians: ConditionalGaussians, index: Ints, reach: Floats | float) -> shapely.STRtree:
    """Return a spatial index of rectangles that hold these Gaussians out to so many deviations."""
    means = gaussians.means.take(index, axis=1)
    spans = reach * gaussians.marginal_deviations.take(index, axis=1)
    return shapely.STRtree(shapely.box(*(means - spans), *(means + spans)))
