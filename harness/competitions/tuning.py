"""SPSA on an engine's options, then a match of the result against the engine as it was."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Annotated

from pydantic import Field

from harness.competitions.base import Competition, CompetitionResult, Format, Group
from harness.competitions.knobs import Knob, knob_of, read_ranges
from harness.competitions.planning import in_both_seats, rounds_of
from harness.competitions.rounds import Rounds, half_points
from harness.competitions.series import Series
from harness.competitions.tally import MatchResult, Tally
from harness.config import bundled, conditions
from harness.config.kinds import MOST_GAMES, Name, Range, kind, whole_number
from harness.config.schema import Section
from harness.config.setup import Setup
from harness.entrants.entrant import Entrant
from harness.openings.sources import RandomOpenings
from harness.processes.faults import FORFEITS
from harness.referee.records import Result, short_hash
from harness.stats.spsa import Spsa, Trial

FEWEST_VALIDATION_GAMES = 20
# A tuning draws all its random openings before the first game, to keep those of the validation apart.
MOST_GAMES_ON_RANDOM_OPENINGS, FEW_OPENINGS = 2_000_000, 5000
_FIRST_TRIAL_ROUND = 2**32  # trials are numbered apart from the validation, so they share no seed with it


class Tune(Section):
    engine: Name | None = Field(None, description="Default: the first engine")
    games: Annotated[int, *whole_number(2, MOST_GAMES)] = Field(6000, description="The games of the search")
    validation: Annotated[int, *whole_number(2, MOST_GAMES)] | None = Field(
        None, description="The games of the check that follows; default: a third of `games`"
    )
    options: Annotated[dict[str, Range | None], *kind(read_ranges, type=["object", "array"])] = Field(
        {}, description="[low, high] for each option; a bundled engine supplies its own ranges"
    )


class TuningResult(CompetitionResult):
    engine: str
    options: dict[str, int | float]  # the best values so far
    games: int  # of the search
    forfeits: int  # in those
    validation: MatchResult
    options_ignored: bool = False  # it played alike at all the values that were tried
    knobs: list[Knob]
    history: list[list[float]]  # each point is a count of games and the best values then

    @property
    def gain_shown(self) -> bool:
        return (self.validation.elo_low or 0) > 0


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
        if self._games < self.rated_from:
            return f"best so far: {values}"
        return ", ".join(filter(None, [self._tally.status(), f"validating: {values}"]))

    def result(self) -> TuningResult:
        return TuningResult(
            engine=self._base.name,
            options={knob.key: value for knob, value in zip(self._knobs, self._best_values(), strict=True)},
            games=self._games,
            forfeits=self._forfeits,
            validation=self._tally.figures(self._tally.estimate(), self._tally.is_moved_by_forfeits(0.5)),
            options_ignored=self._values_differed and not (self._play_differed or self._forfeits),
            knobs=list(self._knobs),
            history=self._history.points(),
        )

    def _share_out_openings(self) -> None:
        """The validation gets the first ones, and the trials never see those."""
        wanted = self._validation_rounds + self._trial_rounds
        available = self._rounds.openings.available(wanted)
        if available < 2 and self._rounds.has_luck:  # the validation has seeds of its own
            self._held_out = self._trial_openings = 1
            return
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


def plan_tuning(setup: Setup) -> Tuning:
    settings = setup.section(Tune)
    base = in_both_seats(setup, settings.engine or setup.entrants[0].name, ["tune", "engine"])
    ranges = settings.options
    if base.launch.builtin and not ranges:
        described = bundled.describe(base.launch.builtin, setup.game.name)["options"]
        ranges = {key: None for key, option in described.items() if "tune" in option}
    if not ranges:
        raise setup.document.error(
            ["tune"], f"say what to tune in {base.name}, as in tune: {{options: {{attack: [0, 20]}}}}"
        )
    knobs = []
    for key, ends in ranges.items():
        try:
            knobs.append(knob_of(base, key, ends, setup.game.name))
        except ValueError as error:
            raise setup.document.error(["tune", "options", key], str(error)) from None
    # A {key} in the command has no default to fall back on.
    placed = [
        k
        for k in knobs
        if k.key not in dict(base.launch.options) and f"{{{k.key}}}" in repr(base.launch.commands)
    ]
    base = base.with_options(
        base.name, {knob.key: str(knob.value(knob.share(knob.start))) for knob in placed}
    )
    if template := base.launch.template:  # a protocol's own options are still sent to it
        unfiled = [key for key in ranges if key not in template.slots and key not in base.launch.unfiled]
        base = base.with_launch(unfiled=(*base.launch.unfiled, *unfiled))
    validation = settings.validation or max(FEWEST_VALIDATION_GAMES, settings.games // 3)
    _check_length(setup, settings.games, validation)
    rounds = rounds_of(setup)
    for key in ranges:
        if (advice := conditions.mistaken_option(key)) and f"{{{key}}}" not in repr(base.launch.commands):
            doubt = f"this only goes to the engine, as an option of its own; {advice}"
            rounds.warnings.append(setup.document.located(["tune", "options", key], doubt))
    try:
        return Tuning(base, knobs, rounds, settings.games, validation)
    except ValueError as error:
        raise setup.document.error(["openings"], str(error)) from None


def _check_length(setup: Setup, games: int, validation: int) -> None:
    if (
        games + validation > MOST_GAMES_ON_RANDOM_OPENINGS
        and isinstance(setup.openings, RandomOpenings)
        and setup.openings.available(FEW_OPENINGS) == FEW_OPENINGS
    ):
        raise setup.document.error(
            ["tune", "games" if games >= validation else "validation"],
            f"with random openings a tuning and its validation have at most {MOST_GAMES_ON_RANDOM_OPENINGS:,}"
            " games, as the openings are drawn first; play fewer, or use an opening file",
        )


TUNE = Format(Tuning.kind, TuningResult, settings=Tune)
