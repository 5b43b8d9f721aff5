"""The request and answer of /v1/thresholds."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from .answers import Indices, Vector, ViewedAnswer
from .requests import ViewedRequest
from .views import View


class ThresholdsRequest(ViewedRequest):
    view: View | None = Field(None, description="One axis or row: a marginal, a projection or a slice.")

    dimensions = (1,)

    def cost(self) -> float:
        return self.evaluations(20_000)


@dataclass
class ThresholdsAnswer(ViewedAnswer):
    """The Bayes rule along the whole line."""

    thresholds: Annotated[Vector, Field(description="[n]: where the decision changes, ascending.")]
    decisions: Annotated[
        Indices,
        Field(description="[n + 1]: the class decided below each threshold, and last above them all."),
    ]
