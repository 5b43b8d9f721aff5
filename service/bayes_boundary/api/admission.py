"""Who computes when. Small and large requests have a lane each, so that neither waits for the other."""

import asyncio
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect
from starlette.types import Receive

from .. import heap
from ..settings import PREFIX, Limits
from .problems import RefusalError, unavailable

Result = TypeVar("Result")

QUICK_SENDERS = 8  # answers of over a megabyte on their way out
QUICK_BYTES = 256 << 10
QUICK_COST = 2e7  # density evaluations: some tens of milliseconds
QUICK_SECONDS = 0.15  # of CPU, after which a request that looked small starts again in the heavy lane


class TooHeavyError(Exception):
    """The request does not belong in the quick lane."""


@dataclass(frozen=True)
class Turn:
    """What work on a thread knows of its lane. Both calls raise when the work must stop."""

    checkpoint: Callable[[], None]
    most_cost: float

    def announce(self, cost: float) -> None:
        if cost > self.most_cost:
            raise TooHeavyError


class Places:
    """A bounded number of them. Only the event loop takes and frees them."""

    def __init__(self, count: int, reason: str) -> None:
        self.free, self.reason = count, reason

    @contextmanager
    def take(self) -> Iterator[None]:
        if not self.free:
            raise unavailable(f"The service is busy: {self.reason}. Try again.")
        self.free -= 1
        try:
            yield
        finally:
            self.free += 1


class Admission:
    """A worker's threads, and the places to compute, wait or send in."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        # Two threads of small numpy calls get less done than one: they pass the GIL back and forth.
        self.quick_threads = ThreadPoolExecutor(1, "quick")
        self.heavy_threads = ThreadPoolExecutor(limits.heavy_threads, "heavy")
        self.quick_places = Places(1 + limits.quick_queue, f"its queue is full ({PREFIX}QUICK_QUEUE)")
        self.heavy_places = Places(
            limits.heavy_threads + limits.heavy_queue, f"its queue is full ({PREFIX}HEAVY_QUEUE)"
        )
        self.sending_places = Places(QUICK_SENDERS, "too many large answers are waiting to be read")

    @contextmanager
    def ticket(self) -> Iterator["Ticket"]:
        with ExitStack() as held:
            yield Ticket(self, held)


@dataclass
class Ticket:
    """One request's way through. It starts as quick, and turns heavy as soon as anything shows that it is."""

    admission: Admission
    held: ExitStack
    heavy: bool = False

    def weigh(self, body_bytes: int) -> None:
        if body_bytes > QUICK_BYTES:
            self._turn_heavy()

    async def run(self, work: Callable[[Turn], Result], receive: Receive) -> Result:
        """Off the event loop. With the body read, `receive` returns only when the caller hangs up."""
        deadline = time.monotonic() + self.admission.limits.deadline_seconds
        if not self.heavy:
            with suppress(TooHeavyError):
                return await self._run_quick(work, deadline)
        self._turn_heavy()
        return await self._run_heavy(work, deadline, receive)

    def hold_while_sending(self, answer_bytes: int) -> None:
        """An answer of megabytes can be quick to compute, and stays in memory until it has been read."""
        if answer_bytes > 4 * QUICK_BYTES and not self.heavy:
            self.held.enter_context(self.admission.sending_places.take())

    def _turn_heavy(self) -> None:
        if not self.heavy:
            self.held.enter_context(self.admission.heavy_places.take())
            self.held.callback(self.admission.heavy_threads.submit, heap.release)
            self.heavy = True

    async def _run_quick(self, work: Callable[[Turn], Result], deadline: float) -> Result:
        def timed() -> Result:
            enough = time.thread_time() + QUICK_SECONDS

            def checkpoint() -> None:
                if time.monotonic() > deadline:
                    raise self._out_of_time()
                if time.thread_time() > enough:
                    raise TooHeavyError

            return work(Turn(checkpoint, QUICK_COST))

        with self.admission.quick_places.take():
            return await asyncio.get_running_loop().run_in_executor(self.admission.quick_threads, timed)

    async def _run_heavy(self, work: Callable[[Turn], Result], deadline: float, receive: Receive) -> Result:
        abandoned = False

        def checkpoint() -> None:
            if abandoned:
                raise ClientDisconnect

        turn = Turn(checkpoint, float("inf"))
        result = asyncio.get_running_loop().run_in_executor(self.admission.heavy_threads, work, turn)
        hang_up = asyncio.ensure_future(receive())
        either: list[asyncio.Future[Any]] = [result, hang_up]
        try:
            await asyncio.wait(either, timeout=deadline - time.monotonic(), return_when="FIRST_COMPLETED")
            if result.done():
                return result.result()
            raise ClientDisconnect if hang_up.done() else self._out_of_time()
        finally:
            abandoned = True
            result.cancel()
            hang_up.cancel()

    def _out_of_time(self) -> RefusalError:
        seconds = self.admission.limits.deadline_seconds
        return unavailable(
            f"Out of time after {seconds:g} s (deadline_seconds). "
            f"Ask for less, or raise {PREFIX}DEADLINE_SECONDS."
        )
