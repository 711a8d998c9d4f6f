"""SPSA on an engine's options, then a match of the result against the engine as it was."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from harness.competitions.base import Competition, Group
from harness.competitions.rounds import Rounds, half_points
from harness.competitions.series import Series
from harness.competitions.tally import Tally
from harness.entrants.entrant import Entrant
from harness.processes.faults import FORFEITS
from harness.referee.records import Result, short_hash
from harness.stats.spsa import Spsa, Trial

_FIRST_TRIAL_ROUND = 2**32  # trials are numbered apart from the validation, so they share no seed with it


class Knob(NamedTuple):
    """An option to tune. SPSA sees its range as 0 to 1."""

    key: str
    low: float
    high: float
    whole: bool
    start: float

    def share(self, value: float) -> float:
        return min(1.0, max(0.0, (value - self.low) / (self.high - self.low)))

    def value(self, share: float) -> float:
        span = self.high - self.low
        exact = self.low + share * span
        if self.whole:
            return round(exact)
        return min(self.high, max(self.low, round(exact, 3 - math.floor(math.log10(span))))) + 0.0


class Tuning(Competition):
    """Raises ValueError if there are too few openings to keep some for the validation."""

    kind = "tune"

    def __init__(
        self, base: Entrant, knobs: Sequence[Knob], rounds: Rounds, games: int, validation: int
    ) -> None:
        super().__init__([base], rounds.warnings)
        self._base, self._knobs, self._rounds = base, knobs, rounds
        # Every step starts two engines anew, so a long tuning takes a few rounds a step.
        self._rounds_a_step = max(1, min(8, games // 1500))
        self._steps = games // 2 // self._rounds_a_step
        # A step uses the results of all but this many of the latest, so that those can be played meanwhile.
        self._lag = max(4, min(16, self._steps // 50))
        self._trial_rounds = self._steps * self._rounds_a_step
        self._validation_rounds = validation // 2
        self.rated_from = 2 * self._trial_rounds
        self.most_games = self.rated_from + 2 * self._validation_rounds
        self._share_out_openings()

        start = [knob.share(knob.start) for knob in knobs]
        grids = [round(knob.high - knob.low) if knob.whole else 0 for knob in knobs]
        self._spsa = Spsa(start, grids, self._steps, self._trial_rounds, short_hash(f"tune {rounds.seed}"))
        self._trials: deque[Trial] = deque()  # handed out, and not yet learnt from
        self._leads: deque[float] = deque()  # of their rounds that have ended
        self._games = self._forfeits = 0
        self._values_differed = self._play_differed = False  # between the two sides of any trial
        self._history = Series(self._best_values())
        self._tally = Tally()

    def groups(self) -> Iterator[Group | None]:
        for step in range(self._steps):
            yield from self._learn(self._lag - 1)
            self._trials.append(trial := self._spsa.trial())
            plus, minus = self._engine("+", trial.plus), self._engine("-", trial.minus)
            for number in range(step * self._rounds_a_step, (step + 1) * self._rounds_a_step):
                opening = self._rounds.openings.get(self._held_out + number % self._trial_openings)
                yield self._rounds.both_seats(plus, minus, _FIRST_TRIAL_ROUND + number, opening)
        yield from self._learn(0)
        tuned = self._engine("[tuned]", self._spsa.best)
        self.entrants = [tuned, self._base]
        for number in range(self._validation_rounds):
            yield self._rounds.both_seats(
                tuned, self._base, number, self._rounds.openings.get(number % self._held_out)
            )

    def accept(self, jobs: Group, results: Sequence[Result]) -> None:
        if self._games < self.rated_from:
            self._games += 2
            self._forfeits += sum(result.reason in FORFEITS for result in results)
            self._play_differed |= results[0].fingerprint != results[1].fingerprint
            self._values_differed |= jobs[0].entrants[0].launch.options != jobs[0].entrants[1].launch.options
            self._leads.append(half_points(results) / 2 - 1)
        else:
            self._tally.add(jobs, results)
            self.finished = self._tally.has_run_dry

    def probed(self) -> Sequence[Entrant]:
        return [self._base, self._engine("+", self._spsa.best)]

    def status(self) -> str:
        best = zip(self._knobs, self._best_values(), strict=True)
        values = " ".join(f"{knob.key.rpartition('.')[2]}={value:.4g}" for knob, value in best)
        return f"{'validating' if self._games == self.rated_from else 'best so far'}: {values}"

    def outcome(self) -> dict[str, Any]:
        return {
            "options": {
                knob.key: value for knob, value in zip(self._knobs, self._best_values(), strict=True)
            },
            "games": self._games,
            "validation": {
                **self._tally.figures(self._tally.estimate()),
                "decided_by_forfeits": self._tally.is_moved_by_forfeits(0.5),
            },
            "options_ignored": self._values_differed and not (self._play_differed or self._forfeits),
            "forfeits": self._forfeits,
            "engine": self._base.name,
            "knobs": [knob._asdict() for knob in self._knobs],
            "history": self._history.points(),
        }

    def _share_out_openings(self) -> None:
        """The validation gets the first ones, and the trials never see those."""
        wanted = self._validation_rounds + self._trial_rounds
        available = self._rounds.openings.available(wanted)
        if available < 2:
            raise ValueError(
                "a tuning is checked on openings that it has not seen, so it needs two or more; use auto"
            )
        self._held_out = (
            self._validation_rounds if available == wanted else min(self._validation_rounds, available // 2)
        )
        self._trial_openings = available - self._held_out
        if available < wanted:
            self.warnings.append(
                f"there are only {available:,} openings, so they will repeat:"
                f" {self._trial_openings:,} for the tuning and {self._held_out:,} for its validation."
            )

    def _learn(self, most_open: int) -> Iterator[None]:
        """Applies exactly the older steps, however many results have come."""
        while len(self._trials) > most_open:
            while len(self._leads) < self._rounds_a_step:
                yield None
            self._spsa.update(
                self._trials.popleft(), sum(self._leads.popleft() for _ in range(self._rounds_a_step))
            )
            self._history.add(self._games - 2 * len(self._leads), self._best_values())

    def _best_values(self) -> list[float]:
        return [knob.value(share) for knob, share in zip(self._knobs, self._spsa.best, strict=True)]

    def _engine(self, suffix: str, point: Sequence[float]) -> Entrant:
        options = {knob.key: str(knob.value(share)) for knob, share in zip(self._knobs, point, strict=True)}
        return self._base.with_options(self._base.name + suffix, options)
