"""The log densities of planar Gaussians, in the form that margins evaluate: affine maps of (x, y, 1)."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats
from .gaussians import Gaussians

COMPACT = 40.0  # whitened units between the means, beyond which dropping a shared square would lose digits


class Quadratics(NamedTuple):
    """log density = log peak + row 0 − Σ (rows from 3 on)², up to a part that all the Gaussians share.

    Rows 1 and 2 are its gradient. A point is whitened before it is squared, because an expanded
    quadratic would lose the digits of a narrow Gaussian.
    """

    maps: Floats  # (rows, gaussians, 3)
    precisions: Floats  # (3, gaussians): xx, yy, xy; empty if all are equal
    unseen: float  # the size of what cancels within row 0


def quadratics(gaussians: Gaussians) -> Quadratics:
    whiteners = gaussians.whiteners.swapaxes(0, 1) * 0.5**0.5
    centre = gaussians.means[0]
    offsets = (whiteners * (gaussians.means - centre)).sum(axis=2)
    # Where all whiten an axis alike, −(z − offset)² is −z², which cancels in any margin, plus a linear part.
    # Without that square, a boundary keeps its digits however far it runs from the means.
    shared = (whiteners == whiteners[:, :1]).all(axis=(1, 2)) & (abs(offsets).max(axis=1) <= COMPACT)
    slopes, own = 2 * offsets[shared].T @ whiteners[shared, 0], whiteners[~shared]

    maps = np.zeros((3 + len(own), len(gaussians), 3))
    maps[0, :, :2], maps[1:3, :, 2] = slopes, slopes.T
    maps[0, :, 2] = -(slopes @ centre) - np.square(offsets[shared]).sum(axis=0)
    unseen = float((abs(slopes) @ abs(centre - centre.clip(0, 1))).max())
    if not len(own):
        return Quadratics(maps, np.empty((0, len(gaussians))), unseen)
    maps[3:, :, :2], maps[3:, :, 2] = own, -(own * gaussians.means).sum(axis=2)
    maps[1:3] -= 2 * np.einsum("rgd,rgk->dgk", own, maps[3:])
    precisions = np.empty((0, len(gaussians))) if gaussians.tied else -maps[[1, 2, 1], :, [0, 1, 1]]
    return Quadratics(maps, precisions, unseen)
