"""The legend: every class, in as large a type as its room allows."""

from dataclasses import dataclass
from math import ceil
from typing import Self

import numpy as np

from .canvas import Canvas, rectangle
from .palette import TINT, Style
from .typeset import LEADING, Block, single, wrap

# In font sizes.
KEY = 1.7  # the swatch, and the space after it
GAP = 1.0  # between columns
SPACING = 0.25  # between rows
STUB = 7  # the least room for a name that has to be shortened


@dataclass(frozen=True)
class Legend:
    names: list[Block]
    rows: int  # filled column by column

    @classmethod
    def row(cls, names: list[str], size: float) -> Self:
        return cls([single(name, size) for name in names], 1)

    @classmethod
    def within(cls, names: list[str], size: float, width: float, height: float) -> Self:
        """Smaller type comes before shortened names, but only while it stays easy to read."""
        longest, smallest = max(single(name, 1).width for name in names), 0.7 * size
        while True:
            most_rows = int(height / (size * (LEADING + SPACING)))
            most_columns = int((width / size + GAP) / (KEY + min(longest, STUB) + GAP))
            if most_rows * most_columns >= len(names):
                columns = ceil(len(names) / most_rows) if height > width else most_columns
                legend = cls._table(names, size, width, height, min(columns, len(names)))
                if size < smallest or all(name.whole for name in legend.names):
                    return legend
            size *= 0.92

    @classmethod
    def _table(cls, names: list[str], size: float, width: float, height: float, columns: int) -> Self:
        rows = ceil(len(names) / columns)
        room = (width + GAP * size) / ceil(len(names) / rows) - (KEY + GAP) * size
        lines = int((height / rows / size - SPACING) / LEADING)
        return cls([wrap(name, size, room, lines) for name in names], rows)

    @property
    def size(self) -> float:
        return self.names[0].size

    @property
    def width(self) -> float:
        return sum(self._column_widths()) - GAP * self.size

    @property
    def height(self) -> float:
        return sum(self._row_heights())

    def draw(self, canvas: Canvas, styles: list[Style], left: float, top: float) -> None:
        size, widths, heights = self.size, self._column_widths(), self._row_heights()
        half = 0.62 * size
        for index, (name, style) in enumerate(zip(self.names, styles, strict=True)):
            column, row = divmod(index, self.rows)
            start = left + sum(widths[:column])
            upper = top - sum(heights[:row]) - SPACING * size / 2
            x, y = round(start + half), round(upper - LEADING * size / 2)
            canvas.area([rectangle(x - half, y - half, x + half, y + half)], style.colour, TINT)
            canvas.markers(np.array([(x - 0.5, y + 0.5)]), style, 0.62 * size, size / 18, style.outline)
            canvas.text(name, start + KEY * size, y - (name.height - LEADING * size) / 2, "left")

    def _column_widths(self) -> list[float]:
        columns = (self.names[start : start + self.rows] for start in range(0, len(self.names), self.rows))
        return [max(name.width for name in column) + (KEY + GAP) * self.size for column in columns]

    def _row_heights(self) -> list[float]:
        rows = (self.names[start :: self.rows] for start in range(self.rows))
        return [max(name.height for name in row) + SPACING * self.size for row in rows]
