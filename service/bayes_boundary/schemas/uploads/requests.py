"""The requests whose `points` are the bytes of a file. Checking one reads the file."""

import io
from functools import partial
from typing import Any, ClassVar

import numpy as np
from pydantic import ValidationInfo

from ...engine.numerics.arrays import Floats
from ..fields import InvalidError, over_limit, require_within
from ..numbers import require_all
from ..plot import PlotRequest
from ..points import PosteriorRequest
from ..requests import ModelRequest, ViewedRequest
from ..views import View
from .header import find_layout
from .rows import Rows
from .table import read_labels, read_points


class Upload(ViewedRequest):
    """Which columns are wanted depends on the model and the view, so the file is read after those."""

    points: Any

    points_limit: ClassVar[str]

    def check(self, info: ValidationInfo) -> None:
        read = self._read_array if self.points.startswith(np.lib.format.MAGIC_PREFIX) else self._read_table
        self.points = read(self.points, info)
        super().check(info)

    def _read_array(self, content: bytes, info: ValidationInfo) -> Floats:
        try:
            array: Floats = np.load(io.BytesIO(content), allow_pickle=False)
        except Exception as error:  # A broken header raises whatever Python's own parser does.
            detail = f"The .npy file cannot be read: {str(error)[:200]}. Save plain numbers with np.save."
            raise InvalidError(detail, "points") from None
        if array.dtype.kind not in "fiu" or array.ndim > 2 or not array.size:
            raise InvalidError(
                f"The array has the type {array.dtype.name} and the shape {array.shape}. "
                "Save real numbers, with a row for each point.",
                "points",
            )
        require_within(info, "max_upload_numbers", array.size, "points")
        require_all(np.isfinite(array), "Expected a finite number, but got NaN or infinity.", "points")
        return array.astype(float, order="C", copy=False)

    def _read_table(self, content: bytes, info: ValidationInfo) -> Floats:
        rows = Rows(content)
        view = self.spelled_view
        # Features that a view leaves out may be missing or bad. A projection needs them all.
        namings = [self.features, self.model.features]
        projects = view is not None and view.axes is None
        layout = find_layout(rows, namings[::-1] if projects else namings, self.model.named_features)
        points = read_points(rows, layout, partial(self._admit_rows, len(layout.points)))
        if isinstance(self, PlotRequest) and self.labels is None and layout.label:
            self.labels = read_labels(rows, layout, layout.label, self.model.names)
        # By its width alone, a whole row could be taken for the coordinates of a view of as many.
        return view.coordinates(points) if view and layout.names == self.model.features else points

    def _admit_rows(self, width: int, count: int) -> None:
        for name, amount in ((self.points_limit, count), ("max_upload_numbers", count * width)):
            if amount > getattr(self.limits, name):  # The rest of the file is not read.
                raise InvalidError(over_limit(self.limits, name, f"This takes {amount:,} or more"), "points")


class PosteriorUpload(Upload, PosteriorRequest):
    points_limit = "max_points"


class PlotUpload(Upload, PlotRequest):
    view: View | None = None  # Otherwise the first base's would count, which takes no slice.

    points_limit = "max_plot_points"


UPLOADS: dict[type[ModelRequest], type[Upload]] = {PosteriorRequest: PosteriorUpload, PlotRequest: PlotUpload}
