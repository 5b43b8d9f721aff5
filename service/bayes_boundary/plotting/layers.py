"""The artists of each layer. Their sizes follow the font size, as the text's do."""

from collections.abc import Iterator
from math import ceil, log10
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.text import Text

from ..engine.model.window import Window
from ..engine.numerics.arrays import Floats
from .numerals import typeset_number
from .page import Page
from .palette import BLACK, TINT, WHITE, Style, blend
from .scene import UNLABELLED, Ellipses, Lines, Looks, Marks

type Pen = dict[str, Any]  # keywords that `Line2D` and `LineCollection` both take

NEUTRAL = Style("#8c8c8c", "o", 0.85, "full")  # for unlabelled points, and keys that stand for every class
CONTOUR_COLOUR = "#444444"
RULE_COLOUR = "#8b1a6b"
DASHES = (0, (3.2, 1.6))  # in line widths
DOTS = (0, (1.5, 1.5))

# Lengths, in font sizes.
POINT_SIZE = 0.42
MEAN_SIZE = 0.95
LINE_WIDTH = 0.13
THIN_LINE_WIDTH = 0.07
VALUE_SIZE = 0.85  # of the numbers on contours and thresholds

# Above these counts, points, means and lines shrink.
FEW_POINTS = 300
FEW_MEANS = 30
FEW_CLASSES = 8

CROWD = 5000  # Among more points than this, a mean needs a white edge to be seen.
LONE_MEAN_RATIO = 0.7  # A filled marker of this share of an outline's size looks as heavy.
VALUE_HEIGHT = 0.93  # of a threshold's value, as a share of the frame's
MAX_TURNS = 400  # Speed only: each turn of a class in a crowd of points is one artist.
MIN_VISIBLE_DENSITY = 1e-3  # as a share of the window's height


def boundary_pen(looks: Looks) -> Pen:
    thinning = 1 if len(looks.styles) <= FEW_CLASSES else 0.7
    return {"color": BLACK, "linewidth": thinning * LINE_WIDTH * looks.font_size}


def rule_pen(looks: Looks) -> Pen:
    return boundary_pen(looks) | {"color": RULE_COLOUR, "linestyle": DASHES}


def contour_pen(looks: Looks) -> Pen:
    return {"color": CONTOUR_COLOUR, "linewidth": THIN_LINE_WIDTH * looks.font_size}


def curve_pen(style: Style, looks: Looks) -> Pen:
    return {"color": style.outline, "linewidth": LINE_WIDTH * looks.font_size}


def strokes(lines: Lines, pen: Pen) -> LineCollection:
    return LineCollection(lines, joinstyle="round", snap=False, **pen)


def markers(points: Floats, style: Style, size: float) -> Line2D:
    """Return the class's marker at each point, edged in its darker colour."""
    hollow = style.fill == "none"
    return Line2D(
        points[:, 0],
        points[:, 1],
        linestyle="none",
        marker=style.shape,
        fillstyle="full" if hollow else style.fill,
        markersize=size * style.scale,
        markerfacecolor=WHITE if hollow else style.colour,
        markerfacecoloralt=WHITE,
        markeredgecolor=style.outline,
        markeredgewidth=size / (4.5 if hollow else 8),
    )


def mean_markers(points: Floats, style: Style, size: float, among_samples: bool) -> Line2D:
    """Return the class's marker at each point. Among samples it is a larger outline, which hides none."""
    if not among_samples:
        return markers(points, style, LONE_MEAN_RATIO * size)
    outline = markers(points, style, size)
    outline.set(fillstyle="none", markeredgewidth=size / 7, markeredgecolor=blend(style.outline, BLACK, 0.4))
    return outline


def regions(by_class: list[Lines], looks: Looks, sheer: bool) -> Iterator[Artist]:
    """Yield each class's area in its tint. Sheer ones let the posterior show through."""
    for outlines, style in zip(by_class, looks.styles, strict=True):
        if outlines:
            path = Path.make_compound_path(*map(Path, outlines))
            fill = (style.colour, TINT / 2) if sheer else style.tint
            yield PathPatch(path, facecolor=fill, linewidth=0, snap=False)


def densities(curves: Lines, window: Window, looks: Looks) -> Iterator[Artist]:
    """Yield the area under each curve, then the curves, and the level of zero."""
    ground = np.array([(window.high[0], 0), (window.low[0], 0)])
    for curve, style in zip(curves, looks.styles, strict=True):
        yield Polygon(np.concatenate([curve, ground]), facecolor=(style.colour, TINT), linewidth=0)
    for curve, style in zip(curves, looks.styles, strict=True):
        # Along the ground, the last class's line would hide all the others.
        raised = np.convolve(curve[:, 1] > MIN_VISIBLE_DENSITY * window.size[1], np.ones(3), "same") > 0
        yield Line2D(curve[:, 0], np.where(raised, curve[:, 1], np.nan), **curve_pen(style, looks))
    yield strokes([ground], contour_pen(looks))


def ellipses(found: Ellipses, looks: Looks, planar: bool) -> Iterator[Artist]:
    pen = contour_pen(looks) | {"linestyle": "solid" if planar else DOTS}
    for label in np.unique(found.labels):
        outlines = [found.outlines[index] for index in np.flatnonzero(found.labels == label)]
        yield strokes(outlines, pen | {"color": looks.styles[label].outline})


def samples(marks: Marks, looks: Looks) -> Iterator[Artist]:
    size = POINT_SIZE * looks.font_size * _shrinkage(len(marks.points), FEW_POINTS)
    for points, style in _in_turns(marks, looks):
        yield markers(points, style, size)


def means(marks: Marks, samples: Marks | None, looks: Looks) -> Iterator[Artist]:
    size = MEAN_SIZE * looks.font_size * _shrinkage(len(marks.points), FEW_MEANS)
    for points, style in _in_turns(marks, looks):
        if samples and len(samples.points) > CROWD:
            casing = mean_markers(points, style, size, among_samples=True)
            casing.set(markeredgecolor=WHITE, markeredgewidth=size / 3)
            yield casing
        yield mean_markers(points, style, size, among_samples=samples is not None)


def threshold_values(cuts: list[float], page: Page) -> Iterator[Artist]:
    """Yield each value over its line, unless it would leave the frame or run into the one before."""
    low, high = page.axes.get_xlim()
    size = VALUE_SIZE * page.em
    frame_width, _ = page.frame_size
    along_x = page.axes.get_xaxis_transform()
    decimals = 3 - round(log10(high - low))  # to about a thousandth of the axis
    taken = 0.0  # the right end of the last value, with its gap
    for cut in cuts:
        value = typeset_number(round(cut, decimals))
        half_width = page.typesetter.width(value, size) / 2
        x = (cut - low) / (high - low) * frame_width
        if taken + half_width <= x <= frame_width - half_width:
            yield Text(cut, VALUE_HEIGHT, value, fontsize=size, ha="center", transform=along_x)
            taken = x + half_width + size / 2


def _in_turns(marks: Marks, looks: Looks) -> Iterator[tuple[Floats, Style]]:
    """Yield each class's points. In a crowd the classes take turns, so that none buries another."""
    groups = [
        (marks.points[marks.labels == label], NEUTRAL if label == UNLABELLED else looks.styles[label])
        for label in np.unique(marks.labels)
    ]
    turns = min(ceil(len(marks.points) / FEW_POINTS), ceil(MAX_TURNS / len(looks.styles)))
    for turn in range(turns):
        for points, style in groups:
            yield points[turn::turns], style


def _shrinkage(count: int, few: int) -> float:
    """Return a factor for markers' size. Their total area then grows with the square root of their count."""
    return float(np.clip((few / max(count, 1)) ** 0.25, 0.3, 1))
