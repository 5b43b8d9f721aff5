"""Sampled figures with 99.9% bounds, and the loop that draws until those bounds are small enough."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Protocol, Self

import numpy as np
from scipy.special import stdtrit

from .. import budget
from ..errors import EngineError
from ..numerics.arrays import Floats
from .rounding import MIN_MASS

type Kind = Literal["absolute", "relative"]

FAILURE_RATE = 1e-3  # Promise: how often a bound may fail. Half is for the noise, and half for the unseen.
LOOKS = 3  # Promise: sampling stops when a bound looks small, so the interval allows for this many tries.
BATCH = 4096  # Speed only: samplers draw in whole batches of this many points.
MIN_BOUND = 1e-250  # float64 guard: no goal asks for less, since rarer figures come too near underflow.
GOAL_MARGIN = 0.999  # Promise: a goal leaves this much room for the rounding that is added afterwards.
DEFAULT_WORK_SHARE = 0.5  # Speed only: of the work limit, for goals that the caller did not ask for.
MIN_GAIN = 0.8  # Speed only: a default bound out of reach is pursued while it could fall to this share.
QUOTE_MARGIN = 1.5  # Promise: a bound that is quoted as within reach allows for the noise of a first batch.
PILOT_QUOTE_MARGIN = 3.5  # Promise: it must allow for more if the batch came from part of the model.


@dataclass(frozen=True)
class Accuracy:
    """What a sampled answer aims for, and what it may spend."""

    absolute: float = 1e-3
    relative: float = 0.01
    seed: int = 0
    max_work: float = 2.5e9  # density evaluations
    # A bound of these kinds that is out of reach is an error. For any other, the answer has what was reached.
    required: frozenset[Kind] = frozenset()


class OutOfReachError(EngineError):
    """A required bound needs more draws or work than the budget has."""

    def __init__(self, kind: Kind, bound: float, value: float) -> None:
        super().__init__(f"The least bound within reach is about {bound:.1e}.")
        self.kind = kind
        self.bound = bound
        self.value = value


@dataclass(frozen=True)
class Estimate:
    """A mean over draws of bounded weight, with the three parts of its bound."""

    value: float
    noise: float  # Student's interval over independent replicates
    unseen: float  # the most that a region which no draw has hit could hold
    bias: float = 0.0  # what no number of draws removes

    @classmethod
    def from_replicates(cls, replicates: Floats, draws: int, max_weight: float) -> Self:
        """Return the mean of the replicates, to which no single draw gave more than `max_weight`."""
        noise = float(student_bound(replicates))
        return cls(float(replicates.mean()), noise, max_weight * unseen_share(draws))

    @property
    def bound(self) -> float:
        return self.noise + self.unseen + self.bias

    def bound_after(self, growth: float, rate: float = 0.5) -> float:
        """Return the bound to expect from `growth` times the draws, if noise falls as growth⁻ʳᵃᵗᵉ."""
        return self.noise / math.pow(growth, rate) + self.unseen / growth + self.bias

    def scaled(self, factor: float) -> Self:
        """Return the estimate of this figure times a positive factor."""
        return type(self)(factor * self.value, factor * self.noise, factor * self.unseen, factor * self.bias)

    def plus(self, value: float, bias: float = 0.0) -> Self:
        """Return the estimate of this figure plus a known one."""
        return replace(self, value=self.value + value, bias=self.bias + bias)


def student_bound(replicates: Floats, figures: int = 1) -> Floats:
    """Return the half-width of Student's interval along axis 0, wide enough for so many figures at once."""
    count = len(replicates)
    quantile = -stdtrit(count - 1, FAILURE_RATE / 4 / LOOKS / figures)
    scale = np.maximum(abs(replicates).max(axis=0), MIN_MASS)  # The squares of rare masses would underflow.
    bound: Floats = quantile * scale * (replicates / scale).std(axis=0, ddof=1) / math.sqrt(count)
    return bound


def unseen_share(draws: int, figures: int = 1) -> float:
    """Return the most probability that a region can have, and yet plausibly be missed by every draw."""
    return math.log(2 * figures / FAILURE_RATE) / draws


class Sampler(Protocol):
    @property
    def draws(self) -> int: ...

    @property
    def work_per_draw(self) -> float:
        """In density evaluations."""
        ...

    @property
    def best_rate(self) -> float:
        """The power of the draws by which the noise falls, at best."""
        ...

    def draw_batch(self) -> None: ...


class Goal[S](NamedTuple):
    """A figure that a sampler estimates, and the kind of bound that it must meet."""

    estimate: Callable[[S], Estimate]
    kind: Kind

    def allowed(self, accuracy: Accuracy, value: float) -> float:
        """Return the largest bound that meets the goal, for a figure of this value."""
        bound = accuracy.absolute if self.kind == "absolute" else accuracy.relative * value
        return max(GOAL_MARGIN * bound, MIN_BOUND)

    def without_bias(self) -> Goal[S]:
        """Return the same goal, for the part of the bound that draws can remove."""
        return Goal(lambda sampler: replace(self.estimate(sampler), bias=0.0), self.kind)


def pursue[S: Sampler](samplers: Sequence[S], goals: Sequence[Goal[S]], accuracy: Accuracy) -> None:
    """Draw until some sampler meets each goal, or the work is spent. Each has drawn a first batch."""
    # Required goals come first, so that one out of reach is refused at once.
    goals = sorted(goals, key=lambda goal: goal.kind not in accuracy.required)
    while step := next(filter(None, (_next_step(samplers, goal, accuracy) for goal in goals)), None):
        sampler, batches = step
        for _ in range(batches):
            budget.current().checkpoint()
            sampler.draw_batch()


def require_within_reach[S: Sampler](
    samplers: Sequence[S], goals: Sequence[Goal[S]], accuracy: Accuracy
) -> None:
    """Raise if the noise of the first batches puts a required goal out of reach, whatever their bias."""
    for goal in goals:
        if goal.kind in accuracy.required:
            _next_step(samplers, goal.without_bias(), accuracy, PILOT_QUOTE_MARGIN)


def _next_step[S: Sampler](
    samplers: Sequence[S], goal: Goal[S], accuracy: Accuracy, quote_margin: float = QUOTE_MARGIN
) -> tuple[S, int] | None:
    """Return the sampler to extend for this goal and by how many batches, or None if it is met or spent."""
    estimates = [goal.estimate(sampler) for sampler in samplers]
    best = min(estimates, key=lambda estimate: estimate.bound)
    allowed = goal.allowed(accuracy, best.value)
    if best.bound <= allowed:
        return None

    required = goal.kind in accuracy.required
    spent = sum(sampler.draws * sampler.work_per_draw for sampler in samplers)
    work_left = accuracy.max_work * (1 if required else DEFAULT_WORK_SHARE) - spent

    def bounds_after(work: float, at_best: bool = False) -> list[float]:
        return [
            estimate.bound_after(
                1 + _batches_for(sampler, work) * BATCH / sampler.draws, sampler.best_rate if at_best else 0.5
            )
            for sampler, estimate in zip(samplers, estimates, strict=True)
        ]

    # The sampler to use is the first to reach the goal as the work grows, or else the best at the limit.
    for work in work_left / 4.0 ** np.arange(8, -1, -1):
        bounds = bounds_after(work)
        if min(bounds) <= allowed:
            break
    sampler = samplers[int(np.argmin(bounds))]
    batches = _batches_for(sampler, work_left)
    hopeless = min(bounds_after(work_left, at_best=True)) > goal.allowed(accuracy, best.value + best.bound)
    if required and (hopeless or not batches):
        raise OutOfReachError(goal.kind, quote_margin * min(bounds_after(work_left)), best.value)
    if min(bounds) > max(allowed, MIN_GAIN * best.bound) and not required:
        return None
    # Sobol points are most even in powers of two, and few looks at the bound keep it honest.
    return (sampler, min(batches, sampler.draws // BATCH)) if batches else None


def _batches_for(sampler: Sampler, work: float) -> int:
    """Return how many more batches this much work buys, within the budget's draws."""
    draws = min(work / sampler.work_per_draw, budget.current().max_draws - sampler.draws)
    return max(0, int(draws / BATCH))
