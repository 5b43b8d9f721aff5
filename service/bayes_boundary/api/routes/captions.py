"""The words with which a picture says which view of the model it shows.

`plotting` loads matplotlib, so this module is imported on first use.
"""

import numpy as np

from ...engine.numerics.arrays import Floats
from ...plotting.numerals import typeset_number
from ...schemas.views import SpelledView

MAX_TERMS = 4  # An axis's label spells out a coordinate that mixes no more features than this.


def view_note(view: SpelledView | None, features: list[str]) -> str:
    """Return a line that names the view, or nothing if the view hides no part of the model."""
    if view is None or len(view.basis) == len(features):
        return ""
    if view.at is not None:
        fixed = [index for index in range(len(features)) if index not in (view.axes or [])]
        place = ", ".join(
            f"{features[index]} = {typeset_number(view.at[index], digits=6)}" for index in fixed
        )
        return f"Slice through {place}" if view.axes is None else f"Slice at {place}"
    if view.axes is not None:
        return f"Marginal of {len(view.axes)} of the {len(features)} features"
    shape = "line" if len(view.basis) == 1 else "plane"
    return f"Projection of {len(features)} features onto {'their best' if view.automatic else 'a'} {shape}"


def coordinate_labels(view: SpelledView | None, features: list[str]) -> list[str]:
    """Return each coordinate's name, with its formula if it mixes a few features."""
    if view is None:
        return features
    return [
        name
        if name in features or np.count_nonzero(row) > MAX_TERMS
        else f"{name} = {_formula(row, features)}"
        for name, row in zip(view.coordinate_names(features), view.basis, strict=True)
    ]


def _formula(row: Floats, features: list[str]) -> str:
    """Return the sum that the row stands for, such as −a + 0.5 b."""
    formula = ""
    for index in np.flatnonzero(row):
        plus, minus = (" + ", " − ") if formula else ("", "−")
        size = abs(row[index])
        factor = "" if size == 1 else f"{typeset_number(size, digits=3)} "
        formula += (minus if row[index] < 0 else plus) + factor + features[index]
    return formula
