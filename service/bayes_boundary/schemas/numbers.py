"""Nested JSON lists as numpy arrays, checked a whole level at a time."""

import sys
from functools import partial
from itertools import chain
from typing import Annotated, Any, NoReturn

import numpy as np
from pydantic import PlainValidator

from ..engine.arrays import Floats, Mask
from .fields import InvalidError, describe, listed

NUMBER = {int, float}
DEEPEST = 3


def read_array(value: Any) -> Floats:
    """A number, or lists of them up to three deep, all finite and with no ragged row."""
    level, shape = [value], list[int]()
    while level and type(level[0]) is list and len(shape) < DEEPEST:
        length = len(level[0])
        if set(map(type, level)) != {list} or set(map(len, level)) != {length}:
            index = next(i for i, row in enumerate(level) if type(row) is not list or len(row) != length)
            _refuse(
                f"Expected a list of {length}, like the first, but got {describe(level[index])}.",
                index,
                shape,
            )
        level = list(chain.from_iterable(level))
        shape.append(length)
    if not level:
        raise InvalidError("The list is empty. Give at least one number.")
    if not set(map(type, level)) <= NUMBER:
        index = next(i for i, item in enumerate(level) if type(item) not in NUMBER)
        _refuse(f"Expected a number, but got {describe(level[index])}.", index, shape)
    try:
        array = np.fromiter(level, float, len(level)).reshape(shape)
    except OverflowError:
        index = next(i for i, item in enumerate(level) if abs(item) > sys.float_info.max)
        _refuse("The number is too large for float64.", index, shape)
    require_all(np.isfinite(array), "Expected a finite number, but got NaN or Infinity.")
    return array


def require_all(good: Mask | np.bool_, detail: str, *path: str | int) -> None:
    """Refuse, pointing at the first element that is not good."""
    if not good.all():
        raise InvalidError(detail, *path, *np.argwhere(~good)[0].tolist())


def _refuse(detail: str, index: int, shape: list[int]) -> NoReturn:
    raise InvalidError(detail, *map(int, np.unravel_index(index, shape)))


def _vector(value: Any) -> Floats:
    array = read_array(value)
    if array.ndim > 1:
        raise InvalidError("Expected a flat list of numbers, but got a list of lists.")
    return array.reshape(-1)


def _amounts(value: Any) -> Floats:
    array = _vector(value)
    require_all((array >= 0).reshape(np.shape(value)), "Expected 0 or more, but got a negative number.")
    if not array.any():
        raise InvalidError("All of these are 0. Make at least one positive.")
    return array


def _table(row: str, value: Any) -> Floats:
    array = read_array(value)
    if array.ndim > 2:
        raise InvalidError(f"Expected one row of numbers for each {row}, but the lists are three deep.")
    if array.ndim < 2:
        shown = listed(value)[:3]
        more = ", …" * (array.size > 3)
        one, many = ", ".join(map(str, shown)), ", ".join(f"[{number}]" for number in shown)
        raise InvalidError(
            f"Expected one row of numbers for each {row}, and a flat list can be read two ways. "
            f"Write [[{one}{more}]] for one row, or [{many}{more}] for rows of one number."
        )
    return array


Rows = list[list[float]]
Vector = Annotated[Floats, PlainValidator(_vector, json_schema_input_type=list[float] | float)]
Amounts = Annotated[Floats, PlainValidator(_amounts, json_schema_input_type=list[float] | float)]
Means = Annotated[Floats, PlainValidator(partial(_table, "component"), json_schema_input_type=Rows)]
Points = Annotated[Floats, PlainValidator(partial(_table, "point"), json_schema_input_type=Rows)]
Costs = Annotated[Floats, PlainValidator(partial(_table, "true class"), json_schema_input_type=Rows)]
Covariances = Annotated[
    Floats, PlainValidator(read_array, json_schema_input_type=float | list[float] | Rows | list[Rows])
]
