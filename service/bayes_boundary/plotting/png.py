"""The canvas that becomes a PNG file."""

import io

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties
from PIL import Image

from .canvas import DPI, Align, Canvas, Pixels, baselines
from .palette import INK
from .typeset import FONT, Block, drawable

LEADS = {"left": 0, "center": 0.5, "right": 1}  # the share of a line that comes before its anchor


class PngCanvas(Canvas):
    def __init__(self, width: int, height: int) -> None:
        renderer = RendererAgg(width, height, DPI)  # type: ignore[no-untyped-call]
        super().__init__(width, height, renderer)
        self._pixels: Pixels = np.asarray(renderer.buffer_rgba())  # type: ignore[no-untyped-call]
        self._pixels.fill(255)

    def text(self, block: Block, x: float, y: float, align: Align, upright: bool = False) -> None:
        """Straight to the renderer: a text artist would spend longer on layout than on drawing."""
        font, pen = FontProperties(fname=FONT, size=block.size), self.renderer.new_gc()
        pen.set_foreground(INK)
        for line, drop in zip(block.lines, baselines(block), strict=True):
            shown = drawable(line.rstrip(" "))
            lead = LEADS[align] * self.renderer.get_text_width_height_descent(shown, font, False)[0]
            left, up = (x + drop, y - lead) if upright else (x - lead, y - drop)
            # On whole pixels, or the strokes would blur.
            self.renderer.draw_text(pen, round(left), round(self.height - up), shown, font, 90 * upright)

    def finish(self) -> bytes:
        image, file = (
            Image.frombytes("RGB", (self.width, self.height), self._pixels.data, "raw", "RGBX"),
            io.BytesIO(),
        )
        image.save(file, "png", compress_level=3)  # a little larger than the default, and quicker
        return file.getvalue()
