"""The caller's own rule in a plot: its boundary, and its error beside the Bayes rule's."""

import numpy as np
import shapely

from ..engine import planar
from ..engine.model.window import Window
from ..engine.numerics.arrays import Floats, Ints
from ..engine.risk import Accuracy, Risk, compare
from ..engine.rules.bayes import BayesRule
from ..engine.rules.labels import LabelGrid, midpoints
from ..engine.rules.linear import LinearRule
from ..engine.thresholds import thresholds
from .line import verticals
from .numerals import rounded
from .plane import TOLERANCE
from .scene import Comparison, Lines
from .subject import Subject

type OwnRule = LinearRule | BayesRule | LabelGrid

MAX_SMOOTHED_STEP = 0.004  # as a share of the window. Dashes along smaller steps would look like noise.


def comparison(name: str, rule: OwnRule, subject: Subject, window: Window, accuracy: Accuracy) -> Comparison:
    """Return the rule's layer for a scene's window. On a slice, the errors are those of the points on it."""
    costs = subject.model.costs
    found = compare(subject.population.mixture, costs, rule, accuracy)
    lines = _boundary(rule, window, subject.model.dimension)
    return Comparison(name, lines, _score(found.rule, costs), _score(found.bayes, costs))


def _score(figures: Risk, costs: Floats) -> str:
    """Return the error in words, and the risk too unless the costs are the default ones."""
    error = f"error {rounded(figures.error, figures.uncertainty)}"
    if np.array_equal(costs, 1 - np.eye(len(costs))):
        return error
    return f"{error}, risk {rounded(figures.risk, figures.risk_uncertainty)}"


def _boundary(rule: OwnRule, window: Window, dimension: int) -> Lines:
    if isinstance(rule, LabelGrid):
        return staircase(rule, window, MAX_SMOOTHED_STEP)
    if isinstance(rule, LinearRule):
        rule = rule.as_bayes(Window(window.low[:dimension], window.high[:dimension]))
    if dimension == 1:
        return verticals(thresholds(rule).cuts, window)
    return [line.points for line in planar.boundary(rule, window, TOLERANCE)]


def staircase(grid: LabelGrid, window: Window, tolerance: float) -> Lines:
    """Return the edges between cells of different decisions, joined so that dashes run along them.

    The lines are simplified to within the tolerance, with the window scaled to the unit square.
    """
    x, columns = _cells((midpoints(grid.x) - window.low[0]) / window.size[0])
    y, rows = _cells((midpoints(grid.y) - window.low[1]) / window.size[1])
    decisions = grid.decisions[np.ix_(rows, columns)]
    row, column = np.nonzero(decisions[:, 1:] != decisions[:, :-1])
    upright = np.column_stack([x[column + 1], y[row], x[column + 1], y[row + 1]])
    row, column = np.nonzero(decisions[1:] != decisions[:-1])
    level = np.column_stack([x[column], y[row + 1], x[column + 1], y[row + 1]])
    edges = shapely.linestrings(np.concatenate([upright, level]).reshape(-1, 2, 2))
    joined = shapely.get_parts(shapely.line_merge(shapely.geometrycollections(edges)))
    lines = shapely.simplify(joined, tolerance)
    points = window.from_unit(shapely.get_coordinates(lines))
    return np.split(points, shapely.get_num_points(lines).cumsum())[:-1]


def _cells(cuts: Floats) -> tuple[Floats, Ints]:
    """Return the edges of the cells into which ascending cuts divide [0, 1], and the index of each cell."""
    edges = np.concatenate([[0], cuts.clip(0, 1), [1]])
    seen = np.flatnonzero(edges[1:] > edges[:-1])
    return np.append(edges[seen], 1), seen
