"""Fitting the caller's text into the room that a picture has for it.

matplotlib wraps only at spaces and at the figure's edge, and never shortens.
"""

import re
from bisect import bisect_right
from itertools import accumulate

from matplotlib.cbook import is_math_text
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ft2font import LoadFlags
from matplotlib.text import Text

from .fonts import families_for
from .formulas import FORMULA, MEASURING_SIZE, math_families, math_width

LINE_HEIGHT = 1.2  # in font sizes
SHRINKAGES = (1, 0.85, 0.7)  # the sizes that a long text tries, before it is shortened
ELLIPSIS = "…"


class Typesetter:
    """Measures and breaks the texts of one picture. Sizes and widths are in points."""

    def __init__(self, all_text: str, mathtext: bool) -> None:
        self.families = families_for(all_text)
        self.mathtext = mathtext
        self.whole_texts: dict[str, str] = {}  # of those that were wrapped or shortened, by their ids in SVG
        self._fonts = [get_font(findfont(FontProperties(family=[family]))) for family in self.families]
        self._widths: dict[str, float] = {"\n": 0}

    def set(self, artist: Text, whole: str, shown: str, size: float) -> None:
        """Give the artist what is shown of a text, in fonts that have its characters."""
        families = math_families(shown) if self.mathtext and is_math_text(shown) else self.families
        artist.set(text=shown, fontfamily=families, fontsize=size, parse_math=self.mathtext)
        if shown != whole:
            name = f"whole-{len(self.whole_texts)}"
            artist.set_gid(name)
            self.whole_texts[name] = whole

    def width(self, text: str, size: float) -> float:
        """Return the width of the longest line."""
        return size * max(sum(map(self._width, self._atoms(line))) for line in text.split("\n"))

    def fit(self, artist: Text, text: str, size: float, width: float, height: float) -> None:
        """Give the artist the text wrapped into a box, in smaller type if that keeps it whole."""
        for shrinkage in SHRINKAGES:
            shrunk = shrinkage * size
            room = width / shrunk
            max_lines = max(1, int(height / (LINE_HEIGHT * shrunk)))
            lines = self._lines(text, room)
            if len(lines) <= max_lines and all(self._fitting(line, room) == len(line) for line in lines):
                break
        self.set(artist, text, self.wrap(text, shrunk, width, max_lines), shrunk)

    def wrap(self, text: str, size: float, width: float, max_lines: int) -> str:
        """Return the text with line breaks. Too long a text loses its middle, as names often end apart."""
        room = width / size
        lines = self._lines(text, room)
        while len(lines) > max_lines:
            overflow = lines.pop()
            lines[-1] += [" ", *overflow]
        return "\n".join("".join(self._shortened(line, room)) for line in lines)

    def _lines(self, text: str, room: float) -> list[list[str]]:
        """Return the atoms of each line. Lines break at a space, unless that would leave them half empty."""
        lines = []
        for paragraph in text.split("\n"):
            atoms = self._atoms(paragraph)
            while (count := max(1, self._fitting(atoms, room))) < len(atoms):
                spaces = [index for index in range(count // 2, count + 1) if atoms[index] == " "]
                end = max(spaces, default=count)
                lines.append(atoms[:end])
                atoms = atoms[end + bool(spaces) :]
            lines.append(atoms)
        return lines

    def _shortened(self, atoms: list[str], room: float) -> list[str]:
        if self._fitting(atoms, room) == len(atoms):
            return atoms
        half = (room - self._width(ELLIPSIS)) / 2
        head = self._fitting(atoms, half)
        tail = self._fitting(atoms[::-1], half)
        return [*atoms[:head], ELLIPSIS, *atoms[len(atoms) - tail :]]

    def _fitting(self, atoms: list[str], room: float) -> int:
        """Return how many of the first atoms fit in so many font sizes."""
        return bisect_right(list(accumulate(map(self._width, atoms))), room + 1e-9)

    def _atoms(self, line: str) -> list[str]:
        """Return the pieces that no break may split: characters, and whole formulas."""
        return re.findall(rf"{FORMULA}|\\\$|.", line) if self.mathtext else list(line)

    def _width(self, atom: str) -> float:
        """Return an atom's width, in font sizes."""
        if atom not in self._widths:
            self._widths[atom] = self._measure(atom.removeprefix("\\") if atom == r"\$" else atom)
        return self._widths[atom]

    def _measure(self, atom: str) -> float:
        if len(atom) > 1:
            return math_width(atom)
        font = next((font for font in self._fonts if font.get_char_index(ord(atom))), self._fonts[-1])
        font.set_size(MEASURING_SIZE, 72)
        advance = font.load_char(ord(atom), LoadFlags.NO_HINTING).linearHoriAdvance  # in 16.16 fixed point
        return advance / 2**16 / MEASURING_SIZE
