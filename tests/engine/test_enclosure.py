import numpy as np
import pytest

from bayes_boundary.engine.enclosure import enclose
from bayes_boundary.engine.margins import Margins
from bayes_boundary.schemas.requests import RiskRequest
from tests.support.models import awkward, esl
from tests.support.oracle import Oracle


@pytest.mark.parametrize(
    "given", [esl(np.random.default_rng(0)), *(awkward(seed)["model"] for seed in (0, 1, 2, 4, 5, 6))]
)
def test_the_bounds_hold_all_over_cells_of_every_size(given):
    rng, margins = np.random.default_rng(0), Margins(RiskRequest.model_validate({"model": given}).problem)
    a, b = margins.contenders.nonzero()[0][:2]
    centres, halves = (
        rng.normal(0, 2, (2, 1000)),
        10 ** rng.uniform(-3, 0.5, 1000) * rng.uniform(0.8, 1, (2, 1000)),
    )
    bounds, oracle = enclose(margins, np.full(1000, margins.pair_of[a, b]), centres, halves), Oracle(given)
    for step in rng.uniform(-1.5, 1.5, (30, 2, 1)).clip(-1, 1):
        value, gradient, rounding = oracle.margin(a, b, (centres + step * halves).T)
        assert (
            abs(value - bounds.middle - (bounds.slope * step).sum(axis=0)) <= bounds.slack + 1e3 * rounding
        ).all()
        assert (
            abs(gradient.T * halves - bounds.slope) <= bounds.drift + 1e-9 * (1 + abs(bounds.slope))
        ).all()
