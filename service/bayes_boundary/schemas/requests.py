"""What requests share. A request that validates is within every limit, and knows its cost."""

from functools import cached_property
from typing import Any, ClassVar, Self

from pydantic import Field, ValidationInfo, model_validator

from ..engine.model.mixture import Mixture, Model
from ..engine.model.window import Window
from ..engine.numerics.arrays import Floats
from ..engine.posterior import density_work
from ..engine.rules.bayes import BayesRule
from ..settings import Limits
from .bounds import Bounds, PlotBounds
from .fields import InvalidError, Strict, require_within
from .model import AnyModel
from .numbers import require_all, two_readings
from .views import Marginal, SpelledView, View

WRITING = 15  # One number of an answer costs about this many density evaluations.
OFF_GRID = 1.25  # A density at a lone point counts for this many, since no product serves a whole row.
DEFAULT_BOUNDS = "The window. Default: it holds each mean ± 3.25 standard deviations."


def require_levels(info: ValidationInfo, levels: Floats) -> None:
    """Refuse too many contour `levels`, or one that is no posterior strictly between 0 and 1."""
    require_within(info, "max_levels", len(levels), "levels")
    inside = (levels > 0) & (levels < 1)
    require_all(inside.squeeze(), "A level must be above 0 and below 1.", "levels")


class ModelRequest(Strict):
    model: AnyModel = Field(description="The classes, spelled out or as a preset.")

    misplaced: ClassVar = dict.fromkeys(
        ("classes", "preset", "costs", "abstain", "features", "priors", "reg_covar"),
        'It belongs inside "model": {"model": {...}}.',
    ) | {"bayes_error": "Only /v1/model takes it. Send that route's answer here as the model."}

    _limits: Limits

    @property
    def limits(self) -> Limits:
        """The limits under which the request was admitted."""
        return self._limits

    @model_validator(mode="after")
    def _admit(self, info: ValidationInfo) -> Self:
        self._limits = info.context or Limits()
        self.check(info)
        return self

    def check(self, info: ValidationInfo) -> None:
        """Refuse what the fields allow one by one, but not together."""

    def require_class(self, class_index: int) -> None:
        """Refuse a `class_index` past the model's last class."""
        if class_index >= len(self.model.names):
            raise InvalidError(f"The classes are numbered 0 to {len(self.model.names) - 1}.", "class_index")

    def cost(self) -> float:
        """Return a rough count of the density evaluations still to come, which picks the lane.

        The search for a best plane is not in it: validation has done that, with checkpoints.
        """
        return WRITING * self.model.engine.components.covariances.size


class ViewedRequest(ModelRequest):
    view: Marginal | None = Field(None, description="Some features, or a projection. Default: all features.")

    dimensions: ClassVar[tuple[int, ...]] = ()  # that the route works in; empty for any
    projects_by_default: ClassVar[bool] = False  # whether too many dimensions and no view mean "auto"

    @cached_property
    def spelled_view(self) -> SpelledView | None:
        """The view in force, if there is one."""
        rank = max(self.dimensions, default=2)
        if self.view is None and self.projects_by_default and self.model.engine.dimension > rank:
            return Marginal(basis="auto").spell(self.model, rank)
        return None if self.view is None else self.view.spell(self.model, rank)

    @cached_property
    def viewed(self) -> Model:
        """The model that the route works on."""
        return self.spelled_view.apply(self.model.engine) if self.spelled_view else self.model.engine

    @property
    def features(self) -> list[str]:
        """The names of the view's coordinates, for answers, CSV headers and axis labels."""
        names = self.model.features
        return self.spelled_view.coordinate_names(names) if self.spelled_view else names

    @property
    def mixture(self) -> Mixture:
        return self.viewed.mixture

    @cached_property
    def bayes_rule(self) -> BayesRule:
        return BayesRule(self.mixture, self.viewed.costs)

    @property
    def heading(self) -> dict[str, Any]:
        """The fields of `ViewedAnswer`, with which every answer to such a request starts."""
        view = self.spelled_view.repeated() if self.spelled_view else None
        return {"classes": self.model.names, "features": self.features, "view": view}

    def to_view(self, points: Floats) -> Floats:
        """Return the caller's points in the view's coordinates. They have its width, or else the model's."""
        width = self.viewed.dimension
        full_width = self.model.engine.dimension
        if points.ndim < 2:
            if width == 1 and points.size == full_width > 1:
                detail = two_readings(points, "one point of the model", "points on the viewed line")
                raise InvalidError(detail, "points")
            points = points.reshape(-1, 1 if width == 1 else points.size)
        if points.shape[1] == width:
            return points
        if self.spelled_view and points.shape[1] == full_width:
            return self.spelled_view.coordinates(points)
        wanted = f"the model has {full_width}" + f" and its view has {width}" * (width != full_width)
        detail = f"Each point has {points.shape[1]} number(s), but {wanted}. Give a row for each point."
        raise InvalidError(detail, "points")

    def check(self, info: ValidationInfo) -> None:
        have = self.viewed.dimension
        if not self.dimensions or have in self.dimensions:
            return
        need = max(self.dimensions)
        if self.model.engine.dimension < need:
            raise InvalidError(
                "This route is planar, and the model has one dimension. Use /v1/thresholds.", "model"
            )
        if self.view:
            key = "basis" if self.view.axes is None else "axes"
            raise InvalidError(f"This route views {need} coordinate(s), and these are {have}.", "view", key)
        raise InvalidError(
            f"The model has {have} dimensions, and this route views {need}. "
            f'Add "view": {{"axes": {list(range(need))}}} to see those features, '
            'or "view": {"basis": "auto"} for the projection that keeps the classes apart best.',
            "view",
        )

    def evaluations(self, points: int) -> float:
        """Return the work of posteriors at so many points."""
        return OFF_GRID * self.grid_evaluations(points)

    def grid_evaluations(self, nodes: int) -> float:
        """Return the work of posteriors at so many nodes of a grid."""
        summing = (len(self.model.names) - 2) / 100  # Each density is weighed for every class.
        return nodes * len(self.viewed.owners) * (density_work(self.viewed.dimension) + summing)

    def proof_cost(self) -> float:
        """Return the work of tracing a boundary, whose cells grow with classes and thinness."""
        parts = self.viewed.components
        thinness = 0 if parts.diagonal else float(parts.collinearity.sum())
        return (25_000 + 200 * thinness) * len(parts) + 5000 * len(self.model.names) ** 2


class WindowRequest(ViewedRequest):
    view: View | None = Field(None, description="A marginal, a projection or a slice of a larger model.")
    bounds: PlotBounds | None = Field(None, description=DEFAULT_BOUNDS)

    dimensions: ClassVar[tuple[int, ...]] = (2,)

    @cached_property
    def window(self) -> Window:
        return self.bounds.window(self.viewed.dimension) if self.bounds else Window.default(self.mixture)

    def require_resolution(self, step: float, remedy: str) -> None:
        """Refuse a window in which float64 cannot tell apart points that are `step` of it apart."""
        if 8 * self.window.resolution > step:
            raise InvalidError(
                f"The window is too narrow, this far from 0, for float64 to hold steps of {step:.3g} of it. "
                f"Widen it, centre the model, or {remedy}.",
                "bounds",
            )


class PlanarRequest(WindowRequest):
    bounds: Bounds | None = Field(None, description=DEFAULT_BOUNDS)
