"""Who computes when. Small and large requests have a lane each, so that neither waits for the other."""

import asyncio
import ctypes
import mmap
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect
from starlette.types import Receive

from ..settings import PREFIX, Limits
from .problems import RefusalError, unavailable

Result = TypeVar("Result")

QUICK_THREADS = 2
QUICK_BYTES = 256 << 10
QUICK_COST = 2e7  # density evaluations: some tens of milliseconds
QUICK_SECONDS = 0.15  # of CPU, after which a request that looked small starts again in the heavy lane
RESTING_BYTES = 200e6  # about what a worker takes with every library loaded


class TooHeavyError(Exception):
    """The request does not belong in the quick lane."""


class Lane:
    """Threads, and a bounded number of places to compute or wait in. Only the event loop counts them."""

    def __init__(self, name: str, threads: int, queue: int) -> None:
        self.name, self.free = name, threads + queue
        self.threads = ThreadPoolExecutor(threads, thread_name_prefix=name)

    @contextmanager
    def place(self) -> Iterator[None]:
        if not self.free:
            raise unavailable(
                f"The service is busy: its queue is full ({PREFIX}{self.name.upper()}_QUEUE). Try again."
            )
        self.free -= 1
        try:
            yield
        finally:
            self.free += 1


class HeavyLane(Lane):
    @contextmanager
    def place(self) -> Iterator[None]:
        with super().place():
            try:
                yield
            finally:
                self.threads.submit(_release_memory)


def _release_memory() -> None:
    """glibc keeps the freed pieces of a large answer, and the next request's arrays would come on top."""
    with suppress(OSError, AttributeError):  # not Linux, or not glibc
        if int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE > RESTING_BYTES:
            ctypes.CDLL(None).malloc_trim(0)


class Admission:
    """Runs work off the event loop. The work is given a checkpoint, which raises when it must stop."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.quick = Lane("quick", QUICK_THREADS, limits.quick_queue)
        self.heavy = HeavyLane("heavy", limits.heavy_threads, limits.heavy_queue)

    async def run_quick(self, work: Callable[[Callable[[], None]], Result], deadline: float) -> Result:
        def timed() -> Result:
            enough = time.thread_time() + QUICK_SECONDS

            def checkpoint() -> None:
                if time.monotonic() > deadline:
                    raise self._out_of_time()
                if time.thread_time() > enough:
                    raise TooHeavyError

            return work(checkpoint)

        with self.quick.place():
            return await asyncio.get_running_loop().run_in_executor(self.quick.threads, timed)

    async def run_heavy(
        self, work: Callable[[Callable[[], None]], Result], deadline: float, receive: Receive
    ) -> Result:
        """The caller holds a heavy place. With the body read, `receive` returns only on a hang-up."""
        abandoned = False

        def checkpoint() -> None:
            if abandoned:
                raise ClientDisconnect

        result = asyncio.get_running_loop().run_in_executor(self.heavy.threads, work, checkpoint)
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
        seconds = self.limits.deadline_seconds
        return unavailable(
            f"Out of time after {seconds:g} s (deadline_seconds). "
            f"Ask for less, or raise {PREFIX}DEADLINE_SECONDS."
        )
