"""The fonts that set a picture's text: matplotlib's own, and the system's for characters that it lacks."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from matplotlib.font_manager import findfont, findSystemFonts, fontManager, get_font
from matplotlib.ft2font import FT2Font

MAIN_FAMILY = "DejaVu Sans"
# This font has a box for every character. matplotlib warns when it falls back on it unasked.
LAST_RESORT = "Last Resort High-Efficiency"
KANA = re.compile("[\u3040-\u30ff]")


def families_for(text: str) -> list[str]:
    """Return the font families that set the text, in the order in which each character tries them."""
    missing = _lacking(get_font(findfont(MAIN_FAMILY)), set(text) - {"\n"})
    if not missing:
        return ["sans-serif"]
    installed = _installed_families()
    chosen = []
    for family in _by_preference(installed, text):
        with suppress(OSError):  # The font may have been removed since it was listed.
            path, face_index = installed[family]
            left = _lacking(FT2Font(path, face_index=face_index), missing)
            if left != missing:
                chosen.append(family)
            missing = left
        if not missing:
            return [MAIN_FAMILY, *chosen, "sans-serif"]
    return [MAIN_FAMILY, *chosen, "sans-serif", LAST_RESORT]


def _by_preference(families: Iterable[str], text: str) -> list[str]:
    """Return the families with those first that look most like the main one, and suit the text's language."""
    # Chinese and Japanese draw some shared characters differently, and Noto has a family for each.
    region = " JP" if KANA.search(text) else " SC"
    return sorted(families, key=lambda name: ("Sans" not in name, "Mono" in name, region not in name))


def _lacking(font: FT2Font, characters: set[str]) -> set[str]:
    return {character for character in characters if not font.get_char_index(ord(character))}


@cache
def _installed_families() -> dict[str, tuple[str, int]]:
    """Return the file and face of each family's regular font, in the order of their names."""
    # matplotlib keeps its list of fonts on disk, and never looks for those installed since.
    for path in sorted(set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}):
        with suppress(OSError, RuntimeError):  # Bitmap fonts, such as colour emoji, cannot be used.
            fontManager.addfont(path)
    return {
        font.name: (font.fname, font.index)
        for font in sorted(fontManager.ttflist, key=lambda font: (font.name, font.fname))
        if font.style == "normal" and font.weight == 400 and font.name != LAST_RESORT
    }
