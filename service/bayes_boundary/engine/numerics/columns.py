"""Records stored as named arrays, with one column for each record."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from .arrays import Floats, Ints, Mask


class Columns:
    """The base of dataclasses whose fields are arrays with one last axis, or other `Columns`."""

    def __len__(self) -> int:
        first = next(iter(vars(self).values()))
        return len(first) if isinstance(first, Columns) else int(first.shape[-1])

    def take(self, rows: Ints, axis: int = -1) -> Self:
        """Return a copy of these records, as an array's `take` would."""
        return type(self)(*[field.take(rows, axis) for field in vars(self).values()])

    def section(self, rows: slice) -> Self:
        """Return a view of these neighbouring records."""
        fields = vars(self).values()
        return type(self)(
            *[own.section(rows) if isinstance(own, Columns) else own[..., rows] for own in fields]
        )

    def select(self, wanted: Mask) -> Self:
        """Return a copy of the records that the mask marks."""
        return self.take(wanted.nonzero()[0])

    def assign(self, rows: Ints, source: Self) -> None:
        """Overwrite these records of a dataclass of plain arrays with the source's."""
        for field, values in zip(vars(self).values(), vars(source).values(), strict=True):
            field[..., rows] = values

    @classmethod
    def concatenate(cls, batches: Sequence[Self]) -> Self:
        """Return the records of all the batches, in order."""
        if len(batches) == 1:
            return batches[0]
        fields = zip(*(vars(batch).values() for batch in batches), strict=True)
        return cls(
            *[
                parts[0].concatenate(parts) if isinstance(parts[0], Columns) else np.concatenate(parts, -1)
                for parts in fields
            ]
        )


class Table(Columns):
    """The base of records whose fields are rows of one array, so that one call moves them all."""

    def __init__(self, table: Floats) -> None:
        self.table = table

    def take(self, rows: Ints, axis: int = -1) -> Self:
        """Return a copy of these records."""
        return type(self)(self.table.take(rows, axis))

    def section(self, rows: slice) -> Self:
        """Return a view of these neighbouring records."""
        return type(self)(self.table[:, rows])

    @classmethod
    def concatenate(cls, batches: Sequence[Self]) -> Self:
        """Return the records of all the batches, in order."""
        return batches[0] if len(batches) == 1 else cls(np.hstack([batch.table for batch in batches]))
