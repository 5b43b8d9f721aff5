"""Every planar promise, tried on one request."""

import numpy as np
from numpy.testing import assert_allclose

from tests.support.calls import call
from tests.support.geometry import Judge
from tests.support.models import model, moved, rotation
from tests.support.oracle import NeedleOracle, Oracle


class NotTracedError(Exception):
    """The risk is right, but it was sampled."""


def try_boundary(oracle=Oracle, **request):
    answer = call("boundary", **request)
    Judge(request["model"], answer, oracle).check_lines(answer["lines"])
    return answer["lines"]


def try_regions(oracle=Oracle, **request):
    answer = call("regions", **request)
    judge = Judge(request["model"], answer, oracle)
    judge.check_regions(answer["regions"])
    judge.check_probability(answer["regions"])
    return answer["regions"]


def try_contour(class_index=0, level=0.3, oracle=Oracle, **request):
    """A contour is the boundary between the class and the rest, when mistakes cost these amounts."""
    answer, classes = (
        call("contours", **request, class_index=class_index, levels=level),
        request["model"]["classes"],
    )
    costs = np.full((len(classes), len(classes)), 2.0)
    costs[:, :2] = level, 0
    costs[class_index, :2] = 0, 1 - level
    lines = [line | {"left": 0, "right": 1} for line in answer["contours"][0]["lines"]]
    Judge(model(*classes, costs=costs), answer, oracle).check_lines(lines)
    return lines


def try_risk(model, **_):
    """Roughly against the oracle, and finely against the model turned, which shares no cell with it."""
    answer = call("risk", model=model)
    turned = call("risk", model=moved(model, rotation(0.7), (0.3, -0.1)))
    assert answer["method"] == "exact"
    assert answer["uncertainty"] <= (1e-6 if "costs" in model else 1e-9)
    assert abs(answer["error"] - turned["error"]) <= answer["uncertainty"] + turned["uncertainty"]
    assert abs(answer["risk"] - turned["risk"]) <= answer["risk_uncertainty"] + turned["risk_uncertainty"]
    assert_allclose(answer["confusion"], turned["confusion"], rtol=0, atol=1e-6)
    assert_allclose(np.sum(answer["confusion"], axis=1), 1, rtol=0, atol=1e-9)
    assert_allclose(answer["confusion"], Oracle(model).sampled_confusion(2000), rtol=0, atol=0.06)


def try_fitted_risk(model, **_):
    """Roughly against the oracle's posteriors, and finely against the model with its features swapped.

    Turning a needle would round its thickness. Swapping rounds nothing, and still changes every cell.
    """
    answer = call("risk", model=model)
    swapped = call("risk", model=moved(model, np.eye(2)[::-1]))
    assert abs(answer["error"] - swapped["error"]) <= answer["uncertainty"] + swapped["uncertainty"]
    oracle = NeedleOracle(model)
    doubt = 1 - oracle.posterior(oracle.draw(4000, np.random.default_rng(0))).max(axis=1)
    assert abs(answer["error"] - doubt.mean()) <= 5 * doubt.std() / len(doubt) ** 0.5 + 2 / len(doubt)
    if answer["method"] == "sampled":
        raise NotTracedError
    assert answer["uncertainty"] <= 1e-9
