"""Requests and answers of /v1/samples and /v1/posterior."""

import secrets
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field, ValidationInfo, field_validator
from pydantic.json_schema import SkipJsonSchema

from ..engine.model.sampling import Stratify
from ..engine.numerics.arrays import Floats
from .answers import Indices, Matrix, Table, Vector, ViewedAnswer, numbered
from .fields import MAX_SEED, Count, Seed, Strict, require_within
from .numbers import Points
from .requests import WRITING, ViewedRequest

FEWER_POINTS = "Send fewer points at a time"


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
        remedy = 'Lower n, leave out "posterior"'
        require_within(info, "max_work", self.posterior * self.evaluations(self.n), "n", remedy=remedy)

    def cost(self) -> float:
        return WRITING * self._numbers() + self.posterior * self.evaluations(self.n)

    def _numbers(self) -> int:
        return self.n * (self.viewed.dimension + 2 + self.posterior * len(self.model.names))


class PosteriorRequest(ViewedRequest):
    points: Points = Field(description="n rows, each of the view's width or else of the model's.")
    log_likelihood: bool = Field(False, description="Add log p(x | class).")

    @field_validator("points", mode="before")
    @classmethod
    def _limit_rows(cls, points: Any, info: ValidationInfo) -> Any:
        """Refuse a table that is too long before its numbers are read."""
        if isinstance(points, list) and points and isinstance(points[0], list):
            require_within(info, "max_points", len(points), remedy=FEWER_POINTS)
        return points

    @cached_property
    def viewed_points(self) -> Floats:
        return self.to_view(self.points)

    def check(self, info: ValidationInfo) -> None:
        super().check(info)
        require_within(info, "max_points", len(self.viewed_points), "points", remedy=FEWER_POINTS)
        require_within(info, "max_answer_numbers", self._numbers(), "points", remedy=FEWER_POINTS)
        require_within(info, "max_work", self._work(), "points", remedy=FEWER_POINTS)

    def cost(self) -> float:
        return WRITING * self._numbers() + self._work()

    def _work(self) -> float:
        return self.evaluations(len(self.viewed_points)) * (1 + self.log_likelihood)

    def _numbers(self) -> int:
        return len(self.viewed_points) * (2 + (1 + self.log_likelihood) * len(self.model.names))


@dataclass
class SamplesAnswer(ViewedAnswer):
    """Shuffled points, with each one's class and its component within that class."""

    formats = ("json", "csv", "npz")

    seed: Annotated[int, Field(description="The seed that repeats this draw.")]
    points: Annotated[Matrix, Field(description="[n][d]: the points, in the view's coordinates.")]
    labels: Annotated[Indices, Field(description="[n]: the class that each point was drawn from.")]
    components: Annotated[Indices, Field(description="[n]: each point's component, within its class.")]
    posterior: Annotated[Matrix | None, Field(description="[n][class]: P(class | x), if asked for.")] = None

    def headers(self) -> dict[str, str]:
        return {"Sample-Seed": str(self.seed)}

    def table(self) -> Table:
        posterior = [] if self.posterior is None else list(self.posterior.T)
        header = [*self.features, "label", "component", *numbered("p", len(posterior))]
        return header, [[*self.points.T, self.labels, self.components, *posterior]]


@dataclass
class PosteriorAnswer(ViewedAnswer):
    """The posteriors and the decision at each point."""

    formats = ("json", "csv", "npz")

    posterior: Annotated[Matrix, Field(description="[n][class]: P(class | x).")]
    decision: Annotated[Indices, Field(description="[n]: the class of least expected cost.")]
    log_density: Annotated[Vector, Field(description="[n]: log p(x) of the whole model, under the view.")]
    log_likelihood: Annotated[
        Matrix | None, Field(description="[n][class]: log p(x | class), if asked for.")
    ] = None
    # These are the caller's own, in the view's coordinates. Only the table repeats them.
    points: SkipJsonSchema[Matrix] = field(kw_only=True, metadata={"table_only": True})

    def table(self) -> Table:
        logs = [] if self.log_likelihood is None else list(self.log_likelihood.T)
        header = [*self.features, "decision", "log_density"]
        header += [*numbered("p", len(self.classes)), *numbered("log_likelihood", len(logs))]
        return header, [[*self.points.T, self.decision, self.log_density, *self.posterior.T, *logs]]
