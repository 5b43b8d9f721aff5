"""The canvas that becomes an SVG file."""

from io import StringIO
from xml.sax.saxutils import escape

from matplotlib import rcParams
from matplotlib.backends.backend_svg import RendererSVG

from .canvas import Align, Canvas, baselines, rectangle
from .palette import INK, PAPER
from .typeset import Block

rcParams["svg.hashsalt"] = "bayes-boundary"  # once, on import: without a salt, ids are random

ANCHORS = {"left": "start", "center": "middle", "right": "end"}
TYPE = f'font-family="DejaVu Sans, Verdana, sans-serif" fill="{INK}" xml:space="preserve"'


class SvgCanvas(Canvas):
    def __init__(self, width: int, height: int) -> None:
        self._file = StringIO()
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        self._svg = RendererSVG(width, height, self._file, metadata=no_metadata)  # type: ignore[no-untyped-call]
        super().__init__(width, height, self._svg)
        self.area([rectangle(0, 0, width, height)], PAPER, 1)

    def text(self, block: Block, x: float, y: float, align: Align, upright: bool = False) -> None:
        """One element for the whole text. matplotlib would split it by line, and warn of glyphs it lacks."""
        drops, lines = baselines(block), [escape(line) for line in block.lines]
        if not lines:
            return
        content = lines[0] + "".join(
            f'<tspan x="0" y="{drop:.2f}">{line}</tspan>'
            for line, drop in zip(lines[1:], drops[1:], strict=True)
        )
        tooltip = "" if block.whole else f"<title>{escape(block.text)}</title>"
        place = f"translate({x:.2f} {self.height - y:.2f})" + " rotate(-90)" * upright
        self._file.write(
            f' <text transform="{place}" y="{drops[0]:.2f}" text-anchor="{ANCHORS[align]}" '
            f'font-size="{block.size:.2f}" {TYPE}>{tooltip}{content}</text>\n'
        )

    def finish(self) -> bytes:
        self._svg.finalize()  # type: ignore[no-untyped-call]
        # matplotlib gives the size in points, which browsers show a third larger than pixels.
        size = f'width="{self.width}pt" height="{self.height}pt"'
        return self._file.getvalue().replace(size, size.replace("pt", ""), 1).encode()
