"""The body of each route. A request that validates is within every limit, and knows its cost."""

import secrets
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import BeforeValidator, Field, ValidationInfo, model_validator

from ..engine.model import Model, Problem
from ..engine.sampling import Stratify
from ..engine.window import Window
from .fields import MAX_SEED, WHOLE, Count, Index, InvalidError, Seed, Strict, require_within
from .model import AnyModel
from .numbers import Points, Vector, require_all
from .views import Bounds, Marginal, PlotBounds, View

WRITING = 15  # one number of an answer costs about this many density evaluations


class ModelRequest(Strict):
    model: AnyModel

    misplaced = dict.fromkeys(("classes", "preset", "costs"), 'It belongs inside "model": {"model": {...}}.')

    @model_validator(mode="after")
    def _admit(self, info: ValidationInfo) -> Self:
        self.check(info)
        return self

    def check(self, info: ValidationInfo) -> None:
        """Refuse what the fields allow one by one, but not together."""

    def cost(self) -> float:
        """A rough count of density evaluations, which picks the lane."""
        return WRITING * self.model.engine.components.covariances.size


class ViewedRequest(ModelRequest):
    view: Marginal | None = None

    dimensions: ClassVar[tuple[int, ...]] = ()  # that the route works in; empty for any

    @cached_property
    def viewed(self) -> Model:
        return self.view.apply(self.model.engine) if self.view else self.model.engine

    @property
    def problem(self) -> Problem:
        return self.viewed.problem

    def check(self, info: ValidationInfo) -> None:
        have = self.viewed.dimension
        if not self.dimensions or have in self.dimensions:
            return
        need, axes = max(self.dimensions), list(range(max(self.dimensions)))
        if self.model.engine.dimension < need:
            raise InvalidError(
                "This route is planar, and the model has one dimension. Use /v1/thresholds.", "model"
            )
        if self.view:
            raise InvalidError(
                f"This route views {need} feature(s), as in {axes}, not {have}.", "view", "axes"
            )
        raise InvalidError(
            f"The model has {have} dimensions, and this route views {need}. "
            f'Add "view": {{"axes": {axes}}} for '
            f'the marginal, and in it "at": [{have} numbers] for the slice through a point.',
            "view",
        )

    def evaluations(self, points: int) -> float:
        """The work of posteriors at so many points. Whitening grows with d, and then with d²."""
        dimension = self.viewed.dimension
        return points * len(self.viewed.owners) * max(1, dimension / 2 + dimension**2 / 100 - 0.04)

    def proof_cost(self) -> float:
        """Cells grow with how thin the components are."""
        parts = self.viewed.components
        thinness = 0 if parts.diagonal else float(parts.thinness.sum())
        return (25_000 + 200 * thinness) * len(parts)


class SampleOptions(Strict):
    n: Count = Field(200, description="Points in all.")
    seed: Seed | None = Field(None, description="The same seed and n give the same points.")
    stratify: Stratify = Field(
        "class",
        description="What follows its probabilities exactly: class counts, component counts too, or nothing.",
    )


class SamplesRequest(SampleOptions, ViewedRequest):
    posterior: bool = Field(False, description="Add each point's posterior.")

    @cached_property
    def chosen_seed(self) -> int:
        return secrets.randbelow(MAX_SEED + 1) if self.seed is None else self.seed

    def check(self, info: ValidationInfo) -> None:
        super().check(info)
        require_within(info, "max_samples", self.n, "n")
        require_within(info, "max_answer_numbers", self._numbers(), "n")
        require_within(info, "max_work", self.posterior * self.evaluations(self.n), "n")

    def cost(self) -> float:
        return WRITING * self._numbers() + self.posterior * self.evaluations(self.n)

    def _numbers(self) -> int:
        return self.n * (self.viewed.dimension + 2 + self.posterior * len(self.model.names))


class PosteriorRequest(ViewedRequest):
    points: Points = Field(description="n rows of d numbers, or of one number for each axis of the view.")
    log_likelihood: bool = Field(False, description="Add log p(x | class).")

    def check(self, info: ValidationInfo) -> None:
        super().check(info)
        require_columns(self.points, self.viewed.dimension)
        require_within(info, "max_points", len(self.points), "points")
        require_within(info, "max_answer_numbers", self._numbers(), "points")
        require_within(
            info, "max_work", self.evaluations(len(self.points)) * (1 + self.log_likelihood), "points"
        )

    def cost(self) -> float:
        return WRITING * self._numbers() + self.evaluations(len(self.points))

    def _numbers(self) -> int:
        return len(self.points) * (2 + (1 + self.log_likelihood) * len(self.model.names))


class ThresholdsRequest(ViewedRequest):
    view: View | None = None

    dimensions = (1,)

    def cost(self) -> float:
        return self.evaluations(20_000)


class RiskRequest(ViewedRequest):
    max_uncertainty: float = Field(1e-3, ge=1e-5, le=0.05, description="For the error, above two dimensions.")
    seed: Seed = Field(0, description="For the draws, above two dimensions.")

    def cost(self) -> float:
        return (
            2 * self.proof_cost()
            if self.viewed.dimension <= 2
            else 10 * self.evaluations(int(30 / self.max_uncertainty))
        )


class WindowRequest(ViewedRequest):
    view: View | None = None
    bounds: PlotBounds | None = None

    dimensions: ClassVar[tuple[int, ...]] = (2,)

    @cached_property
    def window(self) -> Window:
        return self.bounds.window(self.viewed.dimension) if self.bounds else Window.default(self.problem)

    def require_resolution(self, step: float, remedy: str) -> None:
        if 8 * self.window.resolution > step:
            raise InvalidError(
                f"The window is too narrow, this far from 0, for float64 to hold steps of {step:.3g} of it. "
                f"Widen it, centre the model, or {remedy}.",
                "bounds",
            )


class PlanarRequest(WindowRequest):
    bounds: Bounds | None = Field(
        None, description="Default: a little over each mean ± 3 standard deviations."
    )


Side = Annotated[int, Field(ge=2), WHOLE]
Size = Annotated[list[Side], Field(min_length=2, max_length=2)]


def _square(size: Any) -> Any:
    if isinstance(size, list):
        return size
    if type(size) not in (int, float) or not size >= 2 or size % 1:
        raise InvalidError("Expected a whole number from 2 up, or [nx, ny].")
    return [size, size]


class GridRequest(PlanarRequest):
    size: Annotated[Size, BeforeValidator(_square, json_schema_input_type=Side | Size)] = Field(
        [200, 200], description="Nodes along each axis: n, or [nx, ny]."
    )

    def check(self, info: ValidationInfo) -> None:
        super().check(info)
        cells = self.size[0] * self.size[1]
        require_within(info, "max_grid_cells", cells, "size")
        require_within(info, "max_answer_numbers", cells * (len(self.model.names) + 1), "size")
        require_within(info, "max_work", self.evaluations(cells), "size")
        self.require_resolution(1 / max(self.size), "lower the size")

    def cost(self) -> float:
        cells = self.size[0] * self.size[1]
        return WRITING * cells * (len(self.model.names) + 1) + self.evaluations(cells) / 2


class BoundaryRequest(PlanarRequest):
    tolerance: float = Field(
        1e-4, ge=1e-7, le=1e-2, description="A distance, with the window as the unit square."
    )

    def check(self, info: ValidationInfo) -> None:
        super().check(info)
        self.require_resolution(self.tolerance, "raise the tolerance")

    def cost(self) -> float:
        return self.proof_cost()


class ContoursRequest(BoundaryRequest):
    class_index: Index = Field(0, description="The class whose posterior is contoured.")
    levels: Vector = Field(
        default_factory=lambda: np.array([0.5]), description="Each above 0 and below 1. Default: 0.5."
    )

    def check(self, info: ValidationInfo) -> None:
        super().check(info)
        if self.class_index >= len(self.model.names):
            raise InvalidError(f"The classes are numbered 0 to {len(self.model.names) - 1}.", "class_index")
        require_within(info, "max_levels", len(self.levels), "levels")
        require_all(
            ((self.levels > 0) & (self.levels < 1)).squeeze(),
            "A level must be above 0 and below 1.",
            "levels",
        )

    def cost(self) -> float:
        return len(self.levels) * self.proof_cost()


def require_columns(points: Points, dimension: int) -> None:
    if points.shape[1] != dimension:
        detail = f"Each point has {points.shape[1]} number(s), and the model or its view has {dimension}."
        raise InvalidError(f"{detail} Give one row of {dimension} for each point.", "points")
