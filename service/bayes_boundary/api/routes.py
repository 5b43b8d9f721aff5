"""What each POST route does: from a valid request, through the engine, to an answer."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..engine import grid, posterior, risk, sampling, thresholds
from ..engine.planar import lines, regions
from ..plotting.scene import Scene
from ..schemas import answers, requests
from ..schemas.plot import PlotRequest

BOOK = {"preset": "esl-book"}


def spell_model(request: requests.ModelRequest) -> answers.ModelAnswer:
    """The model spelled out: names, priors and weights that sum to 1, and full covariances."""
    model, classes = request.model.engine, []
    for label, name in enumerate(request.model.names):
        own = model.owners == label
        parts = model.components[own]
        classes.append(
            answers.SpelledClass(
                name, float(model.priors[label]), model.weights[own], parts.means, parts.covariances
            )
        )
    return answers.ModelAnswer(classes, model.costs)


def draw_samples(request: requests.SamplesRequest) -> answers.SamplesAnswer:
    """Labelled points from the model. The seed comes back in the header `Sample-Seed` too."""
    drawn = sampling.sample(request.viewed, request.n, request.chosen_seed, request.stratify)
    posteriors = posterior.classify(request.problem, drawn.points).posterior if request.posterior else None
    return answers.SamplesAnswer(
        request.model.names, request.chosen_seed, **vars(drawn), posterior=posteriors
    )


def classify_points(request: requests.PosteriorRequest) -> answers.PosteriorAnswer:
    """The posterior, the decision of least expected cost and the log density at each point."""
    found = posterior.classify(request.problem, request.points)
    logs = posterior.log_likelihoods(request.problem, request.points) if request.log_likelihood else None
    return answers.PosteriorAnswer(
        request.model.names, **vars(found), log_likelihood=logs, points=request.points
    )


def evaluate_grid(request: requests.GridRequest) -> answers.GridAnswer:
    """Posteriors and decisions on an even grid that includes the window's edges."""
    found = grid.grid(request.problem, request.window, *request.size)
    return answers.GridAnswer(request.model.names, _bounds(request), **vars(found))


def trace_boundary(request: requests.BoundaryRequest) -> answers.BoundaryAnswer:
    """The complete decision boundary in the window, as labelled polylines within the tolerance."""
    found = lines.boundary(request.problem, request.window, request.tolerance)
    traced = [answers.BoundaryLine(line.left, line.right, line.closed, line.points) for line in found]
    return answers.BoundaryAnswer(request.model.names, _bounds(request), request.tolerance, traced)


def trace_regions(request: requests.BoundaryRequest) -> answers.RegionsAnswer:
    """Each class's decision region, as polygons that tile the window."""
    boundary = lines.boundary(request.problem, request.window, request.tolerance)
    found = regions.regions(request.problem, request.window, boundary)
    traced = [answers.Region(label, polygons) for label, polygons in enumerate(found)]
    return answers.RegionsAnswer(request.model.names, _bounds(request), request.tolerance, traced)


def trace_contours(request: requests.ContoursRequest) -> answers.ContoursAnswer:
    """Lines along which one class's posterior equals each level."""
    traced = []
    for level in request.levels.tolist():
        found = lines.contour(request.problem, request.window, request.tolerance, request.class_index, level)
        traced.append(
            answers.Contour(level, [answers.ContourLine(line.closed, line.points) for line in found])
        )
    return answers.ContoursAnswer(
        request.model.names, _bounds(request), request.tolerance, request.class_index, traced
    )


def find_thresholds(request: requests.ThresholdsRequest) -> answers.ThresholdsAnswer:
    """Where the decision changes along the whole line, for a model or view of one dimension."""
    found = thresholds.thresholds(request.problem)
    return answers.ThresholdsAnswer(request.model.names, found.cuts, found.decisions)


def compute_risk(request: requests.RiskRequest) -> answers.RiskAnswer:
    """The Bayes error, the expected cost and the confusion matrix, over the whole space."""
    found = risk.risk(request.problem, request.max_uncertainty, request.seed)
    return answers.RiskAnswer(request.model.names, **vars(found))


def draw_plot(request: PlotRequest) -> answers.PlotAnswer:
    """A picture of the model, with its boundary and points."""
    from ..plotting.picture import draw  # matplotlib loads on first use

    points = labels = None
    if request.points is not None and request.labels is not None:
        points, labels = request.points, request.labels.astype(int)
    elif "samples" in request.drawn_layers:
        options = request.samples or requests.SampleOptions()
        drawn = sampling.sample(request.viewed, options.n, options.seed or 0, options.stratify)
        points, labels = drawn.points, drawn.labels
    axes = request.view.axes if request.view else range(request.viewed.dimension)
    scene = Scene(
        model=request.viewed,
        names=request.model.names,
        window=request.window,
        layers=frozenset(request.drawn_layers),
        points=points,
        labels=labels,
        width=request.width,
        height=request.height,
        title=request.title,
        axis_labels=request.axis_labels or [f"x{axis}" for axis in axes],
    )
    return answers.PlotAnswer(partial(draw, scene))


def _bounds(request: requests.PlanarRequest) -> answers.Window:
    return answers.Window(
        *map(list, zip(request.window.low.tolist(), request.window.high.tolist(), strict=True))
    )


TWO_CLASSES = {
    "classes": [
        {"name": "blue", "prior": 0.7, "weights": [1, 3], "means": [[0, 0], [2, 1]], "covariances": 0.2},
        {"name": "orange", "prior": 0.3, "means": [[1, 2]], "covariances": [[[1, 0.5], [0.5, 2]]]},
    ],
    "costs": [[0, 1], [5, 0]],
}

# Each path with its function and an example that runs as it is.
ROUTES: list[tuple[str, Callable[[Any], answers.Answer], dict[str, Any]]] = [
    ("/v1/model", spell_model, {"model": TWO_CLASSES}),
    (
        "/v1/samples",
        draw_samples,
        {"model": {"preset": "uniform"}, "n": 20, "stratify": "component", "seed": 1},
    ),
    ("/v1/posterior", classify_points, {"model": BOOK, "points": [[0, 0], [1, 1]]}),
    ("/v1/grid", evaluate_grid, {"model": BOOK, "size": [5, 4]}),
    (
        "/v1/boundary",
        trace_boundary,
        {"model": BOOK, "bounds": {"x": [-2.6, 4.2], "y": [-2, 2.9]}, "tolerance": 0.01},
    ),
    ("/v1/regions", trace_regions, {"model": TWO_CLASSES, "tolerance": 0.01}),
    (
        "/v1/contours",
        trace_contours,
        {"model": BOOK, "class_index": 1, "levels": [0.25, 0.75], "tolerance": 0.01},
    ),
    ("/v1/thresholds", find_thresholds, {"model": BOOK, "view": {"axes": [0]}}),
    ("/v1/risk", compute_risk, {"model": BOOK}),
    ("/v1/plot", draw_plot, {"model": BOOK, "title": "The Bayes decision boundary"}),
]
