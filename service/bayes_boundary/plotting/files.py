"""A figure as the bytes of a file. None holds a date, so the same figure gives the same bytes."""

import io
import re
from xml.sax.saxutils import escape

from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from PIL import Image

from .artists import Renderer
from .scene import Looks

CSS_DPI = 96
PNG_COMPRESSION = 3  # Speed only: higher levels gain little.


def png(figure: Figure, looks: Looks) -> bytes:
    size = (looks.width, looks.height)
    renderer = Renderer(*size, looks.dpi)  # type: ignore[no-untyped-call]
    figure.draw(renderer)
    # Neither step copies the pixels. PNG has no RGBX, but Pillow lays out RGB the same way.
    padded = Image.frombuffer("RGBX", size, renderer.buffer_rgba())  # type: ignore[no-untyped-call]
    image = Image.fromarrow(padded, "RGB", size)
    file = io.BytesIO()
    image.save(file, "png", dpi=(looks.dpi, looks.dpi), compress_level=PNG_COMPRESSION)
    return file.getvalue()


def svg(figure: Figure, looks: Looks, titles: dict[str, str]) -> bytes:
    """Return the SVG, with a title, which browsers show as a tooltip, in each group whose id has one."""
    file = io.BytesIO()
    no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    FigureCanvasSVG(figure).print_svg(file, metadata=no_metadata)  # type: ignore[no-untyped-call]
    content = file.getvalue().replace(b"<text ", b'<text xml:space="preserve" ')
    if looks.dpi == CSS_DPI:  # This is the same size, in the pixels that the caller gave.
        size = b'width="%d" height="%d"' % (looks.width, looks.height)
        content = re.sub(rb'width="\S+" height="\S+"', size, content, count=1)

    def titled(tag: re.Match[bytes]) -> bytes:
        title = titles.get(tag[1].decode())
        return tag[0] if title is None else tag[0] + f"<title>{escape(title)}</title>".encode()

    return re.sub(rb'<g id="(\S+)">', titled, content)


def pdf(figure: Figure) -> bytes:
    file = io.BytesIO()
    FigureCanvasPdf(figure).print_pdf(file, metadata={"CreationDate": None})  # type: ignore[no-untyped-call]
    return file.getvalue()
