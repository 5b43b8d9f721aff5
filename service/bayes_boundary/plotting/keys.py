"""The entries of a plot's legend: one for each class, and one for each layer that needs explaining."""

from collections.abc import Iterator
from itertools import cycle, islice

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from .layers import (
    DOTS,
    MEAN_SIZE,
    NEUTRAL,
    boundary_pen,
    contour_pen,
    curve_pen,
    markers,
    mean_markers,
    rule_pen,
)
from .legend import Entry
from .numerals import typeset_number
from .scene import UNLABELLED, Ellipses, Looks, Scene
from .shading import mix

KEY_MARKER_SIZE = 0.52  # in font sizes
RAMP_STEPS = 5
NOWHERE = np.zeros((0, 2))


def classes(scene: Scene, looks: Looks) -> list[Entry]:
    """Return each class's name, with its tint, curve and marker where the picture has them."""
    tinted = scene.posterior is not None or scene.regions is not None
    marked = {label for marks in (scene.samples, scene.means) if marks for label in np.unique(marks.labels)}
    size = KEY_MARKER_SIZE * looks.font_size
    entries = []
    for label in scene.classes:
        style = looks.styles[label]
        key: list[Artist] = [Patch(facecolor=style.tint if tinted else "none", linewidth=0)]
        if not scene.planar or (scene.ellipses and not tinted and label not in marked):
            key.append(Line2D([], [], **curve_pen(style, looks)))
        if label in marked:
            key.append(markers(NOWHERE, style, size))
        if tinted or len(key) > 1:
            entries.append(Entry(tuple(key), looks.names[label]))
    if UNLABELLED in marked:
        entries.append(Entry(markers(NOWHERE, NEUTRAL, size), "data"))
    return entries


def layers(scene: Scene, looks: Looks) -> Iterator[Entry]:
    """Yield what each kind of line, shade and mark means."""
    if scene.boundary is not None or scene.rule:
        name = "Bayes boundary" if scene.planar else "Bayes threshold"
        key = Line2D([], [], **boundary_pen(looks), visible=scene.boundary is not None)
        yield Entry(key, f"Bayes rule, {scene.rule.bayes_score}" if scene.rule else name)
    if scene.rule:
        yield Entry(Line2D([], [], **rule_pen(looks)), f"{scene.rule.name}, {scene.rule.score}")
    if scene.posterior is not None:
        yield Entry(_ramp(scene, looks), "posterior (pale: unsure)")
    if scene.contours:
        levels = ", ".join(map(typeset_number, sorted(scene.contours.lines)))
        name = looks.names[scene.contours.class_index]
        yield Entry(Line2D([], [], **contour_pen(looks)), f"P({name} | x) = {levels}")
    if scene.ellipses:
        yield _ellipse_entry(scene.ellipses, looks, planar=scene.planar)
    if scene.means:
        size = MEAN_SIZE * looks.font_size
        key = mean_markers(NOWHERE, NEUTRAL, size, among_samples=scene.samples is not None)
        yield Entry(key, "component mean")


def _ramp(scene: Scene, looks: Looks) -> list[Artist]:
    """Return the shades from one class's certainty to the next one's."""
    pair = [looks.styles[label] for label in islice(cycle(scene.classes), 2)]
    posteriors = np.linspace((1, 0), (0, 1), RAMP_STEPS)
    return [Patch(facecolor=tuple(shade / 255), linewidth=0) for shade in mix(posteriors, pair)]


def _ellipse_entry(ellipses: Ellipses, looks: Looks, planar: bool) -> Entry:
    pen = contour_pen(looks)
    label = f"component at {ellipses.radius:g}σ" if planar else "component"
    if ellipses.omitted:
        label += f" ({len(ellipses.outlines)} of {len(ellipses.outlines) + ellipses.omitted:,} shown)"
    if not planar:
        return Entry(Line2D([], [], **pen, linestyle=DOTS), label)
    oval = Path.unit_circle().transformed(Affine2D().scale(1, 0.5))
    outline = {"markersize": 1.5 * looks.font_size, "markeredgewidth": pen["linewidth"], "fillstyle": "none"}
    return Entry(Line2D([], [], linestyle="none", marker=oval, **pen, **outline), label)
