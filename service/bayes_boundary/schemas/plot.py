"""The body of /v1/plot."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field, ValidationInfo

from ..engine.model.window import Window
from ..engine.numerics.arrays import Floats
from .answers import Answer, shown_as
from .fields import Index, InvalidError, Text, listed, require_within
from .looks import LookOptions
from .numbers import Points, Vector, require_all
from .points import SampleOptions
from .requests import WindowRequest, require_levels
from .rules import DrawableRule, GridClassifier, ModelClassifier

Layer = Literal["posterior", "regions", "contours", "boundary", "ellipses", "samples", "means"]

DEFAULT_LEVELS = [0.25, 0.75]
POINT_COST = 1000  # Drawing a point takes about as long as so many density evaluations.
POINT_MARGIN = 0.03  # The default window reaches this share of its size beyond the caller's points.
MAX_EQUAL_RATIO = 50  # With an equal aspect, a window more oblong than this would be drawn as a line.
WINDOW_SIZES = (1e-200, 1e200)  # float64 guard: outside these, matplotlib's arithmetic for ticks fails.


class PlotRequest(LookOptions, WindowRequest):
    layers: Annotated[list[Layer], Field(fail_fast=True), BeforeValidator(listed)] | None = Field(
        None,
        description="What to draw, in any order. "
        "Default: posterior, boundary and, except on a slice, samples. `levels` adds contours.",
    )
    samples: SampleOptions | None = Field(None, description="As for /v1/samples, but the seed defaults to 0.")
    points: Points | None = Field(
        None, description="Your own data, drawn instead of samples: rows of the view's or the model's width."
    )
    labels: Vector | None = Field(
        None, description="The class index of each of your points. Without labels they are grey."
    )
    class_index: Index = Field(0, description="The class whose posterior the contours follow.")
    levels: Vector | None = Field(
        None, description="The posteriors at which contours are drawn. Default: 0.25 and 0.75."
    )
    ellipse_radius: float = Field(
        2, ge=0.01, le=100, description="The size of the ellipses, in standard deviations."
    )
    rule: DrawableRule | None = Field(
        None,
        description="Your own classifier, as for /v1/risk. It is dashed, with both errors in the legend.",
    )
    rule_name: Text = Field("other rule", description="What the legend calls your classifier.")

    dimensions = (1, 2)
    projects_by_default = True

    @property
    def sliced(self) -> bool:
        return self.view is not None and self.view.at is not None

    @cached_property
    def drawn_layers(self) -> frozenset[Layer]:
        if self.layers is not None:
            return frozenset(self.layers)
        layers: set[Layer] = {"posterior", "boundary"}
        if self.points is not None or not self.sliced:
            layers.add("samples")
        if self.levels is not None:
            layers.add("contours")
        return frozenset(layers)

    @property
    def drawn_levels(self) -> list[float]:
        return DEFAULT_LEVELS if self.levels is None else np.unique(self.levels).tolist()

    @cached_property
    def own_points(self) -> Floats | None:
        """The caller's points, in the view's coordinates."""
        return None if self.points is None else self.to_view(self.points)

    @cached_property
    def window(self) -> Window:
        """The bounds or, by default, the model's window, widened to hold the caller's points."""
        usual = super().window
        if self.bounds or self.own_points is None:
            return usual
        low = np.minimum(usual.low, self.own_points.min(axis=0))
        high = np.maximum(usual.high, self.own_points.max(axis=0))
        margin = POINT_MARGIN * (high - low)
        return Window(low - margin * (low < usual.low), high + margin * (high > usual.high))

    def check(self, info: ValidationInfo) -> None:
        super().check(info)
        self.check_looks(info, len(self.model.names))
        self._check_points(info)
        self._check_labels()
        self._check_window()
        self._check_rule(info)
        self.require_class(self.class_index)
        if self.levels is not None:
            require_levels(info, self.levels)

    def cost(self) -> float:
        curves = 1 + len(self.drawn_levels) * ("contours" in self.drawn_layers)
        shading = self.evaluations(self.width * self.height) / 20
        drawing = self.drawing_cost() + POINT_COST * self._point_count()
        return curves * self.proof_cost() + shading + drawing + self._rule_cost()

    def _rule_cost(self) -> float:
        """Return the work of the rule's line and of both errors, which take about two boundaries each."""
        if self.rule is None:
            return 0
        own = len(self.rule.model.engine.owners) if isinstance(self.rule, ModelClassifier) else 0
        cells = self.rule.decision.size if isinstance(self.rule, GridClassifier) else 0
        return self.proof_cost() * (4 + 3 * own / len(self.viewed.owners)) + self.evaluations(cells)

    def _check_points(self, info: ValidationInfo) -> None:
        where = ("samples", "n") if self.samples else ("points",)
        require_within(info, "max_plot_points", self._point_count(), *where)
        if self.samples and self.points is not None:
            raise InvalidError('Give "samples" or "points", not both.', "samples")
        if self.sliced and self.points is None and (self.samples or "samples" in self.drawn_layers):
            raise InvalidError(
                'No sample lies on a slice. Leave the samples out, or remove "at" from the view.', "view"
            )

    def _check_labels(self) -> None:
        if self.labels is None:
            return
        if self.own_points is None:
            raise InvalidError('Labels need "points". Add those, or remove these.', "labels")
        if len(self.labels) != len(self.own_points):
            raise InvalidError(
                f"Give one label for each of the {len(self.own_points):,} points, not {len(self.labels):,}.",
                "labels",
            )
        last = len(self.model.names) - 1
        known = np.isin(self.labels, range(last + 1))
        require_all(known, f"A label is a class index, from 0 to {last}.", "labels")

    def _check_window(self) -> None:
        self.require_resolution(1e-4, "scale it")
        size = self.window.size
        smallest, largest = WINDOW_SIZES
        if size.min() < smallest or size.max() > largest:
            raise InvalidError(
                f"A plot's window must be from {smallest:g} to {largest:g} wide. Change the units.",
                "bounds" if self.bounds else "model",
            )
        if self.aspect == "equal" and size.max() > MAX_EQUAL_RATIO * size.min():
            raise InvalidError(
                f"The window is {size[0]:.3g} wide and {size[1]:.3g} high, a sliver on one scale. "
                f'Use "auto", or give bounds whose sides are within {MAX_EQUAL_RATIO} times of each other.',
                "aspect",
            )

    def _check_rule(self, info: ValidationInfo) -> None:
        if self.rule:
            self.rule.check(self, info)
        if isinstance(self.rule, GridClassifier):  # Each change of decision is a point of the dashed line.
            changes = sum(np.count_nonzero(np.diff(self.rule.decision, axis=axis)) for axis in (0, 1))
            require_within(info, "max_plot_points", int(changes), "rule", "decision")

    def _point_count(self) -> int:
        return (self.samples or SampleOptions()).n if self.own_points is None else len(self.own_points)


@dataclass
class PlotAnswer(Answer):
    """The picture."""

    formats = ("png", "svg", "pdf")

    draw: Annotated[Callable[[str], bytes], shown_as(None)]
