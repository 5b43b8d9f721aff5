"""Round numbers along an axis. Decimal arithmetic keeps their labels exact at any scale."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import count
from math import ceil, floor

MOST_DIGITS = 6  # labels that would need more are given relative to an offset


@dataclass(frozen=True)
class Scale:
    low: Decimal
    high: Decimal

    @property
    def offset(self) -> Decimal:
        """What to add to each label: 0, except in a window that is narrow and far from the origin."""
        power = (self.high - self.low).adjusted()
        if max(abs(self.low), abs(self.high)).adjusted() - power + 2 <= MOST_DIGITS:
            return Decimal(0)
        return _rounded((self.low + self.high) / 2, power + 2)

    @property
    def note(self) -> str:
        """The offset, as the axis shows it."""
        return "+" * (self.offset > 0) + _spell([self.offset])[0] if self.offset else ""

    def ticks(self, most: float) -> dict[float, str]:
        """Labels by their share of the way along the axis: at least two, and else at most `most` steps."""
        span, offset = self.high - self.low, self.offset
        least = span / Decimal(most)
        steps = (Decimal(digit).scaleb(power) for power in count(least.adjusted()) for digit in (1, 2, 5))
        step = next(step for step in steps if step >= least)
        slack = span / 10**9  # a bound of 0.1 is not quite one tenth
        first, last = ceil((self.low - slack) / step), floor((self.high + slack) / step)
        if last <= first:
            return self.ticks(1.5 * most)
        values = [index * step for index in range(first, last + 1)]
        shares = [float((value - self.low) / span) for value in values]
        return dict(zip(shares, _spell([value - offset for value in values]), strict=True))

    def label(self, value: float) -> str:
        """Any value on the axis, to about a thousandth of its length."""
        return _spell([_rounded(Decimal(value) - self.offset, (self.high - self.low).adjusted() - 3)])[0]


def _rounded(value: Decimal, power: int) -> Decimal:
    return Decimal(round(value.scaleb(-power))).scaleb(power)


def _spell(values: list[Decimal]) -> list[str]:
    """All with the same decimals or, where that saves many zeros, all with exponents."""
    values = [value.normalize() for value in values]
    decimals = max(len(f"{value:f}".partition(".")[2]) for value in values)
    plain = [f"{value:.{decimals}f}" for value in values]
    short = [f"{value:e}".replace("e+", "e") if value else "0" for value in values]
    saved = max(map(len, plain)) - max(map(len, short))
    return [label.replace("-", "−") for label in (short if saved > 3 else plain)]
