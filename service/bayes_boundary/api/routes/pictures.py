"""The translation of a request into what `plotting` draws.

`plotting` loads matplotlib, so this module is imported on first use.
"""

from collections.abc import Callable
from dataclasses import astuple, replace
from functools import partial

import numpy as np

from ...engine.model.sampling import sample
from ...engine.risk import Accuracy
from ...engine.risk.roc_curve import Roc
from ...plotting import figure, roc
from ...plotting.comparison import comparison
from ...plotting.formulas import MathError, checked_math
from ...plotting.line import line_scene
from ...plotting.palette import styles
from ...plotting.plane import plane_scene
from ...plotting.scene import UNLABELLED, Looks, Marks
from ...plotting.subject import Subject
from ...schemas.looks import LookOptions
from ...schemas.plot import PlotRequest
from ...schemas.points import SampleOptions
from ...schemas.roc import RocRequest
from ...schemas.service import Fault
from ..problems import invalid
from .captions import coordinate_labels, view_note


def prepare_plot(request: PlotRequest) -> Callable[[str], bytes]:
    """Do all of a plot's work in the engine, and return the function that draws it in a format."""
    view = request.spelled_view
    features = request.model.features
    axis_labels = coordinate_labels(view, features)
    note = view_note(view, features)
    subject = Subject(
        model=request.viewed,
        window=request.window,
        layers=request.drawn_layers,
        samples=_samples(request),
        class_index=request.class_index,
        levels=request.drawn_levels,
        ellipse_radius=request.ellipse_radius,
    )
    if subject.model.dimension == 2:
        looks = _looks(request, request.model.names, axis_labels, note)
        scene = plane_scene(subject, looks)
    else:
        looks = _looks(request, request.model.names, [*axis_labels, "prior × density"], note)
        looks = replace(looks, equal_aspect=False)  # A density has other units than x.
        scene = line_scene(subject, looks)
    if request.rule:
        name = _prepared(request, request.rule_name, "/rule_name")
        accuracy = Accuracy(max_work=request.limits.max_work)
        scene.rule = comparison(name, request.rule.build(request), subject, scene.window, accuracy)
    return partial(figure.draw, scene, looks)


def draw_roc(request: RocRequest, found: Roc, format: str) -> bytes:
    """Return the picture of a ROC curve with its operating points."""
    curve = np.column_stack([found.fpr, found.tpr])
    marked = np.reshape([astuple(point) for point in found.operating_points], (-1, 3))
    shown = roc.RocCurve(request.class_index, curve, found.auc, found.uncertainty, marked)
    return roc.draw(shown, _looks(request, request.model.names, roc.AXIS_LABELS, ""), format)


def _samples(request: PlotRequest) -> Marks:
    """Return the points of the samples layer: none, the caller's own, or a draw from the model."""
    if "samples" not in request.drawn_layers:
        return Marks(np.empty((0, request.viewed.dimension)), np.empty(0, int))
    if request.own_points is None:
        options = request.samples or SampleOptions()
        drawn = sample(request.viewed, options.n, options.seed or 0, options.stratify)
        return Marks(drawn.points, drawn.labels)
    if request.labels is None:
        return Marks(request.own_points, np.full(len(request.own_points), UNLABELLED))
    return Marks(request.own_points, request.labels.astype(int))


def _looks(options: LookOptions, names: list[str], axis_labels: list[str], note: str) -> Looks:
    """Return the looks of a picture of these classes. The request's own axis labels replace those given."""
    prepared = partial(_prepared, options)
    own_labels = [
        prepared(text, f"/axis_labels/{index}") for index, text in enumerate(options.axis_labels or [])
    ]
    usual_labels = [prepared(text, "/model/features") for text in axis_labels[len(own_labels) :]]
    return Looks(
        width=options.width,
        height=options.height,
        dpi=options.dpi,
        font_size=options.chosen_font_size,
        equal_aspect=options.aspect == "equal",
        legend=options.legend,
        mathtext=options.mathtext,
        title=prepared(options.title or "", "/title"),
        axis_labels=own_labels + usual_labels,
        note=prepared(note, "/model/features"),
        names=[prepared(name, f"/model/classes/{index}/name") for index, name in enumerate(names)],
        styles=styles(names, options.colors, options.markers),
    )


def _prepared(options: LookOptions, text: str, pointer: str) -> str:
    """Return the text ready to be drawn, or refuse its maths at the pointer."""
    try:
        return checked_math(text) if options.mathtext else text
    except MathError as error:
        detail = f"The maths cannot be set: {error}. For a dollar sign, write \\$."
        raise invalid(Fault(pointer, detail)) from None
