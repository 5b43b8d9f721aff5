"""How much memory a call takes."""

import tracemalloc


def with_peak_memory(function, *arguments):
    """The function's result, and the most bytes that it held at once."""
    tracemalloc.start()
    try:
        return function(*arguments), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
