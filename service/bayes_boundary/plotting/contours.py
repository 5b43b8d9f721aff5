"""The artists of the contours layer: matplotlib's labelled lines, with the labels where there is room."""

from collections.abc import Iterator

import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.contour import ContourSet

from ..engine import budget
from ..engine.numerics.arrays import Floats
from .layers import VALUE_SIZE, contour_pen, strokes
from .numerals import typeset_number
from .page import Page
from .scene import Contours, Scene

# Lengths, in font sizes.
MIN_LINE_LENGTH = 8  # A shorter line has no label.
MIN_CLEARANCE = 0.4  # from a label's middle line to other lines and points
LABEL_REACH = 1.0  # from a label's centre to its end
LABEL_GAP = 0.3  # from its end to its line

LABELS_PER_LEVEL = 4
CANDIDATES = 50  # the places along a line that a label tries
MAX_AVOIDED_POINTS = 1000  # Speed only: in a crowd no place is free of points.


def contours(found: Contours, scene: Scene, page: Page) -> list[Artist]:
    """Return the lines, with their levels written in gaps along the longest."""
    pen = contour_pen(page.looks)
    by_level = {level: lines for level, lines in sorted(found.lines.items()) if lines}
    if not by_level:
        return [strokes([], pen)]
    drawn = ContourSet(
        page.axes, list(by_level), list(by_level.values()), colors=pen["color"], linewidths=pen["linewidth"]
    )
    labels = drawn.clabel(
        manual=list(_label_places(found, scene, page)),
        fmt=typeset_number,
        fontsize=VALUE_SIZE * page.em,
        inline_spacing=LABEL_GAP * page.em * page.pixels_per_point,
    )
    artists: list[Artist] = [drawn, *labels]
    drawn.remove()  # It leaves the axes for its layer, and the labels go with it.
    for artist in artists:
        artist.axes = page.axes
    return artists


def _label_places(found: Contours, scene: Scene, page: Page) -> Iterator[tuple[float, float]]:
    """Yield the point of each long line that is furthest from all else.

    matplotlib's own choice sees only the contours, so the boundary and the points would strike labels out.
    """
    frame_size = page.frame_size / page.em

    def in_font_sizes(points: Floats) -> Floats:
        scaled: Floats = (points - scene.window.low) / scene.window.size * frame_size
        return scaled

    own = {
        level: [shapely.LineString(in_font_sizes(line)) for line in lines]
        for level, lines in found.lines.items()
    }
    others = [*(scene.boundary or []), *(scene.densities or []), *(scene.rule.lines if scene.rule else [])]
    obstacles = [shapely.LineString(in_font_sizes(line)) for line in others]
    obstacles.append(shapely.box(0, 0, *frame_size).exterior)
    if scene.samples and len(scene.samples.points) <= MAX_AVOIDED_POINTS:
        obstacles.extend(shapely.points(in_font_sizes(scene.samples.points)))
    for level, lines in own.items():
        rivals = [line for other in own.keys() - {level} for line in own[other]]
        for line in sorted(lines, key=shapely.length, reverse=True)[:LABELS_PER_LEVEL]:
            budget.current().checkpoint()
            if line.length < MIN_LINE_LENGTH:
                break
            along = np.linspace(LABEL_REACH, line.length - LABEL_REACH, CANDIDATES)
            ends = shapely.line_interpolate_point(line, along[:, None] + (-LABEL_REACH, LABEL_REACH))
            spans = shapely.shortest_line(ends[:, 0], ends[:, 1])
            clearance = shapely.distance(spans, shapely.GeometryCollection(obstacles + rivals))
            best = clearance.argmax()
            if clearance[best] >= MIN_CLEARANCE:
                obstacles.append(spans[best].buffer(MIN_CLEARANCE))
                centre = shapely.get_coordinates(line.interpolate(along[best]))[0]
                yield tuple(scene.window.from_unit(centre / frame_size))
