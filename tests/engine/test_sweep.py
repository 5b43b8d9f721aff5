import pytest

from tests.support.models import awkward
from tests.support.trials import try_boundary, try_contour, try_regions, try_risk

TRIALS = [try_boundary, try_regions, try_contour, try_risk]
FOUND_BY_THE_SWEEP = {
    "a junction on a needle thinner than the tolerance": (18, try_boundary),
    "a strip that tapers for ever": (63, try_boundary),
    "two strips that taper for ever": (67, try_regions),
    "gaps where strips end": (2111, try_risk),
    "boundaries that meet at a tangent": (2963, try_risk),
    "hundreds of junctions on needles": (182, try_risk),
    "a junction in the blur of a crossing": (2255, try_risk),
    "a hairline ring thinned to a triangle": (922, try_boundary),
    "a junction on a crossing": (1123, try_risk),
}


@pytest.mark.parametrize("trial", TRIALS)
@pytest.mark.parametrize("seed", [0, 1, 3, 4, 5, 6, 7, 8, 9, 11, 14, 15])
def test_awkward_models_keep_every_promise(seed, trial):
    trial(**awkward(seed))


@pytest.mark.parametrize(("seed", "trial"), FOUND_BY_THE_SWEEP.values(), ids=FOUND_BY_THE_SWEEP)
def test_hard_kinds_keep_every_promise(seed, trial):
    trial(**awkward(seed))
