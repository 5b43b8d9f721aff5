"""The legend under the axes: matplotlib's, in as many columns and as large a type as its room allows."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.legend_handler import HandlerTuple

from .text import LINE_HEIGHT, SHRINKAGES, Typesetter

# Lengths, in font sizes.
KEY_WIDTH = 1.7
KEY_GAP = 0.5
COLUMN_GAP = 1.3
COLUMN_OVERHEAD = KEY_WIDTH + KEY_GAP + COLUMN_GAP  # what a column takes beside its labels
ROW_GAP = 0.35
MIN_LABEL_WIDTH = 6  # A label is never shortened to less.

SHRINK_STEP = 0.92


@dataclass(frozen=True)
class Entry:
    key: Artist | tuple[Artist, ...] | list[Artist]  # A tuple's parts overlap, and a list's stand in a row.
    label: str


@dataclass(frozen=True)
class Table:
    """Entries as they are set, column by column."""

    entries: list[Entry]
    labels: list[str]  # wrapped or shortened
    columns: int
    size: float

    def legend(self, figure: Figure, typesetter: Typesetter) -> Legend:
        """Return the legend, which hangs from the middle of its top."""
        legend = Legend(
            figure,
            [entry.key for entry in self.entries],  # type: ignore[misc]
            self.labels,
            loc="upper center",
            ncols=self.columns,
            fontsize=self.size,
            handlelength=KEY_WIDTH,
            handleheight=0.9,
            handletextpad=KEY_GAP,
            columnspacing=COLUMN_GAP,
            labelspacing=ROW_GAP,
            handler_map={list: HandlerTuple(ndivide=None, pad=0)},
        )
        for artist, entry, label in zip(legend.get_texts(), self.entries, self.labels, strict=True):
            typesetter.set(artist, entry.label, label, self.size)
        return legend


def arrange(
    sections: list[list[Entry]], typesetter: Typesetter, size: float, width: float, height: float
) -> list[Table]:
    """Return tables that fit the room when stacked: one row if all entries fit in that, or one a section.

    Smaller type comes before shortened labels, but only while it stays easy to read.
    """
    entries = [entry for section in sections for entry in section]
    widths = [typesetter.width(entry.label, 1) for entry in entries]
    if _width(widths, len(entries)) * size <= width:
        sections = [entries]
    sections = [section for section in sections if section]
    min_whole_size = SHRINKAGES[-1] * size
    while True:
        tables = [_whole(section, typesetter, size, width) for section in sections]
        if sum(map(_height, tables)) <= height:
            return tables
        if size < min_whole_size:
            tables = _shortened(sections, typesetter, size, width, height)
            if sum(map(_height, tables)) <= height:
                return tables
        size *= SHRINK_STEP


def _whole(entries: list[Entry], typesetter: Typesetter, size: float, width: float) -> Table:
    """Return the table of fewest rows that fits the width. Labels wrap only in a single column."""
    widths = [typesetter.width(entry.label, 1) for entry in entries]
    options = sorted({ceil(len(entries) / rows) for rows in range(1, len(entries) + 1)}, reverse=True)
    columns = next((count for count in options if _width(widths, count) * size <= width), 1)
    room = width - (KEY_WIDTH + KEY_GAP) * size
    labels = [typesetter.wrap(entry.label, size, room, max(1, len(entry.label))) for entry in entries]
    return Table(entries, labels, columns, size)


def _shortened(
    sections: list[list[Entry]], typesetter: Typesetter, size: float, width: float, height: float
) -> list[Table]:
    """Return the tables with the first section, the classes, cut down to the height that the rest leave."""
    classes = sections[0]
    rest = [_whole(section, typesetter, size, width) for section in sections[1:]]
    # Both are in font sizes. The last column needs no gap after it.
    free_height = (height - sum(map(_height, rest))) / size
    free_width = width / size + COLUMN_GAP
    max_rows = max(1, free_height // (LINE_HEIGHT + ROW_GAP))
    max_columns = max(1, int(free_width / (COLUMN_OVERHEAD + MIN_LABEL_WIDTH)))
    columns = min(ceil(len(classes) / max_rows), max_columns)
    rows = ceil(len(classes) / columns)
    max_lines = max(1, int((free_height / rows - ROW_GAP) / LINE_HEIGHT))
    room = (free_width / columns - COLUMN_OVERHEAD) * size
    labels = [typesetter.wrap(entry.label, size, room, max_lines) for entry in classes]
    return [Table(classes, labels, columns, size), *rest]


def _width(label_widths: list[float], columns: int) -> float:
    """Return a table's width, in font sizes. matplotlib deals entries to columns by `array_split` too."""
    widest = [float(column.max()) for column in np.array_split(label_widths, columns)]
    return sum(widest) + columns * COLUMN_OVERHEAD - COLUMN_GAP


def _height(table: Table) -> float:
    """Return a table's height, in points."""
    heights = [LINE_HEIGHT * (label.count("\n") + 1) + ROW_GAP for label in table.labels]
    return table.size * max(float(column.sum()) for column in np.array_split(heights, table.columns))
