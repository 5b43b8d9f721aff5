"""Numbers as print has them."""

import re
from math import floor, inf, log10

SCORE_DIGITS = 3  # significant ones, where the uncertainty allows
_SUPERSCRIPTS = str.maketrans("0123456789−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


def with_powers(text: str) -> str:
    """Return the text with its numbers as print has them: 2×10⁻⁹ for 2e-09."""
    return re.sub(
        r"e\+?(−?)0*(\d+)",
        lambda power: "×10" + (power[1] + power[2]).translate(_SUPERSCRIPTS),
        text.replace("-", "−"),
    )


def typeset_number(value: float, digits: int = 15) -> str:
    """Return a number to at most so many significant digits. Adding 0 turns −0 into 0."""
    return with_powers(f"{value + 0.0:.{digits}g}")


def rounded(value: float, uncertainty: float) -> str:
    """Return a figure to three significant digits, with its uncertainty if that reaches the last of them."""
    shown = with_powers(f"{value:#.{SCORE_DIGITS}g}".replace(".e", "e").removesuffix(".")) if value else "0"
    last_place = 10.0 ** (floor(log10(abs(value))) + 1 - SCORE_DIGITS) if value else inf
    return shown if uncertainty <= last_place else f"{shown} ± {with_powers(f'{uncertainty:.1g}')}"
