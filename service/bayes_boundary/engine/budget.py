"""How a caller bounds a computation: its memory by chunks and caps, its time by checkpoints."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

CHUNK = 1 << 15  # numbers in one working array, so that a few of them fit the cache


@dataclass(frozen=True)
class Budget:
    max_cells: int = 1_000_000
    max_draws: int = 1 << 26
    checkpoint: Callable[[], None] = lambda: None  # raises to stop the work


_budget = ContextVar("budget", default=Budget())  # noqa: B039 (frozen)
current = _budget.get


@contextmanager
def spending(budget: Budget) -> Iterator[None]:
    token = _budget.set(budget)
    try:
        yield
    finally:
        _budget.reset(token)


def chunks(count: int, width: int = 1, at_least: int = 1) -> Iterator[slice]:
    """Slices over `count` rows of `width` numbers each, with a checkpoint before every one."""
    step = max(at_least, CHUNK // max(width, 1))
    for start in range(0, count, step):
        current().checkpoint()
        yield slice(start, min(start + step, count))
