"""The posterior as colour: each class's tint where it is sure, fading towards white where none is."""

from math import ceil, sqrt

import numpy as np
from matplotlib.colors import to_rgba_array

from ..engine.budget import chunks
from ..engine.grid import grid
from ..engine.model.window import Window
from ..engine.numerics.arrays import Floats
from ..engine.rules.bayes import BayesRule
from .palette import Style
from .scene import Looks, Pixels

# Speed only: the posterior is computed at nodes about two pixels apart, or further to keep these limits.
NODE_SPACING = 2.4  # in pixels of the whole picture, of which the axes take about 5/6
MAX_NODES = 1_000_000
MAX_EVALUATIONS = 200_000_000  # nodes × Gaussians


def shade_plane(rule: BayesRule, window: Window, looks: Looks) -> Pixels:
    """Return the colours at the centres of cells that tile the window."""
    max_nodes = min(MAX_NODES, MAX_EVALUATIONS / len(rule.gaussians))
    spacing = max(NODE_SPACING, sqrt(looks.width * looks.height / max_nodes))
    nx = ceil(looks.width / spacing)
    ny = ceil(looks.height / spacing)
    colours = np.empty((ny, nx, 4), np.uint8)
    for rows in chunks(ny, nx * len(looks.styles) // 16):  # Bands bound the memory that many classes take.
        corners = np.array([(0.5, rows.start + 0.5), (nx - 0.5, rows.stop - 0.5)]) / (nx, ny)
        posterior = grid(rule, Window(*window.from_unit(corners)), nx, rows.stop - rows.start).posterior
        colours[rows] = mix(posterior.reshape(len(posterior), -1).T, looks.styles).reshape(-1, nx, 4)
    return colours


def shade_line(rule: BayesRule, window: Window, looks: Looks) -> Pixels:
    """Return one row of colours, for a model of one dimension."""
    centres = (np.arange(looks.width)[:, None] + 0.5) / looks.width
    return mix(rule.classify(window.from_unit(centres)).posterior, looks.styles)[None]


def mix(posterior: Floats, styles: list[Style]) -> Pixels:
    """Return colours (n, 4) for posteriors (n, classes). Squares make a toss-up pale, not a third colour."""
    inks = 255 * (1 - to_rgba_array([style.tint for style in styles]))
    colours = np.square(posterior, dtype=np.float32) @ inks.astype(np.float32)
    mixed: Pixels = np.subtract(255.5, colours, out=colours).astype(np.uint8)
    return mixed
