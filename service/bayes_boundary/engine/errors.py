"""The ways in which the engine declines to answer."""


class EngineError(Exception):
    """A computation cannot keep its promises, and so gives no answer."""


class PrecisionError(EngineError):
    """The answer lies beyond what float64 can tell apart."""


class TooAlikeError(PrecisionError):
    """The margin between two decisions is lost in rounding."""

    def __init__(self, first: int, second: int) -> None:
        super().__init__(
            f"Classes {first} and {second} tie to within the rounding of float64 over a stretch, so their "
            "boundary cannot be placed. If they share a component but for its last digits, round the means "
            "and covariances to 12 digits. If you gave bounds, bring them nearer to the model's size."
        )


class TooMuchWorkError(EngineError):
    """A metered computation has spent its work."""


class TooManyCellsError(EngineError):
    """The proof needs more cells than the budget has."""
