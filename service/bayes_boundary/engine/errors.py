"""The ways in which the engine declines to answer."""


class EngineError(Exception):
    """A computation that cannot keep its promises, and so gives no answer."""


class PrecisionError(EngineError):
    """The answer lies beyond what float64 can tell apart."""


class TooAlikeError(PrecisionError):
    def __init__(self, first: int, second: int) -> None:
        super().__init__(
            f"Classes {first} and {second} tie to within the rounding of float64 over a stretch, so their "
            "boundary cannot be placed. Make them either identical or further apart. If you gave bounds, "
            "bring them nearer to the size and place of the model."
        )


class TooManyCellsError(EngineError):
    """The proof needs more cells than the budget has."""


class TooManyDrawsError(EngineError):
    """The uncertainty asked for needs more draws than the budget has."""
