"""Random models against the oracle: python -m tests.benchmarks.sweep [FIRST [COUNT]]."""

import sys
import time
from itertools import product

from tests.support.models import awkward, brink, tied
from tests.support.trials import try_boundary, try_contour, try_regions, try_risk


def main(first=0, count=2000):
    failed, started = set(), time.monotonic()
    for seed in range(first, first + count):
        for family, trial in product(
            (awkward, tied, brink), (try_boundary, try_regions, try_contour, try_risk)
        ):
            try:
                trial(**family(seed))
            except Exception as fault:
                failed.add(seed)
                print(f"{family.__name__}({seed}), {trial.__name__}: {fault!r:.200}", flush=True)
    print(f"{count - len(failed)} passed, {len(failed)} failed, in {time.monotonic() - started:.0f} s")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
