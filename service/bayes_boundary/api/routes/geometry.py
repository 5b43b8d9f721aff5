"""The routes that map the Bayes rule."""

from ...engine import planar
from ...engine.grid import grid
from ...engine.thresholds import thresholds
from ...schemas.bounds import Extent
from ...schemas.geometry import (
    BoundaryAnswer,
    BoundaryLine,
    BoundaryRequest,
    Contour,
    ContourLine,
    ContoursAnswer,
    ContoursRequest,
    Region,
    RegionsAnswer,
)
from ...schemas.grid import GridAnswer, GridRequest
from ...schemas.requests import PlanarRequest
from ...schemas.thresholds import ThresholdsAnswer, ThresholdsRequest
from .route import BOOK, TWO_CLASSES, Route


def evaluate_grid(request: GridRequest) -> GridAnswer:
    """Posteriors and decisions on an even grid that includes the window's edges."""
    found = grid(request.bayes_rule, request.window, *request.size)
    return GridAnswer(**request.heading, bounds=_bounds(request), **vars(found))


def trace_boundary(request: BoundaryRequest) -> BoundaryAnswer:
    """The complete decision boundary in the window, as labelled polylines within the tolerance."""
    found = planar.boundary(request.bayes_rule, request.window, request.tolerance)
    traced = [BoundaryLine(line.left, line.right, line.closed, line.points) for line in found]
    return BoundaryAnswer(
        **request.heading, bounds=_bounds(request), tolerance=request.tolerance, lines=traced
    )


def trace_regions(request: BoundaryRequest) -> RegionsAnswer:
    """Each class's decision region, as polygons that tile the window."""
    boundary = planar.boundary(request.bayes_rule, request.window, request.tolerance)
    found = planar.regions(request.bayes_rule, request.window, boundary)
    traced = [Region(label, polygons) for label, polygons in enumerate(found)]
    return RegionsAnswer(
        **request.heading, bounds=_bounds(request), tolerance=request.tolerance, regions=traced
    )


def trace_contours(request: ContoursRequest) -> ContoursAnswer:
    """Lines along which one class's posterior equals each level."""
    traced = []
    for level in request.levels.tolist():
        found = planar.contour(request.mixture, request.window, request.tolerance, request.class_index, level)
        traced.append(Contour(level, [ContourLine(line.closed, line.points) for line in found]))
    return ContoursAnswer(
        **request.heading,
        bounds=_bounds(request),
        tolerance=request.tolerance,
        class_index=request.class_index,
        contours=traced,
    )


def find_thresholds(request: ThresholdsRequest) -> ThresholdsAnswer:
    """Where the decision changes along the whole line, for a model or view of one dimension."""
    found = thresholds(request.bayes_rule)
    return ThresholdsAnswer(**request.heading, thresholds=found.cuts, decisions=found.decisions)


def _bounds(request: PlanarRequest) -> Extent:
    return Extent(*map(list, zip(request.window.low.tolist(), request.window.high.tolist(), strict=True)))


ROUTES = [
    Route("/v1/grid", evaluate_grid, {"model": BOOK, "size": [5, 4]}),
    Route(
        "/v1/boundary",
        trace_boundary,
        {"model": BOOK, "bounds": {"x": [-2.6, 4.2], "y": [-2, 2.9]}, "tolerance": 0.01},
    ),
    Route("/v1/regions", trace_regions, {"model": TWO_CLASSES, "tolerance": 0.01}),
    Route(
        "/v1/contours",
        trace_contours,
        {"model": BOOK, "class_index": 1, "levels": [0.25, 0.75], "tolerance": 0.01},
    ),
    Route("/v1/thresholds", find_thresholds, {"model": BOOK, "view": {"axes": [0]}}),
]
