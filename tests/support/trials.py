"""Every planar promise, tried on one request."""

import numpy as np
from numpy.testing import assert_allclose

from tests.support.calls import call
from tests.support.geometry import Judge
from tests.support.models import model, moved, rotation
from tests.support.oracle import Oracle


def try_boundary(**request):
    answer = call("boundary", **request)
    Judge(request["model"], answer).check_lines(answer["lines"])
    return answer["lines"]


def try_regions(**request):
    answer = call("regions", **request)
    Judge(request["model"], answer).check_regions(answer["regions"])
    return answer["regions"]


def try_contour(class_index=0, level=0.3, **request):
    """A contour is the boundary between the class and the rest, when mistakes cost these amounts."""
    answer, classes = (
        call("contours", **request, class_index=class_index, levels=level),
        request["model"]["classes"],
    )
    costs = np.full((len(classes), len(classes)), 2.0)
    costs[:, :2] = level, 0
    costs[class_index, :2] = 0, 1 - level
    lines = [line | {"left": 0, "right": 1} for line in answer["contours"][0]["lines"]]
    Judge(model(*classes, costs=costs), answer).check_lines(lines)
    return lines


def try_risk(model, **_):
    """Roughly against the oracle, and finely against the model turned, which shares no cell with it."""
    answer = call("risk", model=model)
    turned = call("risk", model=moved(model, rotation(0.7), (0.3, -0.1)))
    assert answer["uncertainty"] <= (1e-6 if "costs" in model else 1e-9)
    assert abs(answer["error"] - turned["error"]) <= answer["uncertainty"] + turned["uncertainty"]
    assert abs(answer["risk"] - turned["risk"]) <= answer["risk_uncertainty"] + turned["risk_uncertainty"]
    assert_allclose(answer["confusion"], turned["confusion"], rtol=0, atol=1e-6)
    assert_allclose(np.sum(answer["confusion"], axis=1), 1, rtol=0, atol=1e-9)
    assert_allclose(answer["confusion"], Oracle(model).sampled_confusion(2000), rtol=0, atol=0.06)
