"""A sequential test of one engine against another, which stops as soon as it knows."""

from collections.abc import Iterator, Sequence
from typing import Any

from harness.competitions.base import Competition, Group
from harness.competitions.rounds import Rounds
from harness.competitions.series import Series
from harness.competitions.tally import Tally
from harness.config.schema import Compare
from harness.entrants.entrant import Entrant
from harness.processes.faults import FORFEITS
from harness.referee.records import Result
from harness.stats.elo import Estimate, expected_score
from harness.stats.sprt import after_stopping, log_likelihood_ratio, stopping_bounds


class Comparison(Competition):
    kind = "compare"

    def __init__(self, candidate: Entrant, base: Entrant, rounds: Rounds, settings: Compare) -> None:
        super().__init__([candidate, base], rounds.warnings)
        self.most_games = settings.max_games // 2 * 2
        self._rounds = rounds
        self._settings = settings
        self._bounds = stopping_bounds(settings.alpha, settings.beta)
        self._tally = Tally()
        self._llr = 0.0
        self._path = Series([0.0])
        self._forfeits = [0, 0]

    def groups(self) -> Iterator[Group | None]:
        candidate, base = self.entrants
        return (self._rounds.both_seats(candidate, base, number) for number in range(self.most_games // 2))

    def accept(self, jobs: Group, results: Sequence[Result]) -> None:
        for candidate_seat, result in enumerate(results):
            if result.reason in FORFEITS:
                self._forfeits[result.winner == candidate_seat] += 1
        self._tally.add(jobs, results)
        self._llr = log_likelihood_ratio(self._tally.pentanomial, *self._settings.elo) * self._tally.weight()
        self._path.add(self._tally.games, [self._llr])
        self.finished = self._verdict() != "undecided" or self._tally.has_run_dry

    def expected_games(self) -> int:
        share = self._llr / self._bounds[self._llr > 0]
        return min(self.most_games, round(self._tally.games / share)) if share > 0.1 else self.most_games

    def status(self) -> str:
        return f"LLR {self._llr:+.2f} ({self._bounds[0]:+.2f}, {self._bounds[1]:+.2f})"

    def outcome(self) -> dict[str, Any]:
        return {
            "verdict": self._verdict(),
            **self._tally.figures(self._estimate()),
            "llr": self._llr,
            "forfeits": sum(self._forfeits),
            "decided_by_forfeits": self._is_decided_by_forfeits(),
            "candidate": self.entrants[0].name,
            "base": self.entrants[1].name,
            "candidate_forfeits": self._forfeits[0],
            "base_forfeits": self._forfeits[1],
            "elo_bounds": self._settings.elo,
            "llr_bounds": self._bounds,
            "alpha": self._settings.alpha,
            "beta": self._settings.beta,
            "ran_dry": self._tally.has_run_dry,
            "path": self._path.points(),
        }

    def _estimate(self) -> Estimate:
        if self._verdict() == "undecided":
            return self._tally.estimate()
        return after_stopping(self._tally.estimate(), *self._settings.elo, self._bounds[self._llr > 0])

    def _is_decided_by_forfeits(self) -> bool:
        watershed = sum(map(expected_score, self._settings.elo)) / 2  # the score that favours neither verdict
        return self._verdict() != "undecided" and self._tally.is_moved_by_forfeits(watershed)

    def _verdict(self) -> str:
        lower, upper = self._bounds
        return "better" if self._llr >= upper else "not-better" if self._llr <= lower else "undecided"
