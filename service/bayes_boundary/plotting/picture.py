"""From a scene to the bytes of an image."""

from typing import Literal

from .line import draw_line
from .palette import styles
from .plane import draw_plane
from .png import PngCanvas
from .scene import Scene
from .svg import SvgCanvas


def draw(scene: Scene, format: Literal["png", "svg"]) -> bytes:
    """The same scene gives the same bytes, and calls may run at the same time."""
    canvas = (PngCanvas if format == "png" else SvgCanvas)(scene.width, scene.height)
    (draw_line if scene.model.dimension == 1 else draw_plane)(canvas, scene, styles(scene.names))
    return canvas.finish()
