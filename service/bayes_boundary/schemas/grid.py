"""The request and answer of /v1/grid."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationInfo

from .answers import IndexMatrix, Stack, Table, Vector, ViewedAnswer, numbered
from .bounds import UsedBounds
from .fields import WHOLE, InvalidError, require_within
from .requests import WRITING, PlanarRequest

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
        require_within(info, "max_work", self.grid_evaluations(cells), "size", remedy="Lower the size")
        self.require_resolution(1 / max(self.size), "lower the size")

    def cost(self) -> float:
        cells = self.size[0] * self.size[1]
        return WRITING * cells * (len(self.model.names) + 1) + self.grid_evaluations(cells) / 2


@dataclass
class GridAnswer(ViewedAnswer):
    """Posteriors and decisions at the nodes of an even grid."""

    formats = ("json", "csv", "npz")

    bounds: UsedBounds
    x: Annotated[Vector, Field(description="[nx]: the nodes along x, ascending from edge to edge.")]
    y: Annotated[Vector, Field(description="[ny]: the nodes along y, ascending from edge to edge.")]
    posterior: Annotated[Stack, Field(description="[class][ny][nx]: each class's posterior.")]
    decision: Annotated[IndexMatrix, Field(description="[ny][nx]: the class of least expected cost.")]

    def table(self) -> Table:
        header = ["x", "y", "decision", *numbered("p", len(self.classes))]
        return header, [[self.x, self.y[:, None], self.decision, *self.posterior]]
