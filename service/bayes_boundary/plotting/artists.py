"""What matplotlib's artists lack for a service: named groups, cheap large images, and no global lock."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.transforms import Affine2D
from PIL import Image

from ..engine import budget
from .scene import Pixels

type IsMath = bool | Literal["TeX"]
type TextSize = tuple[float, float, float]  # width, height and descent, in pixels

MAX_EMBEDDED_PIXELS = 1_500_000  # Memory only: SVG and PDF stretch an image of this size over a larger frame.


class UnlockedFigure(Figure):
    """A figure that draws without the lock that all others share, so a small one never waits for a large one.

    That lock guards matplotlib's parser of maths, as `formulas.math_lock` does here.
    """

    _drawn_by: RendererBase | None = None

    def draw(self, renderer: RendererBase) -> None:
        self._drawn_by = renderer
        for artist in (self.patch, *self.axes, *self.artists):
            artist.draw(renderer)

    def release(self) -> None:
        """Free the renderer's pixels now.

        Texts keep their renderer, and a figure is full of cycles, so those would outlast many requests.
        """
        if self._drawn_by is not None:
            vars(self._drawn_by).clear()


class Renderer(RendererAgg):
    """The renderer of PNG, with the sizes of texts shared between pictures.

    matplotlib keeps them for one renderer only. Measuring is slow, and most ticks' labels come up again.
    """

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: IsMath) -> TextSize:
        return _text_size(s, prop.copy(), ismath, self.dpi)


@lru_cache(maxsize=1024)
def _text_size(text: str, font: FontProperties, ismath: IsMath, dpi: float) -> TextSize:
    ruler: RendererBase = RendererAgg(1, 1, dpi)  # type: ignore[no-untyped-call]
    return ruler.get_text_width_height_descent(text, font, ismath)


class Group(Artist):
    """Artists that are drawn in order, and that SVG holds in one group with the name as its id.

    A deadline can stop the drawing between any two. A group is drawn once, and then lets go of them.
    """

    def __init__(self, name: str, members: Iterable[Artist]) -> None:
        super().__init__()
        self.set_gid(name)
        self.members = list(members)

    def draw(self, renderer: RendererBase) -> None:
        renderer.open_group("group", self.get_gid())
        for member in self.members:
            budget.current().checkpoint()
            member.draw(renderer)
        renderer.close_group("group")
        self.members.clear()


class Backdrop(Artist):
    """An opaque image that fills the axes. `imshow` resamples in floats, which takes 270 MB more at 4K."""

    def __init__(self, axes: Axes, nodes: Pixels) -> None:
        super().__init__()
        self.frame = axes.bbox
        self.nodes = nodes

    def draw(self, renderer: RendererBase) -> None:
        pen = renderer.new_gc()
        left, bottom = self.frame.p0
        size = np.array(self.frame.size) * renderer.get_image_magnification()
        if not renderer.option_scale_image():  # PNG takes the bands one by one, which saves their memory.
            for first_row, band in self._bands(*map(round, size)):
                renderer.draw_image(pen, round(left), round(bottom) + first_row, band)
            return
        shrinkage = min(np.sqrt(MAX_EMBEDDED_PIXELS / size.prod()), 1)
        pixels = np.concatenate([band for _, band in self._bands(*map(round, shrinkage * size))])
        # A stretched image is marked as pixelated, so one that fits is left as it is.
        stretch = Affine2D().scale(*self.frame.size) if shrinkage < 1 else None
        renderer.draw_image(pen, left, bottom, pixels, stretch)

    def _bands(self, width: int, height: int) -> Iterator[tuple[int, Pixels]]:
        """Yield the nodes resized, in bands from the bottom up, each with the index of its first row."""
        # As RGBX, since Pillow would weigh the colours of RGBA by their alpha.
        nodes = Image.frombytes("RGBX", self.nodes.shape[1::-1], self.nodes.tobytes())
        for rows in budget.chunks(height, width // 8):
            source = (0, rows.start / height * nodes.height, nodes.width, rows.stop / height * nodes.height)
            yield (
                rows.start,
                np.array(nodes.resize((width, rows.stop - rows.start), Image.Resampling.BILINEAR, source)),
            )
