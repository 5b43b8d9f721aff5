"""How a caller bounds a computation: its memory by chunks and caps, and its time by checkpoints."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import numpy as np

from .errors import TooManyCellsError, TooMuchWorkError

CHUNK = 1 << 15  # Speed only: a few working arrays of this many numbers fit the cache.
BUFFER_SIZE = 256  # Speed only: with larger buffers, numpy copies what it broadcasts.


@dataclass(frozen=True)
class Budget:
    max_cells: int = 1_000_000
    max_draws: int = 1 << 26
    checkpoint: Callable[[], None] = lambda: None  # It raises to stop the work.
    max_work: float = math.inf  # in density evaluations


_budget = ContextVar("budget", default=Budget())  # noqa: B039 (frozen)
current = _budget.get
_work_left = ContextVar("work_left", default=math.inf)


@contextmanager
def spending(budget: Budget) -> Iterator[None]:
    """Run the engine within this budget. Arithmetic that overflows raises `FloatingPointError`."""
    token = _budget.set(budget)
    try:
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            np.setbufsize(BUFFER_SIZE)
            yield
    finally:
        _budget.reset(token)


@contextmanager
def metered(share: float) -> Iterator[None]:
    """Give up on the block once it has spent this share of the budget's work.

    No estimate foretells the work of tracing, so it is counted as it goes.
    """
    token = _work_left.set(share * current().max_work)
    try:
        yield
    finally:
        _work_left.reset(token)


def spend(work: float) -> None:
    """Count this many density evaluations, at a checkpoint."""
    current().checkpoint()
    if (left := _work_left.get() - work) < 0:
        raise TooMuchWorkError
    _work_left.set(left)


def require_cells(count: int) -> None:
    """Refuse to hold more cells, arcs or intervals than the budget allows."""
    if count > current().max_cells:
        raise TooManyCellsError


def chunks(count: int, width: int = 1, at_least: int = 1) -> Iterator[slice]:
    """Yield slices over `count` rows of `width` numbers each, with a checkpoint before every one."""
    step = max(at_least, CHUNK // max(width, 1))
    for start in range(0, count, step):
        current().checkpoint()
        yield slice(start, min(start + step, count))
