"""Requests and answers of the routes that trace lines: boundary, regions and contours."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field, ValidationInfo

from . import numbers
from .answers import Feature, Matrix, Table, ViewedAnswer
from .bounds import UsedBounds
from .fields import Index
from .requests import PlanarRequest, require_levels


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
    levels: numbers.Vector = Field(
        default_factory=lambda: np.array([0.5]), description="Each above 0 and below 1. Default: 0.5."
    )

    def check(self, info: ValidationInfo) -> None:
        super().check(info)
        self.require_class(self.class_index)
        require_levels(info, self.levels)

    def cost(self) -> float:
        return len(self.levels) * self.proof_cost()


Closed = Annotated[bool, Field(description="Whether it is a loop, whose last point repeats its first.")]
Vertices = Annotated[Matrix, Field(description="[n][2]: its vertices as [x, y], in order.")]


@dataclass
class GeometryAnswer(ViewedAnswer):
    """Lines or polygons. In GeoJSON, `shapes()` takes the place of the member that holds them."""

    shapes_member: ClassVar[str]

    bounds: UsedBounds
    tolerance: Annotated[
        float, Field(description="How far a line may stray, with the window as the unit square.")
    ]


@dataclass
class BoundaryLine:
    """Walking along it, with x to the right and y up, class `left` is on the left."""

    left: Annotated[int, Field(description="The class that is decided on its left.")]
    right: Annotated[int, Field(description="The class that is decided on its right.")]
    closed: Closed
    points: Vertices


@dataclass
class BoundaryAnswer(GeometryAnswer):
    """The whole decision boundary in the window."""

    formats = ("json", "csv", "geojson")
    shapes_member = "lines"

    lines: Annotated[
        list[BoundaryLine], Field(description="They end only at junctions and the window's edge.")
    ]

    def table(self) -> Table:
        header = ["line", "left", "right", "x", "y"]
        return header, [
            [index, line.left, line.right, *line.points.T] for index, line in enumerate(self.lines)
        ]

    def shapes(self) -> Iterator[Feature]:
        for line in self.lines:
            yield "LineString", line.points, {"left": line.left, "right": line.right, "closed": line.closed}


@dataclass
class Region:
    """Where one class is decided."""

    class_index: Annotated[int, Field(description="The class.")]
    polygons: Annotated[
        list[list[Matrix]],
        Field(
            description="Each is its outer ring, counter-clockwise, and then its holes, clockwise. "
            "A ring is [n][2], and repeats its first point."
        ),
    ]


@dataclass
class RegionsAnswer(GeometryAnswer):
    """One region for each class. Together they tile the window."""

    formats = ("json", "geojson")
    shapes_member = "regions"

    regions: Annotated[list[Region], Field(description="In order. A class that never wins has no polygons.")]

    def shapes(self) -> Iterator[Feature]:
        for region, name in zip(self.regions, self.classes, strict=True):
            yield "MultiPolygon", region.polygons, {"class_index": region.class_index, "name": name}


@dataclass
class ContourLine:
    """The higher posterior is on its left."""

    closed: Closed
    points: Vertices


@dataclass
class Contour:
    """Where the posterior equals one level."""

    level: Annotated[float, Field(description="The posterior along these lines.")]
    lines: Annotated[list[ContourLine], Field(description="All such lines in the window.")]


@dataclass
class ContoursAnswer(GeometryAnswer):
    """Lines of equal posterior for one class."""

    formats = ("json", "csv", "geojson")
    shapes_member = "contours"

    class_index: Annotated[int, Field(description="The class whose posterior is contoured.")]
    contours: Annotated[list[Contour], Field(description="One for each level, in the order asked.")]

    def table(self) -> Table:
        lines = [(contour.level, line) for contour in self.contours for line in contour.lines]
        return ["level", "line", "x", "y"], [
            [level, index, *line.points.T] for index, (level, line) in enumerate(lines)
        ]

    def shapes(self) -> Iterator[Feature]:
        for contour in self.contours:
            for line in contour.lines:
                yield "LineString", line.points, {"level": contour.level, "closed": line.closed}
