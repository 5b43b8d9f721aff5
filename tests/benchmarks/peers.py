"""What a user would write instead, in-process. Each peer takes a density library and a request."""

import io
import json

import contourpy
import numpy as np
from matplotlib.figure import Figure
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture


def fitted(one):
    """A class as scikit-learn's mixture, in its cheapest layout."""
    covariances, weights = np.array(one["covariances"]), np.array(one["weights"])
    variances = covariances[:, 0, 0]
    spherical = (covariances == variances[:, None, None] * np.eye(covariances.shape[1])).all()
    mixture = GaussianMixture(len(weights), covariance_type="spherical" if spherical else "full")
    mixture.weights_, mixture.means_ = weights / weights.sum(), np.array(one["means"])
    mixture.covariances_ = variances if spherical else covariances
    mixture.precisions_cholesky_ = (
        variances**-0.5 if spherical else np.linalg.inv(np.linalg.cholesky(covariances)).mT
    )
    return mixture


def by_sklearn(one, points):
    return np.exp(fitted(one).score_samples(points))


def by_scipy(one, points):
    parts = zip(one["weights"], one["means"], one["covariances"], strict=True)
    return sum(w * multivariate_normal(m, c).pdf(points) for w, m, c in parts) / sum(one["weights"])


LIBRARIES = (by_scipy, by_sklearn)


def _joint(density, request, points):
    return np.array([one["prior"] * density(one, points) for one in request["model"]["classes"]])


def _on_grid(density, request, side):
    x, y = (np.linspace(*request["bounds"][axis], side) for axis in "xy")
    joint = _joint(density, request, np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2))
    return x, y, joint.reshape(-1, side, side)


def _draw(request, n):
    classes = request["model"]["classes"]
    points, components = zip(*(fitted(one).sample(n // len(classes)) for one in classes), strict=True)
    return np.vstack(points), np.arange(len(classes)).repeat(n // len(classes)), np.hstack(components)


def boundary(density, request, side):
    x, y, joint = _on_grid(density, request, side)
    return contourpy.contour_generator(x, y, joint[1] - joint[0]).lines(0)


def regions(density, request, side):
    x, y, joint = _on_grid(density, request, side)
    leads = (own - np.delete(joint, label, axis=0).max(axis=0) for label, own in enumerate(joint))
    return [contourpy.contour_generator(x, y, lead).filled(0, 1e300) for lead in leads]


def risk(density, request, draws):
    points, labels, _ = _draw(request, draws)
    return (_joint(density, request, points).argmax(axis=0) != labels).mean()


def grid(density, request):
    joint = _on_grid(density, request, request["size"])[2]
    return joint / joint.sum(axis=0)


def grid_as_json(density, request):
    posteriors = grid(density, request)
    return json.dumps({"posterior": posteriors.tolist(), "decision": posteriors.argmax(axis=0).tolist()})


def posterior(density, request):
    joint = _joint(density, request, np.array(json.loads(request["text"])["points"]))
    total = joint.sum(axis=0)
    answer = {"posterior": (joint / total).T, "decision": joint.argmax(axis=0), "log_density": np.log(total)}
    return json.dumps({name: array.tolist() for name, array in answer.items()})


def samples(_, request):
    drawn = zip(("points", "labels", "components"), _draw(request, request["n"]), strict=True)
    return json.dumps({name: array.tolist() for name, array in drawn})


def plot(density, request):
    x, y, joint = _on_grid(density, request, 330)
    points, labels, _ = _draw(request, 200)
    figure = Figure((8, 6), 100)
    axes, share = figure.subplots(), joint[1] / joint.sum(axis=0)
    axes.contourf(x, y, share)
    axes.contour(x, y, share, [0.5])
    axes.scatter(*points.T, c=labels)
    figure.savefig(io.BytesIO(), format="png")
