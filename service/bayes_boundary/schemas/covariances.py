"""Every layout of `covariances` and `stddevs`, turned once into full matrices."""

from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import PlainValidator

from ..engine.numerics.arrays import EPSILON, Floats, Mask, identity
from .fields import InvalidError
from .numbers import Rows, form, read_array, require_all

CovarianceType = Literal["spherical", "diag", "tied", "full"]

SYMMETRY_TOL = 1e-5  # A promise: Cᵢⱼ and Cⱼᵢ may differ by this share of √(Cᵢᵢ Cⱼⱼ).
REG_COVAR_HINT = 'For a fit with a constant or dependent feature, add "reg_covar": 1e-6 beside "classes".'

Covariances = Annotated[
    Floats,
    PlainValidator(
        read_array,
        json_schema_input_type=form(float, "One variance, for every component and feature.")
        | form(list[float], "spherical [K]: one for each component. diag [d]: one for each feature.")
        | form(Rows, "diag [K][d] or [1][d]: a row of variances. tied [d][d]: one matrix for all components.")
        | form(
            list[Rows],
            "full [K][d][d]: a matrix for each component. "
            "MATLAB's and mclust's full [d][d][K] and diag [1][d][K] have the component last.",
        ),
    ),
]
Stddevs = Annotated[
    Floats,
    PlainValidator(
        read_array,
        json_schema_input_type=form(float, "One standard deviation, for every component and feature.")
        | form(list[float], "spherical [K]: one for each component. diag [d]: one for each feature.")
        | form(Rows, "diag [K][d] or [1][d]: a row of standard deviations."),
    ),
]


class Layout(NamedTuple):
    covariance_type: CovarianceType
    axes: str  # a letter for each axis: K for components, d for features, and 1 for a length of one

    def shape(self, count: int, dimension: int) -> tuple[int, ...]:
        lengths = {"K": count, "d": dimension, "1": 1}
        return tuple(lengths[axis] for axis in self.axes)

    @property
    def holds_matrices(self) -> bool:
        return self.covariance_type in ("tied", "full")

    @property
    def component_last(self) -> bool:
        return self.axes in ("ddK", "1dK")


ONE_NUMBER = Layout("spherical", "")
BY_COMPONENT = Layout("spherical", "K")
BY_FEATURE = Layout("diag", "d")
DIAG = Layout("diag", "Kd")
TIED = Layout("tied", "dd")
FULL = Layout("full", "Kdd")
FULL_COMPONENT_LAST = Layout("full", "ddK")
DIAG_COMPONENT_LAST = Layout("diag", "1dK")
VARIANCE_LAYOUTS = (BY_COMPONENT, BY_FEATURE, DIAG, Layout("diag", "1d"))
LAYOUTS: dict[str, tuple[Layout, ...]] = {
    "stddevs": VARIANCE_LAYOUTS,
    "covariances": (*VARIANCE_LAYOUTS, TIED, FULL, FULL_COMPONENT_LAST, DIAG_COMPONENT_LAST),
}


@dataclass(frozen=True)
class Spread:
    """The `covariances` or `stddevs` of one class, as they were sent."""

    key: Literal["covariances", "stddevs"]
    numbers: Floats
    covariance_type: CovarianceType | None

    def fitting_layouts(self, count: int, dimension: int) -> list[Layout]:
        """Return the layouts that give these numbers' shape for so many components and features."""
        if self.numbers.size == 1 and self.numbers.ndim < 2:
            return [ONE_NUMBER]
        return [layout for layout in self._layouts if layout.shape(count, dimension) == self.numbers.shape]

    def full_matrices(self, count: int, dimension: int, reg_covar: float) -> Floats:
        """Return valid covariances (count, d, d), with `reg_covar` added to every variance."""
        layout = self._layout(count, dimension)
        if layout.holds_matrices:
            matrices = self._matrices(layout, reg_covar)
        else:
            variances = self._variances(True, reg_covar)
            rows = variances.T if layout.component_last else variances
            width = dimension if layout.covariance_type == "diag" else 1
            matrices = rows.reshape(-1, width, 1) * identity(dimension)
        return np.broadcast_to(matrices, (count, dimension, dimension))

    @property
    def _layouts(self) -> list[Layout]:
        return [one for one in LAYOUTS[self.key] if self.covariance_type in (None, one.covariance_type)]

    def _layout(self, count: int, dimension: int) -> Layout:
        """Return the one reading that fits. Where several fit and differ, refuse."""
        fitting = self.fitting_layouts(count, dimension)
        if not fitting:
            raise InvalidError(self._misfit(count, dimension), self.key)
        if dimension == 1:
            return fitting[0]
        if {BY_COMPONENT, BY_FEATURE} <= {*fitting} and (self.numbers != self.numbers[0]).any():
            raise InvalidError(
                'This list can be read two ways. Add "covariance_type": "spherical" if it has one number '
                'per component, or "diag" if it has one per feature.',
                self.key,
            )
        if {DIAG, TIED} <= {*fitting}:
            raise InvalidError(
                'This table can be read two ways. Add "covariance_type": "tied" if it is one matrix for all '
                'components, or "diag" if each row holds the variances of one component.',
                self.key,
            )
        if fitting == [DIAG_COMPONENT_LAST] and count == dimension and self._could_be_one_matrix():
            raise InvalidError(
                'This can be read two ways. Add "covariance_type": "diag" if it is [1][d][K]. If it is '
                'one matrix for all components, remove the outer list and add "covariance_type": "tied".',
                self.key,
            )
        if {FULL, FULL_COMPONENT_LAST} <= {*fitting} and self._symmetric_only_with_component_last():
            return FULL_COMPONENT_LAST
        return fitting[0]

    def _could_be_one_matrix(self) -> bool:
        if self.covariance_type or not _is_symmetric(self.numbers):
            return False
        return bool(_positive_definite(_correlations(self.numbers)).all())

    def _symmetric_only_with_component_last(self) -> bool:
        """Tell [d][d][K] from [K][d][d]. An array that is symmetric both ways reads the same both ways."""
        return not _is_symmetric(self.numbers) and _is_symmetric(np.moveaxis(self.numbers, -1, 0))

    def _misfit(self, count: int, dimension: int) -> str:
        shapes: dict[str, list[str]] = {}
        for layout in self._layouts:
            shape = str(list(layout.shape(count, dimension)))
            if shape not in shapes.setdefault(layout.covariance_type, []):
                shapes[layout.covariance_type].append(shape)
        options = "; ".join(f"{name} {' or '.join(own)}" for name, own in shapes.items())
        detail = (
            f"The shape {list(self.numbers.shape)} does not fit {count} mean(s) of {dimension} number(s). "
            f"Give one number, or the shape of {options}."
        )
        if self.numbers.ndim > 1 and self.fitting_layouts(dimension, count):
            detail += " It would fit the transposed means. If each mean is a column, as in mclust, transpose."
        return detail

    def _variances(self, is_variance: Mask | bool, reg_covar: float) -> Floats:
        """Return the numbers, squared if they are deviations, with `reg_covar` added to the variances."""
        others = np.logical_not(is_variance)
        what = "A standard deviation" if self.key == "stddevs" else "A variance"
        require_all(others | (self.numbers >= 0), f"{what} must be above 0.", self.key)
        with np.errstate(over="ignore"):
            numbers = self.numbers**2 if self.key == "stddevs" else self.numbers
            regularized: Floats = np.asarray(numbers + reg_covar * is_variance)
        require_all(np.isfinite(regularized), "The variance overflows float64. Rescale it.", self.key)
        require_all(others | (regularized > 0), f"A variance must be above 0. {REG_COVAR_HINT}", self.key)
        return regularized

    def _matrices(self, layout: Layout, reg_covar: float) -> Floats:
        """Return symmetric, positive definite matrices. Faults point into the layout that was sent."""
        diagonal = identity(self.numbers.shape[1]) > 0
        if layout.component_last:
            matrices = np.moveaxis(self._variances(diagonal[..., None], reg_covar), -1, 0)
        else:
            matrices = self._variances(diagonal, reg_covar)
        if np.count_nonzero(matrices) * len(diagonal) == matrices.size:  # Only the variances are not 0.
            return matrices
        correlations = _correlations(matrices)
        symmetric = _symmetric_entries(correlations)
        require_all(
            np.moveaxis(symmetric, 0, -1) if layout.component_last else symmetric,
            "The matrix is not symmetric: this entry differs from its mirror image. Make them equal.",
            self.key,
        )
        definite = _positive_definite(correlations)
        fault = (
            "is not positive definite: some direction has no variance, or less. "
            f"Keep every correlation inside (-1, 1). {REG_COVAR_HINT}"
        )
        if layout.component_last and not definite.all():
            raise InvalidError(f"The matrix of component {definite.argmin()} {fault}", self.key)
        require_all(definite, f"The matrix {fault}", self.key)
        return np.where(matrices == matrices.mT, matrices, matrices / 2 + matrices.mT / 2)


def _correlations(matrices: Floats) -> Floats:
    """Return the correlation matrices, on which validity is judged so that units do not matter."""
    variances = matrices.diagonal(axis1=-2, axis2=-1)
    deviations = np.sqrt(np.where(variances > 0, variances, 1))
    with np.errstate(over="ignore"):
        correlations: Floats = matrices / deviations[..., :, None] / deviations[..., None, :]
    return correlations.clip(-1e300, 1e300)


def _symmetric_entries(correlations: Floats) -> Mask:
    return abs(correlations - correlations.mT) <= SYMMETRY_TOL


def _is_symmetric(matrices: Floats) -> bool:
    return bool(_symmetric_entries(_correlations(matrices)).all())


def _positive_definite(correlations: Floats) -> Mask:
    """Return whether each matrix is positive definite by more than float64's rounding."""
    size = correlations.shape[-1]
    shrunk = (correlations + correlations.mT) / 2 - size * EPSILON * identity(size)
    try:
        np.linalg.cholesky(shrunk)
    except np.linalg.LinAlgError:  # It does not say which matrix failed.
        definite: Mask = np.linalg.eigvalsh(shrunk.clip(-2, 2))[..., 0] > 0
        return definite
    return np.ones(shrunk.shape[:-2], bool)
