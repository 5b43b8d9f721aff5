"""The routes that score rules: risk, pairs of classes, and the ROC curve."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...engine.risk import OutOfReachError, compare, risk, roc
from ...engine.risk.pairs import pairs
from ...engine.risk.scores import scores
from ...schemas.pairs import PairAnswer, PairsAnswer, PairsRequest
from ...schemas.risk import BayesAnswer, RiskAnswer, RiskRequest, SampledRequest, ScoresAnswer
from ...schemas.roc import RocAnswer, RocRequest
from ...schemas.service import Fault
from ...settings import PREFIX
from ..problems import invalid, pointer
from .route import BOOK, Route


def compute_risk(request: RiskRequest) -> RiskAnswer:
    """The error, the expected cost and the confusion matrix of the Bayes rule or of your own."""
    mixture = request.mixture
    costs = request.viewed.costs
    with _within_reach(request):
        best = ScoresAnswer(**vars(scores(mixture, request.accuracy))) if request.scores else None
        if request.rule is None:
            return RiskAnswer(**request.heading, **vars(risk(mixture, costs, request.accuracy)), scores=best)
        found = compare(mixture, costs, request.rule.build(request), request.accuracy)
    return RiskAnswer(
        **request.heading,
        **vars(found.rule),
        scores=best,
        bayes=BayesAnswer(**request.heading, **vars(found.bayes), scores=best).members(),
        excess_risk=found.excess_risk,
        excess_uncertainty=found.excess_uncertainty,
    )


def compare_pairs(request: PairsRequest) -> PairsAnswer:
    """For each two classes: their error and overlap, d′, two bounds, and the boundary's equation."""
    with _within_reach(request):
        found = pairs(request.mixture, request.accuracy)
    return PairsAnswer(**request.heading, pairs=[PairAnswer(**vars(pair)) for pair in found])


def trace_roc(request: RocRequest) -> RocAnswer:
    """The best ROC curve of one class against the rest, its area, and operating points on it."""
    with _within_reach(request):
        found = roc(request.mixture, request.class_index, request.targets, request.accuracy)

    def draw(format: str) -> bytes:
        from .pictures import draw_roc  # matplotlib loads on first use.

        return draw_roc(request, found, format)

    return RocAnswer(**request.heading, **vars(found), draw=draw)


@contextmanager
def _within_reach(request: SampledRequest) -> Iterator[None]:
    """Refuse a bound that is out of reach at the field that asked for it, and name one that can be had."""
    try:
        yield
    except OutOfReachError as error:
        if error.kind == "absolute":
            offer = f"Ask for {error.bound:.1e} or more, leave"
        elif error.bound < error.value:
            offer = f"Ask for {error.bound / error.value:.1e} or more, leave"
        else:
            offer = f"The figure is smaller than its least bound, which is {error.bound:.1e}. Leave"
        limits = request.limits
        detail = (
            f"This bound is out of reach within {limits.max_draws:,} draws (max_draws) and "
            f"{limits.max_work:,} density evaluations (max_work). {offer} the key out to get the "
            f"bound that is reached, or raise {PREFIX}MAX_DRAWS and {PREFIX}MAX_WORK."
        )
        raise invalid(Fault(pointer(request.bound_fields[error.kind]), detail)) from None


ROUTES = [
    Route("/v1/risk", compute_risk, {"model": BOOK}),
    Route("/v1/pairs", compare_pairs, {"model": {"preset": "random", "n_classes": 3, "n_components": 1}}),
    Route("/v1/roc", trace_roc, {"model": BOOK, "at_tpr": [0.8]}),
]
