"""The geometry of points and straight segments in the plane. Points have shape (2, …)."""

import numpy as np

from .arrays import TINY, Floats, Ints


def dot(first: Floats, second: Floats) -> Floats:
    """Return the dot products of vectors."""
    products: Floats = first[0] * second[0] + first[1] * second[1]
    return products


def cross(first: Floats, second: Floats) -> Floats:
    """Return the cross products of vectors, which are positive if the second points left of the first."""
    products: Floats = first[0] * second[1] - first[1] * second[0]
    return products


def distance_from_origin(starts: Floats, ends: Floats) -> Floats:
    """Return the distance from the origin to the nearest point of each segment."""
    chords = ends - starts
    nearest = starts - (dot(starts, chords) / (dot(chords, chords) + TINY)).clip(-1, 0) * chords
    return np.sqrt(dot(nearest, nearest))


def morton_order(points: Floats) -> Ints:
    """Return the order of points (2, n) along the Z-order curve, which keeps neighbours close."""
    shares = (points - points.min(axis=1, keepdims=True)) / (np.ptp(points, axis=1).max() + TINY)
    x, y = (255 * shares).astype(np.uint8)
    interleaved = np.stack([np.unpackbits(x), np.unpackbits(y)], axis=1)
    return np.packbits(interleaved).view(">u2").argsort(kind="stable")
