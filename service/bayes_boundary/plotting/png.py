"""The canvas that becomes a PNG file."""

import struct
import zlib

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties

from ..engine.budget import chunks
from .canvas import DPI, Align, Canvas, Pixels, baselines
from .palette import INK
from .typeset import FONT, Block, drawable

SIGNATURE = b"\x89PNG\r\n\x1a\n"
RGB, UP_FILTER = 2, 2  # the format's codes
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
        header = struct.pack(">II5B", self.width, self.height, 8, RGB, 0, 0, 0)
        parts = [(b"IHDR", header), (b"IDAT", _compress(self._pixels)), (b"IEND", b"")]
        return SIGNATURE + b"".join(_chunk(kind, data) for kind, data in parts)


def _compress(pixels: Pixels) -> bytes:
    """Each row as its difference from the one above. Pillow takes longer, as it tries every filter."""
    height, width, _ = pixels.shape
    packer, packed = zlib.compressobj(3), []
    for rows in chunks(height, width):
        change = pixels[rows].copy()
        change[1:] -= pixels[rows][:-1]
        if rows.start:
            change[0] -= pixels[rows.start - 1]
        filtered = np.full((len(change), 1 + 3 * width), UP_FILTER, np.uint8)
        for channel in range(3):
            filtered[:, 1 + channel :: 3] = change[..., channel]
        packed.append(packer.compress(filtered.data))
    return b"".join([*packed, packer.flush()])


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
