"""Simultaneous perturbation stochastic approximation, on options scaled to 0..1."""

import random
from collections.abc import Sequence
from typing import NamedTuple

STEP_DECAY, PERTURBATION_DECAY = 0.602, 0.101  # Spall's exponents
LAST_PERTURBATION = 0.15
LAST_STEP = 0.003  # a won round, in a tuning of REFERENCE_ROUNDS
REFERENCE_ROUNDS = 3000
AVERAGED_SHARE = 0.25


class Trial(NamedTuple):
    """Two points to play against each other."""

    plus: list[float]
    minus: list[float]


class Spsa:
    """`grids` holds, for each whole-number option, how many steps its range has; 0 for a fraction."""

    def __init__(
        self, start: Sequence[float], grids: Sequence[int], steps: int, rounds: int, seed: int
    ) -> None:
        self._point = list(start)
        self._grids = grids
        self._steps = steps
        # A short tuning must stride further to get anywhere.
        self._last_step = LAST_STEP * max(1.0, REFERENCE_ROUNDS / rounds) ** 0.75
        self._chance = random.Random(seed)
        self._trials = self._updates = self._averaged = 0
        self._sums = [0.0] * len(start)

    @property
    def best(self) -> list[float]:
        """The mean of the last quarter's points, which is steadier than the last point."""
        return [total / self._averaged for total in self._sums] if self._averaged else list(self._point)

    def trial(self) -> Trial:
        self._trials += 1
        perturbation = LAST_PERTURBATION * (self._steps / self._trials) ** PERTURBATION_DECAY
        trial = Trial([], [])
        for value, grid in zip(self._point, self._grids, strict=True):
            sign, dither = (1 if self._chance.random() < 0.5 else -1), self._chance.random()
            reach = sign * max(perturbation, 0.5 / grid if grid else 0)
            for point, moved in ((trial.plus, value + reach), (trial.minus, value - reach)):
                # Rounding at random lets a whole number feel a gradient between its steps.
                point.append(_clamp((moved * grid + dither) // 1 / grid if grid else moved))
        return trial

    def update(self, trial: Trial, lead: float) -> None:
        """`lead` is the rounds that `plus` won, less those it lost."""
        self._updates += 1
        settling = self._steps / 10
        step = self._last_step * ((settling + self._steps) / (settling + self._updates)) ** STEP_DECAY
        for index, (plus, minus) in enumerate(zip(*trial, strict=True)):
            self._point[index] = _clamp(self._point[index] + step * lead * ((plus > minus) - (plus < minus)))
        if self._updates > self._steps * (1 - AVERAGED_SHARE):
            self._averaged += 1
            self._sums = [total + value for total, value in zip(self._sums, self._point, strict=True)]


def _clamp(value: float) -> float:
    return min(1.0, max(0.0, value))
