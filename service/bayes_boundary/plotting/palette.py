"""The colour and marker of each class."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from matplotlib.colors import to_hex, to_rgb

INK, PAPER = "#1a1a1a", "#ffffff"
TINT = 0.3  # how much of a class's colour its area takes

# Okabe and Ito's colours, and then eight of Paul Tol's: both sets are made for colour-blind readers.
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#555555"),
    *("#332288", "#999933", "#882255", "#44bb99", "#aa4499", "#117733", "#ee8866", "#aaaaaa"),
)
NAMED = {"blue": COLOURS[0], "orange": COLOURS[1], "red": COLOURS[5]}
SHADES = (("#000000", 0.35), (PAPER, 0.35), ("#000000", 0.6))  # for later rounds of the colours

Fill: TypeAlias = Literal["full", "none", "left", "bottom", "right", "top"]
FILLS: tuple[Fill, ...] = ("full", "none", "left", "bottom", "right", "top")
# matplotlib's shapes, each with the scale that makes it look as large as the circle.
SHAPES = (
    *(("o", 1.0), ("^", 1.1), ("s", 0.9), ("D", 0.85), ("v", 1.1), ("P", 1.2)),
    *(("X", 1.2), ("*", 1.5), ("<", 1.1), (">", 1.1), ("d", 1.05)),
)


@dataclass(frozen=True)
class Style:
    colour: str
    shape: str
    scale: float
    fill: Fill

    @property
    def outline(self) -> str:
        """Darker, so that a pale marker shows on its own class's tint."""
        return blend(self.colour, "#000000", 0.3)


def styles(names: list[str]) -> list[Style]:
    """A style for each class, from the names and their order alone."""
    return [
        Style(colour, *SHAPES[index % len(SHAPES)], FILLS[index // len(SHAPES) % len(FILLS)])
        for index, colour in enumerate(_colours(names))
    ]


def blend(colour: str, other: str, share: float) -> str:
    red, green, blue = (a + share * (b - a) for a, b in zip(to_rgb(colour), to_rgb(other), strict=True))
    return to_hex((red, green, blue))


def _colours(names: list[str]) -> list[str]:
    """Named classes choose first. The rest keep the colour of their index or, if it is taken, get a spare."""
    unclaimed = dict(NAMED)
    chosen = [unclaimed.pop(name.lower(), None) for name in names]
    claimed = set(chosen)
    usual = [_nth_colour(index) for index in range(len(names))]
    spares = (colour for colour, own in zip(usual, chosen, strict=True) if own and colour not in claimed)
    return [
        own or (next(spares) if colour in claimed else colour)
        for colour, own in zip(usual, chosen, strict=True)
    ]


def _nth_colour(index: int) -> str:
    lap, place = divmod(index, len(COLOURS))
    return blend(COLOURS[place], *SHADES[(lap - 1) % len(SHADES)]) if lap else COLOURS[place]
