"""Maths between dollar signs, which matplotlib's mathtext sets."""

import re
import threading
from contextlib import AbstractContextManager, nullcontext

from matplotlib.cbook import is_math_text
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser

from ..engine import budget
from .fonts import MAIN_FAMILY, families_for

MEASURING_SIZE = 100  # points
MAX_FORMULA_HEIGHT = 10  # in font sizes
FORMULA = r"(?<!\\)\$.+?(?<!\\)\$"

# matplotlib has one parser of maths for all threads. Whatever may use it holds this lock.
_MATH_LOCK = threading.RLock()


def math_lock(needed: bool) -> AbstractContextManager[object]:
    """Return the lock to hold while a picture is laid out and drawn, if it may have maths."""
    return _MATH_LOCK if needed else nullcontext()


class MathError(Exception):
    """A formula that cannot be set."""


def checked_math(text: str) -> str:
    """Return the text with dollar signs escaped on lines where they do not pair up, or raise `MathError`.

    Such texts can be joined, and broken between formulas, without making a formula that was not meant.
    """
    lines = [line if is_math_text(line) else re.sub(r"(?<!\\)\$", r"\\$", line) for line in text.split("\n")]
    for line in filter(is_math_text, lines):
        for part in (line, *re.findall(FORMULA, line)):
            math_width(part)
    return "\n".join(lines)


def math_families(text: str) -> list[str]:
    """Return fonts for the words around formulas. matplotlib tries only the first, so a fallback leads."""
    return [family for family in families_for(text) if family != MAIN_FAMILY]


def math_width(text: str) -> float:
    """Return the width in font sizes, or raise `MathError`."""
    budget.current().checkpoint()
    font = FontProperties(family=math_families(text), size=MEASURING_SIZE)
    try:
        with _MATH_LOCK:
            box = MathTextParser("path").parse(text, 72, font)
    except ValueError as error:  # The last line of its message has the cause.
        raise MathError(re.sub(r"^\w+: |\s*\(at char.*", "", str(error).strip().splitlines()[-1])) from None
    except RuntimeError:
        raise MathError("It is too large, or nested too deeply") from None
    if box.width < 0 or box.height > MAX_FORMULA_HEIGHT * MEASURING_SIZE:
        raise MathError("It is too tall, or has a negative width")
    return float(box.width / MEASURING_SIZE)
