"""Measuring and wrapping text, in the font that matplotlib ships, so that no installed font matters."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path

from matplotlib import get_data_path
from matplotlib.font_manager import get_font
from matplotlib.ft2font import LoadFlags

FONT = Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
LEADING = 1.25  # from one baseline to the next, in font sizes
MISSING = "□"  # about as wide as the East Asian characters that it most often stands for
ELLIPSIS = "…"
_COVERED = frozenset(map(chr, get_font(FONT).get_charmap()))


@dataclass(frozen=True)
class Block:
    """Text as it is set. The lines join up to the text, unless it had to be shortened."""

    text: str
    size: float
    lines: tuple[str, ...]

    @property
    def whole(self) -> bool:
        return "".join(self.lines) == self.text

    @property
    def width(self) -> float:
        return max((self.size * sum(map(_advance, line)) for line in self.lines), default=0)

    @property
    def height(self) -> float:
        return LEADING * self.size * len(self.lines)


def drawable(text: str) -> str:
    """With a box for each character that the font lacks, about which matplotlib would warn."""
    return "".join(character if character in _COVERED else MISSING for character in text)


def single(text: str, size: float) -> Block:
    return Block(text, size, (text,))


def wrap(text: str, size: float, width: float, most_lines: int) -> Block:
    """Broken at spaces if it can be. Too long a text loses its middle, as names often differ at the end."""
    room, rest = width / size, text
    lines: list[str] = []
    while rest:
        count = max(1, _fitting(rest, room))
        if count < len(rest) and len(lines) + 1 >= most_lines:
            half = (room - _advance(ELLIPSIS)) / 2
            head, tail = _fitting(rest, half), _fitting(rest[::-1], half)
            return Block(text, size, (*lines, rest[:head] + ELLIPSIS + rest[len(rest) - tail :]))
        if count < len(rest):
            count = rest.rfind(" ", count // 2, count) + 1 or count
        lines.append(rest[:count])
        rest = rest[count:]
    return Block(text, size, tuple(lines))


def fit(text: str, size: float, width: float, most_lines: int) -> Block:
    """Wrapped, and in smaller type if that keeps it whole."""
    for scale in (1, 0.85, 0.7):
        if (block := wrap(text, scale * size, width, most_lines)).whole:
            break
    return block


def _fitting(text: str, room: float) -> int:
    return bisect_right(list(accumulate(map(_advance, text))), room + 1e-9)


def _advance(character: str) -> float:
    """A character's width, in font sizes."""
    return _glyph_advance(character if character in _COVERED else MISSING)


@cache
def _glyph_advance(character: str) -> float:
    font = get_font(FONT)  # each thread has its own
    font.set_size(100, 72)
    return font.load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100
