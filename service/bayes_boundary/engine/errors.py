"""The ways in which the engine declines to answer."""


class EngineError(Exception):
    """A computation that cannot keep its promises, and so gives no answer."""


class PrecisionError(EngineError):
    """The answer lies beyond what float64 can tell apart."""


class TooManyCellsError(EngineError):
    """The proof needs more cells than the budget has."""


class TooManyDrawsError(EngineError):
    """The uncertainty asked for needs more draws than the budget has."""
