"""What the benchmark asks. Each request is made afresh from a random generator."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial import KDTree

from tests.benchmarks import peers
from tests.support import fits, models
from tests.support.models import box


@dataclass(frozen=True)
class Work:
    name: str
    route: str
    request: Callable
    peer_name: str = ""
    peer: Callable | None = None
    goal: float = 0


def esl(count=10, window=True, **fields):
    bounds = {"bounds": box(-3, 4)} if window else {}
    return lambda rng: {"model": models.esl(rng, count), **bounds, **fields}


def tilted(classes, count, dimension=2, window=True, **fields):
    bounds = {"bounds": box(-7, 7)} if window else {}
    return lambda rng: {"model": models.tilted(rng, classes, count, dimension), **bounds, **fields}


def points(n, request=None, dimension=2):
    request = request or esl(window=False)
    return lambda rng: request(rng) | {"points": rng.normal(0.5, 1.2, (n, dimension)).tolist()}


def qam(side):
    return lambda rng: {"model": models.qam(side, rng.uniform(0.2, 0.3))}


def needles(thinness):
    def request(rng):
        shapes = [models.ellipse(1, 1 / thinness, angle) for angle in rng.uniform(0, np.pi, 3)]
        return {
            "model": models.model(
                models.mixture([(0, 0)], 4), models.mixture(rng.normal(size=(3, 2)), shapes)
            )
        }

    return request


def kernels(count=2000, bandwidth=0.05, window=True, **fields):
    bounds = {"bounds": box(-2, 3)} if window else {}
    return lambda rng: {"model": fits.kernel_estimate(*fits.moons(rng, count), bandwidth), **bounds, **fields}


def collapsed(rng):
    return {"model": fits.fit(*fits.two_pixels(rng), 3), "bounds": box(-5, 21)}


def collapsed_without_window(rng):
    return {"model": collapsed(rng)["model"]}


def with_label_grid(rng):
    """The rule is the nearest of 200 labelled points."""
    axis, (points, labels) = np.linspace(-3, 4, 1000), fits.moons(rng, 200)
    _, nearest = KDTree(points).query(np.stack(np.meshgrid(axis, axis), axis=-1))
    rule = {"x": axis.tolist(), "y": axis.tolist(), "decision": labels[nearest].tolist()}
    return {"model": models.esl(rng), "rule": rule}


def _on_a_share(peer, share, density, request):
    """Runs a slow peer on part of its points, and returns the factor by which to scale its time."""
    peer(density, request)
    return share


def _contoured(side, peer=peers.boundary, share=1):
    timed = round(side / share**0.5)
    return f"a {side}² grid", partial(_on_a_share, partial(peer, side=timed), (side / timed) ** 2)


def _sampled(share=1):
    return "1,000,000 samples", partial(_on_a_share, partial(peers.risk, draws=1_000_000 // share), share)


SAME = "the same posteriors"
GOALS = [
    Work("boundary, kernels", "boundary", kernels(), *_contoured(1000, share=50), 300),
    Work("risk, kernels", "risk", kernels(window=False), *_sampled(share=50), 200),
    Work("boundary, tilted 2 × 100", "boundary", tilted(2, 100), *_contoured(900, share=4), 100),
    Work("regions, tilted 64 × 10", "regions", tilted(64, 10), *_contoured(750, peers.regions, share=4), 60),
    Work("risk, tilted 64 × 10", "risk", tilted(64, 10, window=False), *_sampled(share=10), 40),
    Work("regions, collapsed", "regions", collapsed, *_contoured(750, peers.regions), 2),
]
FLOORS = [
    Work("boundary, ESL", "boundary", esl(), *_contoured(100), 1),
    Work("boundary, ESL, tolerance 1e-5", "boundary", esl(tolerance=1e-5), *_contoured(1000), 100),
    Work("boundary, tilted 2 × 10", "boundary", tilted(2, 10), *_contoured(750), 20),
    Work("regions, tilted 5 × 4", "regions", tilted(5, 4), *_contoured(750, peers.regions), 10),
    Work("risk, ESL", "risk", esl(window=False), *_sampled(), 80),
    Work("grid 512², ESL, npz", "grid?format=npz", esl(size=512), SAME, peers.grid, 12),
    Work("grid 512², tilted 2 × 10, npz", "grid?format=npz", tilted(2, 10, size=512), SAME, peers.grid, 8),
    Work("grid 512², ESL, JSON", "grid", esl(size=512), f"{SAME}, and `json`", peers.grid_as_json, 14),
    Work(
        "posterior, 100,000 points, JSON",
        "posterior",
        points(100_000),
        f"{SAME}, and `json`",
        peers.posterior,
        2,
    ),
    Work(
        "samples, 100,000, JSON",
        "samples",
        esl(window=False, n=100_000),
        "`sample`, and `json`",
        peers.samples,
        5,
    ),
    Work("plot, ESL, PNG", "plot", esl(), "a 330² grid, and matplotlib", peers.plot, 1.5),
]

# Small, usual and ten times usual, in every format.
SIZES = [
    *(Work(f"model, 2 × {k}", "model", tilted(2, k, window=False)) for k in (1, 10, 100)),
    *(
        Work(f"{route}, {n:,}, {kind}", f"{route}?format={kind}", request(n))
        for route, request in [("samples", lambda n: esl(window=False, n=n)), ("posterior", points)]
        for kind in ("json", "csv", "npz")
        for n in (200, 100_000, 1_000_000)
    ),
    *(
        Work(f"grid, {side}², {kind}", f"grid?format={kind}", esl(size=side))
        for kind in ("json", "csv", "npz")
        for side in (50, 512, 1620)
    ),
    *(
        Work(f"{route}, tilted 2 × {k}, {kind}", f"{route}?format={kind}", tilted(2, k))
        for route, kinds in [
            ("boundary", "json csv geojson"),
            ("regions", "json geojson"),
            ("contours", "json csv geojson"),
            ("plot", "png svg pdf"),
        ]
        for kind in kinds.split()
        for k in (1, 10, 100)
    ),
    *(Work(f"thresholds, 2 × {k}", "thresholds", tilted(2, k, 1, window=False)) for k in (1, 10, 100)),
    *(
        Work(f"roc, tilted 2 × {k}, {kind}", f"roc?format={kind}", tilted(2, k, window=False))
        for kind in ("json", "png")
        for k in (1, 10, 100)
    ),
    *(Work(f"risk, tilted 2 × {k}", "risk", tilted(2, k, window=False)) for k in (1, 10, 100)),
]

SHAPES = [
    Work(
        "boundary, two Gaussians", "boundary", lambda rng: {"model": models.singles(rng.normal(size=(2, 2)))}
    ),
    *(
        Work(f"{route}, {side**2}-QAM", route, qam(side))
        for route in ("boundary", "regions", "risk")
        for side in (4, 8)
    ),
    *(
        Work(f"boundary, ESL, tolerance 1e-{digits}", "boundary", esl(tolerance=10.0**-digits))
        for digits in (6, 7)
    ),
    *(
        Work(f"{route}, tilted {classes} × {k}", route, tilted(classes, k, window=route != "risk"))
        for route in ("boundary", "risk")
        for classes, k in [(2, 500), (64, 1)]
    ),
    *(
        Work(f"boundary, three needles {thinness:,} : 1", "boundary", needles(thinness))
        for thinness in (10, 1000, 100_000)
    ),
    Work("grid 512², tilted 2 × 500, npz", "grid?format=npz", tilted(2, 500, size=512)),
    Work("grid 500², tilted 64 × 1, npz", "grid?format=npz", tilted(64, 1, size=500)),
    *(
        Work(f"{name}, {count:,} kernels", route, request(count))
        for name, route, request in [
            ("boundary", "boundary", kernels),
            ("risk", "risk", partial(kernels, window=False)),
            ("grid 200²", "grid?format=npz", kernels),
            (
                "posterior, 10,000 points",
                "posterior",
                lambda count: points(10_000, kernels(count, window=False)),
            ),
        ]
        for count in (2000, 20_000)
    ),
    *(Work(f"{route}, collapsed", route, collapsed_without_window) for route in ("risk", "plot", "roc")),
    Work("pairs, tilted 10 × 3", "pairs", tilted(10, 3, window=False)),
    Work("risk with scores, ESL", "risk", esl(window=False, scores=True)),
    Work("risk of a line, ESL", "risk", esl(window=False, rule={"coef": [[-1, 1]], "intercept": [0]})),
    Work("risk of a 1000² grid of labels, ESL", "risk", with_label_grid),
    Work(
        "boundary in the best plane, tilted 10 × 1, 64-D",
        "boundary",
        tilted(10, 1, 64, window=False, view={"basis": "auto"}),
    ),
    Work("model with a chosen error, ESL", "model", esl(window=False, bayes_error=0.1)),
    Work("thresholds, 64 × 15", "thresholds", tilted(64, 15, 1, window=False)),
    *(Work(f"risk, tilted 2 × 3, {d}-D", "risk", tilted(2, 3, d, window=False)) for d in (8, 20, 100)),
    Work(
        "posterior, 10,000 points, 100-D", "posterior", points(10_000, tilted(2, 3, 100, window=False), 100)
    ),
]
