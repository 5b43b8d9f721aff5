"""Arcs as the pieces of curve that the quadrature takes, with its nodes solved onto the true boundary."""

import numpy as np

from ..budget import chunks
from ..model.conditional import ConditionalGaussians
from ..numerics.arrays import TINY, Floats, Ints, ragged, runs
from ..numerics.gauss_legendre import DIFFERENTIATION, NODES
from ..planar.arcs import Arcs
from .line_integrals import MAX_LENGTH, Curves

MAX_LEAVES = 2.2  # Speed only: a piece spans about so many leaves, which is seldom too long for its nodes.
MIN_WORK = 20_000  # Speed only: with fewer arcs times Gaussians, a second try costs more than joining saves.


def join_short_arcs(arcs: Arcs, gaussians: ConditionalGaussians) -> Ints:
    """Return the lengths of runs of arcs that are one graph over one axis, and short enough for one piece."""
    if len(arcs) * len(gaussians) < MIN_WORK:
        return np.ones(len(arcs), int)
    max_length = MAX_LENGTH / gaussians.whitening_norm.max()
    boxes = arcs.leaves.box.take(arcs.leaf)
    in_v = arcs.leaves.monotone_in_v[arcs.leaf]
    same_axis = (in_v[1:] == in_v[:-1]) & (in_v[1:] | (boxes.slope[1:] == boxes.slope[:-1]))
    regular = arcs.regular
    first, stop = runs(arcs.continues() & same_axis & regular[1:] & regular[:-1])
    run, _ = ragged(stop - first)

    u, v = abs(boxes.local_step(arcs.chord)) / (2 * boxes.half_size)
    size = np.maximum(np.maximum(u, v) / MAX_LEAVES, np.minimum(np.hypot(*arcs.chord) / max_length, 1))
    # Each run is dealt out evenly to as few pieces as its size allows.
    total = np.add.reduceat(size, first)
    middle = size.cumsum() - size / 2 - (total.cumsum() - total)[run]
    piece = (middle * (np.ceil(total) / np.maximum(total, 1))[run]).astype(int)
    first, stop = runs((run[1:] == run[:-1]) & (piece[1:] == piece[:-1]))
    return stop - first


def as_curves(arcs: Arcs, counts: Ints) -> Curves:
    """Return a piece for each run of so many arcs."""
    last = counts.cumsum() - 1
    first = last - counts + 1
    arc, t = _locate_nodes(arcs, first, counts)
    nodes = np.empty((2, *t.shape))
    for pieces in chunks(len(counts), 2 * len(NODES)):
        solved = arcs.take(arc[:, pieces].ravel()).at(t[:, pieces].ravel())
        nodes[..., pieces] = solved.xy.reshape(2, len(NODES), -1)
    start = arcs.start.xy.take(first, axis=1)
    end = arcs.end.xy.take(last, axis=1)
    off_chord_x, off_chord_y = (nodes - start[:, None]) - NODES[:, None] * (end - start)[:, None]
    bulge = np.where(arcs.leaves.monotone_in_v[arcs.leaf[first]], off_chord_y, off_chord_x)
    direction = arcs.monotone_direction().take(first, axis=1)
    node_error = np.maximum.reduceat(arcs.point_error(), first, axis=1)
    # A piece that spans too few numbers to be split is taken as its chord, and its bulge as an error.
    divisible = arcs.divisible()[first] | (counts > 1)
    if not divisible.all():
        node_error += ~divisible * abs(direction) * abs(bulge).max(axis=0)
        bulge *= divisible
    return Curves(
        start,
        end,
        arcs.decisions.take(first, axis=1),
        direction=direction,
        bulge=bulge,
        # The rates come from the polynomial through the points, so that they share the points' rounding.
        bulge_rate=DIFFERENTIATION @ bulge,
        node_error=node_error,
        divisible=divisible,
    )


def _locate_nodes(arcs: Arcs, first: Ints, counts: Ints) -> tuple[Ints, Floats]:
    """Return the arc that holds each node, and its t there, as (nodes, pieces)."""
    boxes = arcs.leaves.box.take(arcs.leaf)
    du, dv = abs(boxes.local_step(arcs.chord))
    along_axis = np.where(arcs.leaves.monotone_in_v[arcs.leaf], du, dv) + TINY
    piece, rank = ragged(counts)
    lengths = np.zeros((counts.max(), len(counts)))
    lengths[rank, piece] = along_axis
    ends = lengths.cumsum(axis=0)
    places = NODES[:, None] * ends[-1]
    rank = (places[:, None] > ends).sum(axis=1)
    arc = first + rank
    return arc, 1 - (ends[rank, np.arange(len(counts))] - places) / along_axis[arc]
