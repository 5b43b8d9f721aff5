"""The request and answer of /v1/pairs."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field, ValidationInfo

from ..engine.risk.pairs import Equation, least_pairs_work
from .answers import Matrix, Vector, ViewedAnswer, shown_as
from .fields import require_within
from .requests import WRITING
from .risk import BoundedRequest, Method

FEWER_PAIRS = "Send fewer classes at a time, since each pair is taken alone, or view fewer features"


class PairsRequest(BoundedRequest):
    def check(self, info: ValidationInfo) -> None:
        super().check(info)
        require_within(info, "max_answer_numbers", self._numbers(), "model", remedy=FEWER_PAIRS)
        require_within(info, "max_work", least_pairs_work(self.mixture), "model", remedy=FEWER_PAIRS)

    def cost(self) -> float:
        return least_pairs_work(self.mixture) + WRITING * self._numbers()

    def _numbers(self) -> int:
        """Return how many numbers the equations hold."""
        present = self.mixture.weights[self.mixture.priors > 0]
        gaussians = int((np.count_nonzero(present, axis=1) == 1).sum())
        return gaussians * (gaussians - 1) // 2 * (self.viewed.dimension + 1) ** 2


@dataclass
class EquationAnswer:
    """The log odds of class b over class a, as xᵀ quadratic x + linear·x + constant."""

    quadratic: Annotated[Matrix, Field(description="[d][d], symmetric. It is 0 for equal covariances.")]
    linear: Annotated[Vector, Field(description="[d]: the coefficient of each feature.")]
    constant: Annotated[float, Field(description="The log odds at the origin, with the priors.")]


@dataclass
class PairAnswer:
    """Two classes taken alone, with their priors rescaled and the default costs."""

    classes: Annotated[tuple[int, int], Field(description="The indices a and b, with a < b.")]
    error: Annotated[float, Field(description="The pair's Bayes error.")]
    uncertainty: Annotated[float, Field(description="A bound on the mistake of `error`.")]
    confusion: Annotated[
        Matrix, Field(description="[2][2]: P(decision | truth). Its two mistakes sum to the pair's overlap.")
    ]
    method: Method
    d_prime: Annotated[float, Field(description="The discriminability: −2 Φ⁻¹ of the error at equal priors.")]
    bhattacharyya_bound: Annotated[float, Field(description="Bhattacharyya's upper bound on `error`.")]
    chernoff_bound: Annotated[float, Field(description="Chernoff's upper bound, at the best exponent.")]
    equation: Annotated[
        Annotated[Equation, shown_as(EquationAnswer)] | None,
        Field(description="The boundary is where it is 0. It is null for mixtures."),
    ]


@dataclass
class PairsAnswer(ViewedAnswer):
    """How well each two classes can be told apart."""

    pairs: Annotated[list[PairAnswer], Field(description="One for each two classes of prior above 0.")]
