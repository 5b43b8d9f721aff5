"""Step 5: from chains of arcs to lines that share their junctions and have no needless vertices."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely

from ..numerics.arrays import Floats, Ints, Mask, follow_links, ragged, runs
from ..numerics.columns import Columns
from .arcs import Arcs
from .endpoints import Endpoints, chain_ends, snap_endpoints
from .frame import Frame

MAX_RELATIVE_SLACK = 1 / 200  # Promise: simplifying moves a line by at most this share of its length.
SHORT_RUN = 100  # Promise: a run of under so many slacks is not worth the two vertices at its ends.


@dataclass(frozen=True)
class Polyline:
    """Walking along it, with x to the right and y up, decision `left` is on the left."""

    left: int
    right: int
    points: Floats  # (n, 2), as everywhere outside the planar engine

    @property
    def closed(self) -> bool:
        return bool((self.points[0] == self.points[-1]).all())


@dataclass
class Vertices(Columns):
    xy: Floats  # (2, n)
    tolerance: Floats  # of the segment that starts there
    regular: Mask  # whether that segment's leaf is regular


@dataclass
class Chains:
    """Lines as runs of vertices."""

    vertices: Vertices
    counts: Ints  # of each one's vertices
    decisions: Ints  # (2, chains): on the left and on the right

    @property
    def offsets(self) -> Ints:
        """Where each chain's vertices start, and where the last one's stop."""
        return np.concatenate([[0], self.counts.cumsum()])

    def sum_over_segments(self, values: Floats) -> Floats:
        """Return each chain's sum of values that belong to the steps from one vertex to the next."""
        padded = np.append(values, 0)
        padded[self.offsets[1:] - 1] = 0
        return np.add.reduceat(padded, self.offsets[:-1])


class ChainCollector:
    """Keeps the vertices of batches of arcs, and joins them at the end."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._vertices: list[Vertices] = []
        self._counts: list[Ints] = []
        self._starts: list[Endpoints] = []
        self._ends: list[Endpoints] = []

    @property
    def vertex_count(self) -> int:
        return sum(map(len, self._vertices))

    def add(self, arcs: Arcs, tolerances: Floats) -> None:
        """Keep the vertices of these arcs, with each arc's tolerance."""
        first, stop = arcs.chains()
        chain, rank = ragged(stop - first + 1)
        arc = np.minimum(first[chain] + rank, stop[chain] - 1)
        is_last = first[chain] + rank == stop[chain]
        xy = np.where(is_last, arcs.end.xy.take(arc, axis=1), arcs.start.xy.take(arc, axis=1))
        self._vertices.append(Vertices(self._frame.extend(xy), tolerances[arc], arcs.regular[arc]))
        self._counts.append(stop - first + 1)
        starts, ends = chain_ends(arcs)
        self._starts.append(starts)
        self._ends.append(ends)

    def join(self, max_gap: float) -> Chains:
        """Return lines that are closed, or end on the frame or at junctions that they share exactly."""
        starts = Endpoints.concatenate(self._starts)
        pieces = Chains(Vertices.concatenate(self._vertices), np.concatenate(self._counts), starts.decisions)
        endpoints = Endpoints.concatenate([starts, *self._ends])
        cluster, radius = snap_endpoints(endpoints, self._frame, max_gap)
        places = self._frame.extend(endpoints.xy)
        start, end = cluster.reshape(2, -1)

        # A piece that never leaves its cluster is rounding, such as a diagonal pair where four classes meet.
        kept = ((start != end) | ~_is_within(pieces, 2 * radius.take(start, axis=1))).nonzero()[0]
        decisions = pieces.decisions.take(kept, axis=1)
        following = _continuations(start[kept], end[kept], decisions, self._frame.touches(places))
        lines: list[Ints] = [kept[line] for line in follow_links(following)]
        first = np.array([line[0] for line in lines], int)
        last = np.array([line[-1] for line in lines], int)
        joined = Chains(*_concatenate(pieces, lines), pieces.decisions.take(first, axis=1))
        joined.vertices.xy[:, joined.offsets[:-1]] = places.take(start[first], axis=1)
        joined.vertices.xy[:, joined.offsets[1:] - 1] = places.take(end[last], axis=1)
        return joined


def _is_within(pieces: Chains, size: Floats) -> Mask:
    """Return whether each piece is no larger than this size (2, n), nor than half its tolerance."""
    first = pieces.offsets[:-1]
    highest = np.maximum.reduceat(pieces.vertices.xy, first, axis=1)
    lowest = np.minimum.reduceat(pieces.vertices.xy, first, axis=1)
    tolerance = np.minimum.reduceat(pieces.vertices.tolerance, first)
    return np.asarray((highest - lowest <= np.minimum(size, tolerance / 2)).all(axis=0))


def _continuations(start: Ints, end: Ints, decisions: Ints, on_frame: Mask) -> list[int]:
    """Return for each piece one with the same decisions that starts in the cluster where it ends, or −1."""
    lefts, rights = decisions.tolist()
    leaving = defaultdict(list)
    for piece, (cluster, left, right) in enumerate(zip(start.tolist(), lefts, rights, strict=True)):
        if not on_frame[cluster]:
            leaving[cluster, left, right].append(piece)
    following = []
    for key in zip(end.tolist(), lefts, rights, strict=True):
        following.append(leaving[key].pop() if leaving[key] else -1)
    return following


def _concatenate(pieces: Chains, lines: list[Ints]) -> tuple[Vertices, Ints]:
    """Return the vertices of each line's pieces in turn, and how many each line has."""
    piece = np.concatenate([np.empty(0, int), *lines])
    owner, rank = ragged(pieces.counts[piece])
    line, _ = ragged(np.array([len(own) for own in lines], int))
    return pieces.vertices.take(pieces.offsets[piece][owner] + rank), np.bincount(line[owner])


def simplify(lines: Chains, share: float) -> Mask:
    """Return a mask of the vertices that Douglas–Peucker keeps, within this share of their tolerances."""
    vertices = lines.vertices
    line, _ = ragged(lines.counts)
    steps = np.hypot(*np.diff(vertices.xy))
    length = lines.sum_over_segments(steps)
    slack = np.minimum(share * vertices.tolerance, MAX_RELATIVE_SLACK * length[line])
    # shapely takes one slack for a line, so each run of segments with about the same is a line to it.
    segment = (line[1:] == line[:-1]).nonzero()[0]
    first, stop = _runs_of_like_slack(slack[segment], steps[segment], np.diff(segment) == 1)
    run, rank = ragged(stop - first + 1)
    vertex = segment[first][run] + rank
    # The third coordinate carries each vertex's index through.
    shapes = shapely.linestrings(*vertices.xy.take(vertex, axis=1), vertex, indices=run)
    simplified = shapely.simplify(shapes, np.minimum.reduceat(slack[segment], first), preserve_topology=False)
    _, _, index = shapely.get_coordinates(simplified, include_z=True).T
    kept = np.zeros(len(vertices), bool)
    kept[index.astype(int)] = True
    kept[lines.offsets[:-1]] = kept[lines.offsets[1:] - 1] = True
    return kept


def _runs_of_like_slack(slack: Floats, lengths: Floats, continues: Mask) -> tuple[Ints, Ints]:
    """Return the starts and stops of runs of segments whose slacks are within a factor of 4.

    The ends of a run are always kept. So a short run between two stricter ones joins the laxer of them.
    """
    level = np.frexp(slack)[1] // 2
    while True:
        first, stop = runs(continues & (level[1:] == level[:-1]))
        joined = continues[stop[:-1] - 1]
        inner = (joined[:-1] & joined[1:]).nonzero()[0] + 1
        if not len(inner):
            return first, stop
        own = level[first]
        laxer_neighbour = np.maximum(own[inner - 1], own[inner + 1])
        short = np.add.reduceat(lengths, first)[inner] < SHORT_RUN * slack[first[inner]]
        merging = short & (own[inner] > laxer_neighbour)
        if not merging.any():
            return first, stop
        own[inner[merging]] = laxer_neighbour[merging]
        level = own.repeat(stop - first)


def to_polylines(lines: Chains, kept: Mask, frame: Frame) -> list[Polyline]:
    """Return the lines through the kept vertices in the model's coordinates, without the degenerate ones."""
    points = frame.to_model(lines.vertices.xy)
    found = []
    for (left, right), (start, stop) in zip(
        lines.decisions.T.tolist(), pairwise(lines.offsets.tolist()), strict=True
    ):
        line = Polyline(left, right, points[start:stop][kept[start:stop]])
        if not (line.closed and _is_degenerate(line, lines.vertices.take(np.arange(start, stop)))):
            found.append(line)
    return found


def _is_degenerate(ring: Polyline, vertices: Vertices) -> bool:
    """Return whether a closed line has no inside, or is a sliver.

    A region thinner than the smallest cells shows as a row of slivers, wherever corners happen to fall in it.
    """
    if len(ring.points) < 4 or not np.ptp(ring.points, axis=0).all():
        return True
    if vertices.regular.all():
        return False
    return bool(
        shapely.buffer(shapely.polygons(vertices.xy.T), -vertices.tolerance.min() / 2, quad_segs=1).is_empty
    )
