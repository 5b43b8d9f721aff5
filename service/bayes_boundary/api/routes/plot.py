"""The route that draws a picture."""

from ...schemas.plot import PlotAnswer, PlotRequest
from .route import BOOK, Route


def draw_plot(request: PlotRequest) -> PlotAnswer:
    """A picture of the model, with its boundary and points."""
    from .pictures import prepare_plot  # matplotlib loads on first use.

    return PlotAnswer(prepare_plot(request))


ROUTES = [Route("/v1/plot", draw_plot, {"model": BOOK, "title": "The Bayes decision boundary"})]
