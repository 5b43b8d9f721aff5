"""Requests at the default limits, and just past them."""

import math
import resource
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from bayes_boundary.schemas.requests import OFF_GRID
from bayes_boundary.settings import Limits
from tests.operations.probes import cpu_seconds, memory
from tests.support.models import awkward, ellipse, mixture, model
from tests.support.server import running

from .load_tools import ESL, MB, as_csv, as_npy, body, call_once, dealt, form

LIMITS = Limits()
CAP = 2 << 30  # bytes of data segment, past which the worker's allocations fail
SIDE = math.isqrt(LIMITS.max_grid_cells)
CLASSES, COMPONENTS, DIMENSIONS = LIMITS.max_classes, LIMITS.max_components, LIMITS.max_dimensions
NUMBERS, VALUES, POINTS = LIMITS.max_answer_numbers, LIMITS.max_body_values, LIMITS.max_points
DEEP_COMPONENTS = LIMITS.max_model_numbers // DIMENSIONS**2
WORK_POINTS = int(LIMITS.max_work / COMPONENTS / OFF_GRID)  # The most that the most components admit.
GRID_COMPONENTS = LIMITS.max_work // SIDE**2
TABLES, LINES, PICTURES = ("json", "csv", "npz"), ("json", "csv", "geojson"), ("png", "svg", "pdf")


def largest():
    """the largest requests within 300 MB + 4 × the larger of request and answer, and refusals within 1 s"""
    for route, shape, content, formats in _admitted():
        with _capped() as server:
            for name in formats:
                outcome, met, figures = _measure(server, f"{route}?format={name}", content)
                yield met and outcome.status == 200, f"{route} {name}, {shape}: {figures}"
    refusals, late_refusals = dict(_just_past()), dict(_found_while_working())
    assert {*refusals, *late_refusals} == {name for name in Limits.model_fields if name.startswith("max_")}
    for limit, (route, content) in (refusals | late_refusals).items():
        with _capped(warm=limit in late_refusals) as server:
            outcome, met, figures = _measure(server, route, content)
        named = outcome.status in (413, 422) and f"({limit})" in outcome.opening
        prompt = outcome.seconds < 1 or limit in late_refusals
        yield met and named and prompt, f"past {limit}: {figures}"


def uploads():
    """tables and arrays of points, up to the limits, within the same memory"""
    planar = _points(POINTS)
    deep = _points(POINTS, 8)
    files = {
        "100,000 × 2, 17 digits": (ESL, as_csv(planar[:100_000])),
        "1,000,000 × 2, 17 digits": (ESL, as_csv(planar)),
        "1,000,000 × 2, decimal commas": (
            ESL,
            as_csv(planar.round(4)).translate(bytes.maketrans(b",.", b";,")),
        ),
        "1,000,000 × 8, 4 decimals": (dealt(2, 2, 8), as_csv(deep.round(4))),
        "1,000,000 × 8, npy": (dealt(2, 2, 8), as_npy(deep)),
    }
    with _capped() as server:
        call_once(server.url, "/v1/posterior", form(ESL, b"1,2"))
        for shape, (own_model, file) in files.items():
            outcome, met, figures = _measure(server, "posterior?format=npz", form(own_model, file))
            yield met and outcome.status == 200, f"{shape}: {figures}"


@contextmanager
def _capped(warm=True):
    """A worker under the cap. A warm one has loaded the libraries that wait for their first use."""
    with running() as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (CAP, CAP))
        if warm:
            call_once(server.url, "/v1/plot", body(ESL))
            call_once(server.url, "/v1/risk", body(dealt(2, 4, 3), max_uncertainty=0.05))
        yield server


def _measure(server, route, content):
    Path(f"/proc/{server.process.pid}/clear_refs").write_text("5")  # forgets the peak so far
    idle = cpu_seconds(server.process.pid)
    outcome = call_once(server.url, f"/v1/{route}", content)
    busy = cpu_seconds(server.process.pid) - idle
    peak, bound = memory(server.process.pid, "VmHWM"), 300 * MB + 4 * max(len(content), outcome.size)
    figures = (
        f"{outcome.status} in {outcome.seconds:.2f} s ({busy:.1f} of CPU), {len(content) / MB:.0f} MB in, "
        f"{outcome.size / MB:.0f} MB out, peak {peak / MB:.0f} of {bound / MB:.0f} MB"
    )
    return outcome, peak < bound, figures


def _points(count, dimension=2):
    return np.random.default_rng(0).normal(size=(count, dimension))


def _admitted():
    """(route, shape, body, formats). Shapes that are large in work and not in bytes take one format."""
    wide, long, deep = dealt(CLASSES, CLASSES), dealt(2, COMPONENTS), dealt(2, DEEP_COMPONENTS, DIMENSIONS)
    deep_pair, fine = dealt(2, 2, DIMENSIONS), {"tolerance": 1e-7}
    yield "model", "most numbers", body(deep), ["json"]
    yield "model", "most bytes", body(ESL).ljust(LIMITS.max_body_bytes), ["json"]

    yield "samples", "most samples", body(ESL, n=LIMITS.max_samples, posterior=True), TABLES
    yield "samples", "most classes", body(wide, n=NUMBERS // (CLASSES + 4), posterior=True), TABLES
    yield "samples", "most dimensions", body(deep, n=NUMBERS // (DIMENSIONS + 2)), TABLES
    yield "samples", "most components", body(long, n=WORK_POINTS, posterior=True), ["npz"]

    yield "posterior", "most points", body(ESL, points=_points(POINTS), log_likelihood=True), TABLES
    yield "posterior", "most classes", body(wide, points=_points(NUMBERS // (CLASSES + 2))), TABLES
    yield "posterior", "most components", body(long, points=_points(WORK_POINTS)), ["npz"]
    crowded = body(dealt(CLASSES, COMPONENTS), points=_points(int(WORK_POINTS / 1.62)))
    yield "posterior", "most classes and components", crowded, ["npz"]
    short = _points((VALUES - 30_000) // (DIMENSIONS + 1), DIMENSIONS).round(1)
    yield "posterior", "most dimensions", body(deep_pair, points=short), TABLES
    short = _points(min(POINTS, (VALUES - 100) // 4), 3).round(1)
    yield "posterior", "most values", body(dealt(2, 2, 3), points=short), TABLES
    yield "posterior", "most points, in few bytes", body(ESL, points=_points(POINTS).round(1)), ["npz"]

    yield "grid", "most cells", body(dealt(3, 6), size=SIDE), TABLES
    yield "grid", "one strip", body(ESL, size=[SIDE**2 // 2, 2]), TABLES
    yield "grid", "most classes", body(wide, size=math.isqrt(NUMBERS // (CLASSES + 1))), TABLES
    yield "grid", "most components", body(long, size=math.isqrt(LIMITS.max_work // COMPONENTS)), ["npz"]
    yield "grid", "most work", body(dealt(2, GRID_COMPONENTS), size=SIDE), ["npz"]

    for route, formats in (("boundary", LINES), ("regions", ("json", "geojson"))):
        yield route, "most classes, finest", body(wide, **fine), formats
        yield route, "most components", body(long), ["json"]
    needle = model(mixture([(0, 0)]), mixture([(0, 0)], ellipse(1, 3e-5, 0.6)))
    for route in ("boundary", "regions"):
        yield route, "most cells", body(needle, **fine), ["json"]
    yield "risk", "most cells", body(awkward(10)["model"]), ["json"]
    levels = np.linspace(0.05, 0.95, LIMITS.max_levels)
    yield "contours", "most levels, finest", body(ESL, levels=levels, **fine), LINES
    yield "contours", "most components", body(long), ["json"]
    yield "thresholds", "most classes and components", body(dealt(CLASSES, COMPONENTS, 1)), ["json"]
    yield "risk", "most classes", body(wide), ["json"]
    yield "risk", "most components", body(long), ["json"]
    yield "risk", "most dimensions", body(deep), ["json"]
    yield "risk", "most components, with scores", body(long, scores=True), ["json"]
    yield "risk", "a linear rule of most classes", body(wide, rule={"coef": _points(CLASSES)}), ["json"]
    yield "risk", "a rule of most components", body(ESL, rule={"model": long}), ["json"]
    nodes = np.linspace(-3, 4, 1000)
    predictions = {"x": nodes, "y": nodes, "decision": np.less.outer(nodes, nodes).astype(int)}
    yield "risk", "a million predictions", body(ESL, rule=predictions), ["json"]
    yield "pairs", "most classes", body(wide), ["json"]
    yield "pairs", "most dimensions", body(dealt(10, 10, DIMENSIONS)), ["json"]
    yield "roc", "finest", body(ESL, tolerance=1e-5), ["json", "csv", *PICTURES]
    yield "roc", "most classes", body(wide), ["json"]
    yield "roc", "most components", body(long), ["json"]
    yield "roc", "most dimensions", body(deep), ["json"]

    screen = {"width": 3840, "height": LIMITS.max_pixels // 3840}
    layers = ["posterior", "regions", "boundary", "samples", "means"]
    yield (
        "plot",
        "most pixels and points",
        body(ESL, samples={"n": LIMITS.max_plot_points}, **screen),
        PICTURES,
    )
    yield "plot", "most pixels and classes", body(wide, layers=layers, **screen), PICTURES


def _just_past():
    """(limit, (route, body)), for the limits that are checked before any work."""
    levels = np.linspace(0.05, 0.95, LIMITS.max_levels + 1)
    too_deep = {"means": np.zeros((DEEP_COMPONENTS // 2 + 1, DIMENSIONS)), "covariances": 1}
    yield "max_body_bytes", ("model", body(ESL).ljust(LIMITS.max_body_bytes + 1))
    yield "max_body_values", ("posterior", body(ESL, points=_points(VALUES // 3 + 1)))
    narrow = np.ones((LIMITS.max_upload_numbers // 10 + 1, 10), np.int8)
    yield "max_upload_numbers", ("posterior", form(dealt(2, 2, 10), as_npy(narrow)))
    yield "max_classes", ("model", body(dealt(CLASSES + 1, CLASSES + 1)))
    yield "max_components", ("model", body(dealt(2, COMPONENTS + 1)))
    yield "max_dimensions", ("model", body(dealt(2, 2, DIMENSIONS + 1)))
    yield "max_model_numbers", ("model", body({"classes": [too_deep, too_deep]}))
    yield "max_points", ("posterior", body(ESL, points=_points(POINTS + 1)))
    yield "max_samples", ("samples", body(ESL, n=LIMITS.max_samples + 1))
    yield "max_grid_cells", ("grid", body(ESL, size=[SIDE + 1, SIDE]))
    yield "max_levels", ("contours", body(ESL, levels=levels))
    yield "max_pixels", ("plot", body(ESL, width=3840, height=LIMITS.max_pixels // 3840 + 1))
    yield "max_plot_points", ("plot", body(ESL, samples={"n": LIMITS.max_plot_points + 1}))
    yield "max_text_length", ("plot", body(ESL, title="x" * (LIMITS.max_text_length + 1)))
    yield "max_answer_numbers", ("samples", body(dealt(2, 2, DIMENSIONS), n=NUMBERS // (DIMENSIONS + 2) + 1))
    yield "max_work", ("grid", body(dealt(2, GRID_COMPONENTS + 1), size=SIDE))


def _found_while_working():
    """No estimate foretells these two, so they are held to the memory bound and the deadline alone."""
    # Under these costs every comparison of two classes weighs the components of all.
    costs = abs(np.subtract.outer(range(CLASSES), range(CLASSES)))
    yield "max_proof_cells", ("boundary", body(dealt(CLASSES, COMPONENTS) | {"costs": costs}))
    yield "max_draws", ("risk", body(dealt(8, 64, 4), max_uncertainty=1e-5))
