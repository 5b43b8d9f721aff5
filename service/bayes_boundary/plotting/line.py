"""The scene of a model of one dimension, in which y is the density."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..engine.model.window import Window
from ..engine.numerics.arrays import Floats, Ints
from ..engine.rules.bayes import BayesRule
from ..engine.thresholds import thresholds
from . import components
from .densities import densities
from .scene import Contours, Lines, Looks, Marks, Scene
from .shading import shade_line
from .subject import Subject

# Heights, as shares of the highest curve.
CEILING = 1.18  # the top of the frame
LINE_TOP = 1.06  # A threshold ends here, under its value.
RUG_ROW = 0.05  # The points lie under the curves, in a row of this height for each class,
MIN_RUG = 0.02  # but the rows together take at least this much,
MAX_RUG = 0.35  # and at most this.

MAX_SPIKE = 100  # Curves are cut off at so many times the frame's top.


def line_scene(subject: Subject, looks: Looks) -> Scene:
    """Return density curves, with the points in rows beneath them."""
    layers = subject.layers
    found = densities(subject.population.mixture, subject.window, looks.width)
    rug = np.clip(RUG_ROW * len(np.unique(subject.samples.labels)), MIN_RUG, MAX_RUG)
    window = Window(
        np.append(subject.window.low, -rug * found.height),
        np.append(subject.window.high, CEILING * found.height),
    )
    curves = _cut_off(found.curves, window)
    scene = Scene(window, subject.visible_classes, densities=curves)
    if "posterior" in layers:
        scene.posterior = shade_line(subject.bayes_rule, subject.window, looks)
    if layers & {"regions", "boundary"}:
        decided = thresholds(subject.bayes_rule)
        if "regions" in layers:
            scene.regions = _bands(decided.cuts, decided.decisions, window, len(curves))
        if "boundary" in layers:
            scene.boundary = verticals(decided.cuts, window)
            scene.thresholds = [float(line[0, 0]) for line in scene.boundary]
    if "contours" in layers:
        lines = {level: verticals(_crossings(subject, level), window) for level in subject.levels}
        scene.contours = Contours(subject.class_index, lines)
    if "ellipses" in layers:
        parts = components.ellipses(subject.population, subject.window, subject.ellipse_radius)
        scene.ellipses = replace(parts, outlines=_cut_off(parts.outlines, window))
    if "samples" in layers:
        scene.samples = _in_rows(subject.samples, window.low[1]).within(window)
    if "means" in layers:
        scene.means = _on_curves(components.means(subject.population), curves, found.height).within(window)
    return scene


def verticals(cuts: Floats, window: Window) -> Lines:
    """Return an upright line at each cut that lies in the window of a picture of one dimension."""
    top = window.high[1] * LINE_TOP / CEILING
    seen = cuts[(cuts >= window.low[0]) & (cuts <= window.high[0])]
    return [np.array([(x, window.low[1]), (x, top)]) for x in seen]


def _cut_off(curves: Lines, window: Window) -> Lines:
    """Return the curves with their spikes cut off far above the frame, since a renderer's range is finite."""
    return [curve.clip(max=(np.inf, MAX_SPIKE * window.high[1])) for curve in curves]


def _bands(cuts: Floats, decisions: Ints, window: Window, n_classes: int) -> list[Lines]:
    """Return each class's stretches of the line, as rectangles of the window's height."""
    (left, bottom), (right, top) = window.low, window.high
    rings: list[Lines] = [[] for _ in range(n_classes)]
    for (start, stop), label in zip(pairwise([left, *cuts.clip(left, right), right]), decisions, strict=True):
        if start < stop:
            corners = [(start, bottom), (stop, bottom), (stop, top), (start, top)]
            rings[label].append(np.array([*corners, corners[0]]))
    return rings


def _crossings(subject: Subject, level: float) -> Floats:
    """Return where the class's posterior crosses the level, as the thresholds between saying yes and no."""
    costs = np.tile([level, 0.0], (len(subject.model.priors), 1))
    costs[subject.class_index] = 0, 1 - level
    return thresholds(BayesRule(subject.model.mixture, costs)).cuts


def _in_rows(samples: Marks, bottom: float) -> Marks:
    """Return the points of one dimension, jittered within a row for each class between 0 and `bottom`."""
    present, rows = np.unique(samples.labels, return_inverse=True)
    jitter = 0.4 + 0.5 * components.scattered(len(rows))
    depths = (rows + jitter) / (len(present) + 0.3)  # The last row stays clear of the frame.
    return Marks(np.column_stack([samples.points, bottom * depths]), samples.labels)


def _on_curves(means: Marks, curves: Lines, height: float) -> Marks:
    """Return the means of one dimension, each raised to its class's curve but no higher than `height`."""
    x = means.points[:, 0]
    y = np.empty(len(x))
    for label, curve in enumerate(curves):
        own = means.labels == label
        y[own] = np.interp(x[own], curve[:, 0], curve[:, 1])
    return Marks(np.column_stack([x, y.clip(max=height)]), means.labels)
