"""The colour and marker of each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from matplotlib.colors import CSS4_COLORS, to_hex, to_rgb

BLACK = "#000000"
WHITE = "#ffffff"
TINT = 0.22  # the share of a class's colour that its area takes
LUMA_WEIGHTS = (0.299, 0.587, 0.114)  # of red, green and blue in a colour's grey value
MAX_OUTLINE_LUMA = 0.36  # Lighter lines are weak on their own class's tint, and in a grey print.

# Okabe and Ito's colours, with purple for their second blue. Colour-blind readers can tell them apart.
MAIN_COLOURS = {
    "blue": "#0072b2",
    "orange": "#e69f00",
    "green": "#009e73",
    "pink": "#cc79a7",
    "grey": "#555555",
    "red": "#d55e00",
    "yellow": "#f0e442",
    "purple": "#7f3fbf",
}
# Paul Tol's, for the next eight classes.
MORE_COLOURS = ("#332288", "#999933", "#882255", "#44bb99", "#aa4499", "#117733", "#ee8866", "#aaaaaa")
COLOURS = (*MAIN_COLOURS.values(), *MORE_COLOURS)
NAMED = {
    **{name: to_hex(colour) for name, colour in CSS4_COLORS.items()},
    **MAIN_COLOURS,
    "gray": MAIN_COLOURS["grey"],
    "abstain": MAIN_COLOURS["grey"],
}
SHADES = ((BLACK, 0.35), (WHITE, 0.35), (BLACK, 0.6))  # for later rounds of the colours

type Fill = Literal["full", "none", "left", "bottom", "right", "top"]
FILLS: tuple[Fill, ...] = ("full", "none", "left", "bottom", "right", "top")
# Each marker's shape in matplotlib, and the scale that makes it look as large as the circle.
MARKERS = {
    "circle": ("o", 1.0),
    "triangle": ("^", 1.1),
    "square": ("s", 0.9),
    "diamond": ("D", 0.85),
    "triangle-down": ("v", 1.1),
    "plus": ("P", 1.2),
    "cross": ("X", 1.2),
    "star": ("*", 1.5),
    "triangle-left": ("<", 1.1),
    "triangle-right": (">", 1.1),
    "thin-diamond": ("d", 1.05),
}


@dataclass(frozen=True)
class Style:
    colour: str
    shape: str
    scale: float
    fill: Fill

    @property
    def tint(self) -> str:
        """The colour of the class's area."""
        return blend(WHITE, self.colour, TINT)

    @property
    def outline(self) -> str:
        """The colour of the class's lines, which is dark enough to show on its tint."""
        luma = float(np.dot(LUMA_WEIGHTS, to_rgb(self.colour)))
        return blend(BLACK, self.colour, MAX_OUTLINE_LUMA / max(luma, MAX_OUTLINE_LUMA / 0.8))


def styles(
    names: list[str], colours: list[str] | None = None, markers: Sequence[str] | None = None
) -> list[Style]:
    """Return a style for each class. What is not given follows from the names and their order."""
    colours = colours or _default_colours(names)
    if markers:
        return [Style(colour, *MARKERS[name], "full") for colour, name in zip(colours, markers, strict=True)]
    return [nth_style(index, colour) for index, colour in enumerate(colours)]


def nth_style(index: int, colour: str) -> Style:
    """Return the colour with the index's marker. Each round of the shapes has another fill."""
    lap, place = divmod(index, len(MARKERS))
    shape, scale = list(MARKERS.values())[place]
    return Style(colour, shape, scale, FILLS[lap % len(FILLS)])


def blend(colour: str, other: str, share: float) -> str:
    """Return the colour that lies this share of the way to the other."""
    red, green, blue = (a + share * (b - a) for a, b in zip(to_rgb(colour), to_rgb(other), strict=True))
    return to_hex((red, green, blue))


def _default_colours(names: list[str]) -> list[str]:
    """Named classes choose first. The rest keep the colour of their index or, if it is taken, get a spare."""
    claims: dict[str, int] = {}  # from a colour to the first class that is named after it
    for index, name in enumerate(names):
        if colour := NAMED.get(name.lower().replace(" ", "")):
            claims.setdefault(colour, index)
    usual = [_nth_colour(index) for index in range(len(names))]
    spares = (usual[index] for index in claims.values() if usual[index] not in claims)
    named = {index: colour for colour, index in claims.items()}
    return [
        named.get(index) or (next(spares) if colour in claims else colour)
        for index, colour in enumerate(usual)
    ]


def _nth_colour(index: int) -> str:
    lap, place = divmod(index, len(COLOURS))
    return blend(COLOURS[place], *SHADES[(lap - 1) % len(SHADES)]) if lap else COLOURS[place]
