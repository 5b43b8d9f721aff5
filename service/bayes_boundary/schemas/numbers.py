"""Nested JSON lists as numpy arrays, checked a whole level at a time."""

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Annotated, Any

import numpy as np
from pydantic import Field, PlainValidator

from ..engine.budget import chunks
from ..engine.numerics.arrays import Floats, Mask
from .fields import InvalidError, describe

NUMBER_TYPES = {int, float}
MAX_DEPTH = 3  # of nested lists
LONG_TABLE = 10_000  # Memory only: in rows.
NUMBERS_SHOWN = 6  # of a list that an error message repeats


def read_array(value: Any) -> Floats:
    """Return a number, or lists of them up to three deep, as a finite array with no ragged row."""
    if isinstance(value, np.ndarray):
        require_all(np.isfinite(value), "Expected a finite float64, but got NaN or Infinity.")
        return value.astype(float, copy=False)
    rows = [[value]]  # the lists that hold the level being read
    shape: list[int] = []
    while rows[0] and type(first := rows[0][0]) is list and len(shape) < MAX_DEPTH:
        rows = list(chain.from_iterable(rows))
        if set(map(type, rows)) != {list} or set(map(len, rows)) != {len(first)}:
            expected = f"a list of {len(first)}, like the first"
            raise _fault(rows, shape, expected, lambda row: type(row) is list and len(row) == len(first))
        shape.append(len(first))
    if not rows[0]:
        raise InvalidError("The list is empty. Give at least one number.")
    items = partial(chain.from_iterable, rows)  # A list of them all would add to a large body's peak.
    if not set(map(type, items())) <= NUMBER_TYPES:
        raise _fault(items(), shape, "a number", lambda item: type(item) in NUMBER_TYPES)
    with suppress(OverflowError):
        array = np.fromiter(items(), float, len(rows) * len(rows[0]))
        if np.isfinite(array).all():
            return array.reshape(shape)
    raise _fault(items(), shape, "a finite float64", lambda item: abs(item) <= sys.float_info.max)


def require_all(good: Mask | np.bool_, detail: str, *path: str | int) -> None:
    """Refuse, pointing at the first element that is not good."""
    if np.count_nonzero(good) < good.size:  # On small arrays, `all` takes several times as long.
        raise InvalidError(detail, *path, *np.argwhere(~good)[0].tolist())


def _fault(
    items: Iterable[Any], shape: list[int], expected: str, good: Callable[[Any], bool]
) -> InvalidError:
    """Return the error for the first item that is not good, at its place in an array of this shape."""
    index, item = next((index, item) for index, item in enumerate(items) if not good(item))
    return InvalidError(
        f"Expected {expected}, but got {describe(item)}.", *map(int, np.unravel_index(index, shape))
    )


def _vector(value: Any) -> Floats:
    array = read_array(value)
    if array.ndim > 1:
        raise InvalidError("Expected a flat list of numbers, but got a list of lists.")
    return array.reshape(-1)


def _amounts(value: Any) -> Floats:
    """Return relative amounts, of which none is negative and at least one is positive."""
    array = _vector(value)
    if array.min() < 0:
        require_all((array >= 0).reshape(np.shape(value)), "Expected 0 or more, but got a negative number.")
    if not np.count_nonzero(array):
        raise InvalidError("All of these are 0. Make at least one positive.")
    return array


def read_rows(row: str, value: Any) -> Floats:
    """Return a table, or the lone number or flat list that may stand for one. `row` says what a row is."""
    array = read_array(value)
    if array.ndim > 2:
        raise InvalidError(f"Expected one row of numbers for each {row}, but the lists are three deep.")
    return array


def _points(value: Any) -> Floats:
    """Return the points. A long table is emptied as it is read, since its lists take five times its array."""
    if type(value) is not list or len(value) < LONG_TABLE or type(value[0]) is not list:
        return read_rows("point", value)
    first = value[0]
    points = np.empty((len(value), read_rows("point", value[:2]).shape[1]))
    for rows in chunks(*points.shape):
        try:
            points[rows] = read_rows("point", [first, *value[rows]])[1:]
        except InvalidError as error:
            row, *column = error.path
            raise InvalidError(str(error), rows.start + int(row) - 1, *column) from None
        value[rows] = [None] * (rows.stop - rows.start)
    return points


def two_readings(flat: Floats, as_row: str, as_column: str) -> str:
    """Return a message that writes a flat list out both as one row and as one column."""
    numbers = [repr(number).removesuffix(".0") for number in flat[:NUMBERS_SHOWN].tolist()]
    more = ", …" if len(flat) > NUMBERS_SHOWN else ""
    row = ", ".join(numbers)
    column = ", ".join(f"[{number}]" for number in numbers)
    return (
        "This flat list can be read two ways. "
        f"Write [[{row}{more}]] for {as_row}, or [{column}{more}] for {as_column}."
    )


def _table(row: str, value: Any) -> Floats:
    array = read_rows(row, value)
    if array.ndim < 2:
        raise InvalidError(f"Expected a list of lists, with one row of numbers for each {row}.")
    return array


def form(shape: Any, description: str) -> Any:
    """Return one of the forms that a field may take, described for the spec."""
    return Annotated[shape, Field(description=description)]


Rows = list[list[float]]
Vector = Annotated[Floats, PlainValidator(_vector, json_schema_input_type=list[float] | float)]
Amounts = Annotated[Floats, PlainValidator(_amounts, json_schema_input_type=list[float] | float)]
Points = Annotated[
    Floats,
    PlainValidator(
        _points,
        json_schema_input_type=form(Rows, "[n][d]: a row for each point.")
        | form(list[float], "[d] for one point, or [n] in one dimension.")
        | form(float, "One point in one dimension."),
    ),
]
Costs = Annotated[Floats, PlainValidator(partial(_table, "true class"), json_schema_input_type=Rows)]
