"""What a picture shows and how it looks. These hold results, so drawing them needs no model."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..engine.model.window import Window
from ..engine.numerics.arrays import Floats, Ints
from .palette import Style

type Pixels = NDArray[np.uint8]  # (rows, columns, RGBA), from the bottom up
type Lines = list[Floats]  # each (n, 2)

UNLABELLED = -1  # the label of a point whose class is not given


@dataclass(frozen=True)
class Looks:
    """What the caller chooses of any picture."""

    width: int  # pixels
    height: int
    dpi: float
    font_size: float  # points
    equal_aspect: bool
    legend: bool
    mathtext: bool
    title: str
    axis_labels: list[str]  # for x and y
    note: str  # It says which view of the model the picture shows.
    names: list[str]  # of the classes
    styles: list[Style]


@dataclass(frozen=True)
class Marks:
    points: Floats  # (n, d)
    labels: Ints  # (n,)

    def within(self, window: Window) -> Marks:
        """Return the marks that lie in the window."""
        seen = ((self.points >= window.low) & (self.points <= window.high)).all(axis=1)
        return Marks(self.points[seen], self.labels[seen])


@dataclass(frozen=True)
class Contours:
    class_index: int
    lines: dict[float, Lines]  # by level


@dataclass(frozen=True)
class Ellipses:
    outlines: Lines
    labels: Ints  # the class of each outline
    radius: float  # in standard deviations
    omitted: int  # the number of lighter components in the window that have no outline


@dataclass(frozen=True)
class Comparison:
    """The caller's own rule, beside the Bayes rule."""

    name: str
    lines: Lines
    score: str  # as the legend gives it
    bayes_score: str


@dataclass
class Scene:
    """The layers of a plot, in the window's coordinates. A layer that is not drawn is None."""

    window: Window  # For a model of one dimension, y is the density.
    classes: list[int]  # those that the legend names
    densities: Lines | None = None  # for each class of a model of one dimension
    posterior: Pixels | None = None  # at the centres of cells that tile the window
    regions: list[Lines] | None = None  # the rings of each class; holes run clockwise
    contours: Contours | None = None
    ellipses: Ellipses | None = None
    samples: Marks | None = None
    boundary: Lines | None = None
    rule: Comparison | None = None
    means: Marks | None = None
    thresholds: list[float] = field(default_factory=list)  # whose values are written over the boundary

    @property
    def planar(self) -> bool:
        """Whether the model has two dimensions, and not one."""
        return self.densities is None
