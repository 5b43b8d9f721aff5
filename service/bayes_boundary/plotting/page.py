"""A figure with one pair of axes, and its title, labels and legend.

matplotlib's constrained layout lays out every tick several times, which adds half to the time of a picture,
and gives up on a small one with long labels. The margins here come from measuring the texts alone.
"""

import gc
from collections.abc import Iterable

import numpy as np
from matplotlib.artist import Artist
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from ..engine.model.window import Window
from ..engine.numerics.arrays import Floats
from . import files
from .artists import Group, Renderer, UnlockedFigure
from .legend import Entry, arrange
from .scene import Looks
from .text import LINE_HEIGHT, Typesetter
from .ticks import TickFormatter, set_ticks

POINTS_PER_INCH = 72

# Lengths, in font sizes.
MARGIN = 0.6  # at the edges of the page
GAP = 0.45  # between one text and the next
TICK_LENGTH = 0.3
TICK_REACH = 0.6  # from the frame to the ticks' labels
X_LABEL_REACH = 2.0  # from the frame to the label of x
FRAME_WIDTH = 0.07
USUAL_LEFT_MARGIN = 4
TITLE_SIZE = 1.15

# Shares of the page's height, or for the label of y its width, that each may take.
TITLE_SHARE = 0.15
LABEL_SHARE = 0.08
LEGEND_SHARE = 0.3
X_LABEL_LENGTH_SHARE = 0.75
MIN_FRAME_SHARE = 0.1  # The frame keeps this much, even if text has to overlap it.


class Page:
    """A figure that is laid out, so that its axes are ready for layers. Lengths are in points.

    From the top, it has the title, the note, the frame, the label of x, and each section of the legend.
    """

    def __init__(
        self, looks: Looks, window: Window, legend: list[list[Entry]], min_y_tick: float = -np.inf
    ) -> None:
        self.looks = looks
        self.window = window
        self.em = looks.font_size  # the unit of the lengths above
        self.pixels_per_point = looks.dpi / POINTS_PER_INCH
        self.width = looks.width / self.pixels_per_point
        self.height = looks.height / self.pixels_per_point
        labels = [entry.label for section in legend for entry in section]
        all_text = "".join([looks.title, looks.note, *looks.axis_labels, *labels])
        self.typesetter = Typesetter(all_text, looks.mathtext)
        self.figure = UnlockedFigure((looks.width / looks.dpi, looks.height / looks.dpi), looks.dpi)
        self.axes = self.figure.add_axes((0, 0, 1, 1), facecolor="none")
        self._ruler = Renderer(1, 1, looks.dpi)  # type: ignore[no-untyped-call]
        self._style_axes()
        self._lay_out(self._headings(), self._legends(legend), min_y_tick)

    @property
    def frame_size(self) -> Floats:
        size: Floats = np.array(self.axes.bbox.size) / self.pixels_per_point
        return size

    def add_layer(self, name: str, artists: Iterable[Artist]) -> None:
        """Add artists in the window's coordinates, over the layers so far and under the frame."""
        layer = Group(name, artists)
        for artist in layer.members:
            artist.set_figure(self.figure)
            if not artist.is_transform_set():
                artist.set_transform(self.axes.transData)
            artist.set_clip_box(self.axes.bbox)
        self.axes.add_artist(layer)

    def write(self, format: str) -> bytes:
        """Return the page as png, svg or pdf. It can be written only once."""
        try:
            if format == "svg":
                return files.svg(self.figure, self.looks, self.typesetter.whole_texts)
            return files.pdf(self.figure) if format == "pdf" else files.png(self.figure, self.looks)
        finally:
            self.figure.release()
            if format == "pdf":
                gc.collect()  # Embedding a font leaves it in a cycle: 30 MB, if it has Chinese characters.

    def _style_axes(self) -> None:
        em = self.em
        self.axes.set_xlim(self.window.low[0], self.window.high[0])
        self.axes.set_ylim(self.window.low[1], self.window.high[1])
        self.axes.spines[:].set_linewidth(FRAME_WIDTH * em)
        self.axes.tick_params(
            labelsize=em, length=TICK_LENGTH * em, width=FRAME_WIDTH * em, pad=(TICK_REACH - TICK_LENGTH) * em
        )
        for axis in (self.axes.xaxis, self.axes.yaxis):
            axis.set_major_formatter(TickFormatter())
            axis.get_offset_text().set_fontsize(em)

    def _headings(self) -> list[Text]:
        """Return the title and the note, where there are any."""
        width = self.width - 2 * MARGIN * self.em
        title = Text(figure=self.figure)
        note = Text(figure=self.figure)
        self.typesetter.fit(title, self.looks.title, TITLE_SIZE * self.em, width, TITLE_SHARE * self.height)
        self.typesetter.fit(note, self.looks.note, self.em, width, LABEL_SHARE * self.height)
        return [text for text in (title, note) if text.get_text()]

    def _legends(self, sections: list[list[Entry]]) -> list[Legend]:
        if not (self.looks.legend and any(sections)):
            return []
        width = self.width - 2 * MARGIN * self.em
        tables = arrange(sections, self.typesetter, self.em, width, LEGEND_SHARE * self.height)
        return [table.legend(self.figure, self.typesetter) for table in tables]

    def _lay_out(self, headings: list[Text], legends: list[Legend], min_y_tick: float) -> None:
        em = self.em
        x_label = self.axes.xaxis.label
        length = X_LABEL_LENGTH_SHARE * self.width
        self.typesetter.fit(x_label, self.looks.axis_labels[0], em, length, LABEL_SHARE * self.height)
        # An offset on x is written in the label's row, so that row stays even if the label is empty.
        under_frame = X_LABEL_REACH * em + max(self._extent(x_label).height, LINE_HEIGHT * em)
        heading_boxes = [self._extent(text) for text in headings]
        legend_boxes = [self._extent(legend) for legend in legends]
        headings_height = sum(box.height + GAP * em for box in heading_boxes)
        legends_height = sum(box.height + GAP * em for box in legend_boxes)
        bottom = MARGIN * em + legends_height + under_frame
        top = self.height - MARGIN * em - max(headings_height, em / 2)
        frame = self._place_axes(bottom, top, min_y_tick)

        anchors = self._stack(heading_boxes, frame, frame.y1 + self._y_offset_height() + headings_height)
        for text, anchor in zip(headings, anchors, strict=True):
            text.set(position=anchor, ha="center", va="top")
            self.figure.add_artist(text)
        anchors = self._stack(legend_boxes, frame, frame.y0 - under_frame - GAP * em)
        for legend, anchor in zip(legends, anchors, strict=True):
            legend.set_bbox_to_anchor(anchor, self.figure.transFigure)
        if legends:
            self.figure.add_artist(Group("legend", legends))

    def _place_axes(self, bottom: float, top: float, min_y_tick: float) -> Bbox:
        """Return the frame between two heights. Its rough size settles the ticks, and they its margins."""
        em = self.em
        rough = self._frame(USUAL_LEFT_MARGIN * em, bottom, self.width - em, top)
        x_tick_width = set_ticks(self.axes.xaxis, rough.width, self.typesetter, em)
        y_tick_width = set_ticks(self.axes.yaxis, rough.height, self.typesetter, em, min_y_tick)
        y_label = self.axes.yaxis.label
        length = max(top - bottom, em)
        self.typesetter.fit(y_label, self.looks.axis_labels[1], em, length, LABEL_SHARE * self.width)
        y_label_reach = (TICK_REACH + GAP) * em + y_tick_width
        left = MARGIN * em + self._extent(y_label).width + y_label_reach
        right = self.width - max(2 * MARGIN * em, (x_tick_width + GAP * em) / 2)
        frame = self._frame(left, bottom, right, top - self._y_offset_height())
        self.axes.set_position(Bbox(frame.get_points() / (self.width, self.height)))
        self.axes.xaxis.set_label_coords(0.5, -X_LABEL_REACH * em / frame.height)
        self.axes.yaxis.set_label_coords(-y_label_reach / frame.width, 0.5)
        return frame

    def _frame(self, left: float, bottom: float, right: float, top: float) -> Bbox:
        """Return the largest frame within these sides that has the aspect asked for, on whole pixels."""
        size: Floats = np.maximum(
            (right - left, top - bottom), MIN_FRAME_SHARE * np.array([self.width, self.height])
        )
        if self.looks.equal_aspect:
            size = self.window.size * (size / self.window.size).min()
        corner = (np.array([left + right, bottom + top]) - size) / 2
        corner_pixels = np.rint(corner * self.pixels_per_point)
        size_pixels = np.rint(size * self.pixels_per_point).clip(min=1)
        return Bbox(np.array([corner_pixels, corner_pixels + size_pixels]) / self.pixels_per_point)

    def _y_offset_height(self) -> float:
        """Return the room over the frame that a factor or offset on y takes."""
        return LINE_HEIGHT * self.em if self.axes.yaxis.get_major_formatter().get_offset() else 0

    def _stack(self, boxes: list[Bbox], frame: Bbox, top: float) -> Iterable[tuple[float, float]]:
        """Yield the middle of each box's top as shares of the page, going down, and centred on the frame."""
        for box in boxes:
            reach = box.width / 2 + MARGIN * self.em
            middle = min(max((frame.x0 + frame.x1) / 2, reach), self.width - reach)
            yield middle / self.width, top / self.height
            top -= box.height + GAP * self.em

    def _extent(self, artist: Artist) -> Bbox:
        return Bbox(artist.get_window_extent(self._ruler).get_points() / self.pixels_per_point)
