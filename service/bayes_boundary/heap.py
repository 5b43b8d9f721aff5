"""Steering glibc's allocator. With any other C library these do nothing."""

import ctypes
import mmap
import platform
from pathlib import Path

GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # from malloc.h
RESTING_BYTES = 200e6  # about what a worker takes with every library loaded


def configure() -> None:
    if GLIBC:
        # Each thread would get a heap of its own, and only the first can be handed back whole.
        GLIBC.mallopt(M_ARENA_MAX, 1)
        # Working arrays reuse the heap. Fresh pages for each would cost more than the arithmetic on them.
        GLIBC.mallopt(M_MMAP_THRESHOLD, 8 << 20)
        GLIBC.mallopt(M_TRIM_THRESHOLD, 24 << 20)


def release() -> None:
    """Hand back the freed pieces of a large answer, or the next request's arrays would come on top."""
    if GLIBC and int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE > RESTING_BYTES:
        GLIBC.malloc_trim(0)
