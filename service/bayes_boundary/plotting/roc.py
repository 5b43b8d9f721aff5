"""The picture of a ROC curve."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Polygon

from ..engine.model.window import Window
from ..engine.numerics.arrays import Floats
from .formulas import math_lock
from .layers import DASHES, Pen, contour_pen, curve_pen, markers
from .legend import Entry
from .numerals import rounded, with_powers
from .page import Page
from .palette import nth_style
from .scene import Looks

AXIS_LABELS = ["false positive rate", "true positive rate"]
MARGIN = 0.02  # around the unit square, so that the frame hides no part of the curve
POINT_SIZE = 0.6  # in font sizes
MAX_NAMED_POINTS = 8  # The legend lists no more operating points than this.


@dataclass(frozen=True)
class RocCurve:
    class_index: int
    points: Floats  # (n, 2): false and true positive rates
    auc: float
    uncertainty: float
    operating_points: Floats  # (m, 3): the two rates, and the threshold


def draw(curve: RocCurve, looks: Looks, format: str) -> bytes:
    """Return the picture as png, svg or pdf."""
    style = looks.styles[curve.class_index]
    chance: Pen = contour_pen(looks) | {"linestyle": DASHES}
    key = (Patch(facecolor=style.tint, linewidth=0), Line2D([], [], **curve_pen(style, looks)))
    area = f"{_contest(curve, looks)}, AUC {rounded(curve.auc, curve.uncertainty)}"
    curves = [Entry(key, area), Entry(Line2D([], [], **chance), "chance")]
    points = list(_operating_entries(curve, looks))
    with math_lock(looks.mathtext):
        page = Page(looks, Window(np.full(2, -MARGIN), np.full(2, 1 + MARGIN)), [curves, points])
        page.add_layer("area", [Polygon([*curve.points, (1, 0)], facecolor=style.tint, linewidth=0)])
        page.add_layer("chance", [Line2D([0, 1], [0, 1], **chance)])
        page.add_layer("roc", [Line2D(curve.points[:, 0], curve.points[:, 1], **curve_pen(style, looks))])
        page.add_layer("operating_points", _operating_marks(curve, looks))
        return page.write(format)


def _contest(curve: RocCurve, looks: Looks) -> str:
    others = looks.names[1 - curve.class_index] if len(looks.names) == 2 else "the rest"
    return f"{looks.names[curve.class_index]} against {others}"


def _operating_marks(curve: RocCurve, looks: Looks) -> list[Artist]:
    """Return a marker of its own shape for each of a few operating points, or one artist for many."""
    points = curve.operating_points[:, :2]
    groups = list(points[:, None]) if len(points) <= MAX_NAMED_POINTS else [points]
    colour = looks.styles[curve.class_index].colour
    size = POINT_SIZE * looks.font_size
    return [markers(group, nth_style(index, colour), size) for index, group in enumerate(groups)]


def _operating_entries(curve: RocCurve, looks: Looks) -> Iterator[Entry]:
    keys = _operating_marks(curve, looks)
    if len(curve.operating_points) > MAX_NAMED_POINTS:
        yield Entry(keys[0], "operating points")
        return
    for key, (fpr, tpr, threshold) in zip(keys, curve.operating_points, strict=True):
        yield Entry(key, with_powers(f"FPR {fpr:.3g}, TPR {tpr:.3g} at threshold {threshold:.3g}"))
