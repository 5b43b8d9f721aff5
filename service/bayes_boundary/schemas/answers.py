"""What each route answers. Arrays stay arrays until a format writes them.

`formats` lists an answer's formats, the default first. CSV needs `table`, and GeoJSON `features`.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, ClassVar, Literal, TypeAlias

import numpy as np
from pydantic import GetPydanticSchema
from pydantic.json_schema import SkipJsonSchema

from ..engine.arrays import Floats, Ints


def _shown_as(plain: Any) -> GetPydanticSchema:
    return GetPydanticSchema(lambda _, handler: handler(plain))


Vector = Annotated[Floats, _shown_as(list[float])]
Matrix = Annotated[Floats, _shown_as(list[list[float]])]
Stack = Annotated[Floats, _shown_as(list[list[list[float]]])]
Indices = Annotated[Ints, _shown_as(list[int])]
IndexMatrix = Annotated[Ints, _shown_as(list[list[int]])]

Column: TypeAlias = Floats | Ints | float  # broadcast against the others of its block
Table: TypeAlias = tuple[list[str], list[Sequence[Column]]]  # the header, and blocks of rows
Feature: TypeAlias = tuple[str, Any, dict[str, Any]]  # geometry type, coordinates, properties


def _numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{index}" for index in range(count)]


@dataclass
class Answer:
    formats: ClassVar[tuple[str, ...]] = ("json",)

    def headers(self) -> dict[str, str]:
        return {}

    def require_finite(self) -> None:
        """Matrix products overflow silently, and JSON would turn what they leave into null."""
        for value in vars(self).values():
            if isinstance(value, float) and not math.isfinite(value):
                raise FloatingPointError
            if isinstance(value, np.ndarray) and not np.isfinite(value).all():
                raise FloatingPointError

    def members(self) -> dict[str, Any]:
        """The fields that JSON and npz hold."""
        values = ((own.name, getattr(self, own.name)) for own in fields(self) if not own.metadata)
        return {name: value for name, value in values if value is not None}


@dataclass
class SpelledClass:
    name: str
    prior: float
    weights: Vector
    means: Matrix
    covariances: Stack


@dataclass
class ModelAnswer(Answer):
    """The model spelled out, which is itself a valid `model`."""

    classes: list[SpelledClass]
    costs: Matrix


@dataclass
class SamplesAnswer(Answer):
    """Shuffled points, with each one's class and its component within that class."""

    formats = ("json", "csv", "npz")

    classes: list[str]
    seed: int
    points: Matrix
    labels: Indices
    components: Indices
    posterior: Matrix | None = None

    def headers(self) -> dict[str, str]:
        return {"Sample-Seed": str(self.seed)}

    def table(self) -> Table:
        posterior = [] if self.posterior is None else list(self.posterior.T)
        header = [
            *_numbered("x", self.points.shape[1]),
            "label",
            "component",
            *_numbered("p", len(posterior)),
        ]
        return header, [[*self.points.T, self.labels, self.components, *posterior]]


@dataclass
class PosteriorAnswer(Answer):
    """A row for each point. `log_density` is that of the whole model."""

    formats = ("json", "csv", "npz")

    classes: list[str]
    posterior: Matrix
    decision: Indices
    log_density: Vector
    log_likelihood: Matrix | None = None
    # The caller's own, which only the table repeats.
    points: SkipJsonSchema[Matrix] = field(kw_only=True, metadata={"table_only": True})

    def table(self) -> Table:
        logs = [] if self.log_likelihood is None else list(self.log_likelihood.T)
        header = [*_numbered("x", self.points.shape[1]), "decision", "log_density"]
        header += [*_numbered("p", len(self.classes)), *_numbered("log_likelihood", len(logs))]
        return header, [[*self.points.T, self.decision, self.log_density, *self.posterior.T, *logs]]


@dataclass
class Window:
    x: list[float]
    y: list[float]


@dataclass
class GridAnswer(Answer):
    """`posterior` is [class][y][x], and `decision` is [y][x]."""

    formats = ("json", "csv", "npz")

    classes: list[str]
    bounds: Window
    x: Vector
    y: Vector
    posterior: Stack
    decision: IndexMatrix

    def table(self) -> Table:
        header = ["x", "y", "decision", *_numbered("p", len(self.classes))]
        return header, [[self.x, self.y[:, None], self.decision, *self.posterior]]


@dataclass
class GeometryAnswer(Answer):
    classes: list[str]
    bounds: Window
    tolerance: float


@dataclass
class BoundaryLine:
    """Walking along it, with x to the right and y up, class `left` is on the left."""

    left: int
    right: int
    closed: bool
    points: Matrix


@dataclass
class BoundaryAnswer(GeometryAnswer):
    """The whole decision boundary in the window."""

    formats = ("json", "csv", "geojson")

    lines: list[BoundaryLine]

    def table(self) -> Table:
        header = ["line", "left", "right", "x", "y"]
        return header, [
            [index, line.left, line.right, *line.points.T] for index, line in enumerate(self.lines)
        ]

    def features(self) -> Iterator[Feature]:
        for line in self.lines:
            yield "LineString", line.points, {"left": line.left, "right": line.right, "closed": line.closed}


@dataclass
class Region:
    """Each polygon is its outer ring, counter-clockwise, and then its holes, clockwise."""

    class_index: int
    polygons: list[list[Matrix]]


@dataclass
class RegionsAnswer(GeometryAnswer):
    """One region for each class. Together they tile the window."""

    formats = ("json", "geojson")

    regions: list[Region]

    def features(self) -> Iterator[Feature]:
        for region, name in zip(self.regions, self.classes, strict=True):
            yield "MultiPolygon", region.polygons, {"class_index": region.class_index, "name": name}


@dataclass
class ContourLine:
    """The higher posterior is on its left."""

    closed: bool
    points: Matrix


@dataclass
class Contour:
    level: float
    lines: list[ContourLine]


@dataclass
class ContoursAnswer(GeometryAnswer):
    """Lines of equal posterior for one class."""

    formats = ("json", "csv", "geojson")

    class_index: int
    contours: list[Contour]

    def table(self) -> Table:
        lines = [(contour.level, line) for contour in self.contours for line in contour.lines]
        return ["level", "line", "x", "y"], [
            [level, index, *line.points.T] for index, (level, line) in enumerate(lines)
        ]

    def features(self) -> Iterator[Feature]:
        for contour in self.contours:
            for line in contour.lines:
                yield "LineString", line.points, {"level": contour.level, "closed": line.closed}


@dataclass
class ThresholdsAnswer(Answer):
    """`decisions[i]` holds below `thresholds[i]`, and the last one above them all."""

    classes: list[str]
    thresholds: Vector
    decisions: Indices


@dataclass
class RiskAnswer(Answer):
    """Each uncertainty bounds its figure's mistake. `confusion` is [truth][decision]."""

    classes: list[str]
    error: float
    uncertainty: float
    risk: float
    risk_uncertainty: float
    confusion: Matrix
    method: Literal["exact", "sampled"]


@dataclass
class PlotAnswer(Answer):
    """The picture."""

    formats = ("png", "svg")

    draw: Annotated[Callable[[Literal["png", "svg"]], bytes], _shown_as(None)]


@dataclass
class PresetInfo:
    """`options` holds what a request may set, with the defaults."""

    name: str
    description: str
    classes: list[str]
    options: dict[str, Any]


@dataclass
class PresetsAnswer:
    presets: list[PresetInfo]


@dataclass
class Health:
    status: Literal["ok"]
    version: str


@dataclass
class Fault:
    """`pointer` is a JSON Pointer into the request."""

    pointer: str
    detail: str


@dataclass
class Problem:
    """An error, as RFC 9457 has it. A 422 adds `errors`."""

    title: str
    status: int
    detail: str
    errors: list[Fault] = field(default_factory=list)
