"""Random and fitted models against the oracle. Prints each fault, and the counts for each family."""

import argparse
import sys
from collections import Counter
from functools import partial

from bayes_boundary import heap
from bayes_boundary.api.problems import RefusalError
from tests.support.fits import fitted
from tests.support.models import awkward, brink, tied
from tests.support.oracle import NeedleOracle
from tests.support.trials import (
    NotTracedError,
    try_boundary,
    try_contour,
    try_fitted_risk,
    try_regions,
    try_risk,
)

GEOMETRY = {"boundary": try_boundary, "regions": try_regions, "contour": try_contour}
RANDOM_TRIALS = GEOMETRY | {"risk": try_risk}
FITTED_TRIALS = {name: partial(trial, oracle=NeedleOracle) for name, trial in GEOMETRY.items()}
FAMILIES = {
    "awkward": (awkward, RANDOM_TRIALS),
    "tied": (tied, RANDOM_TRIALS),
    "brink": (brink, RANDOM_TRIALS),
    "fitted": (fitted, FITTED_TRIALS | {"risk": try_fitted_risk}),
}
MAX_REFUSED_FITS = 0.005


def outcome(family, seed):
    """The worst that happens to one model: right, refused or wrong. A sampled risk counts as refused."""
    make_request, trials = FAMILIES[family]
    request, worst = make_request(seed), "right"
    for name, trial in trials.items():
        try:
            trial(**request)
        except Exception as fault:
            declined = isinstance(fault, RefusalError | NotTracedError)
            worst = "refused" if declined and worst != "wrong" else "wrong"
            print(f"{family}({seed}), {name}: {fault!r:.240}", flush=True)
    return worst


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", help=" ".join(FAMILIES))
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1000, help="models in each family")
    options = parser.parse_args()
    heap.configure()
    failed = False
    for family in options.families or FAMILIES:
        counts = Counter(outcome(family, options.first + index) for index in range(options.count))
        print(
            f"{family}: {counts['right']} right, {counts['refused']} refused, {counts['wrong']} wrong",
            flush=True,
        )
        may_refuse = MAX_REFUSED_FITS * options.count if family == "fitted" else 0
        failed |= counts["wrong"] > 0 or counts["refused"] > may_refuse
    return failed


if __name__ == "__main__":
    sys.exit(main())
