"""A round-robin that drops entrants as they fall clearly behind."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from harness.protocols.spec import EngineSpec
from harness.records import Result
from harness.stats.ratings import Ratings
from harness.stats.samples import GAME, Array, Samples
from harness.tournament.competitions.base import Group
from harness.tournament.competitions.round_robin import Pairing, RoundRobin
from harness.tournament.competitions.rounds import Rounds

RISK = 0.05  # of ever dropping the truly best entrant
FIRST_LOOK, LOOK_GROWTH = 8, 1.5  # in rounds


class UntilBest(RoundRobin):
    def __init__(self, entrants: Sequence[EngineSpec], rounds: Rounds, games: int, hubs: int = 0) -> None:
        super().__init__(entrants, rounds, games, hubs)
        self.plan_digest = ""
        self._numbers = {spec.digest: number for number, spec in enumerate(entrants)}
        self._contenders = {number for pairing in self.pairings for number in pairing}
        self._dropped: dict[str, int] = {}  # after how many games a pairing
        self._rows: list[tuple[int, ...]] = []
        self._games: Array = np.zeros(0, GAME)
        self._awaited = 0
        self._rounds_played = 0

    def groups(self) -> Iterator[Group | None]:
        looks = _looks(self.games // 2)
        # The best is wronged only if some rival seems clearly ahead at some look, so those share the risk.
        tail = RISK / (len(looks) * (len(self._contenders) - 1))
        for look in looks:
            for group in self.schedule(self._live_pairings(), self._rounds_played, look):
                self._awaited += 1
                yield group
            while self._awaited:
                yield None
            self._rounds_played = look
            self._drop_stragglers(tail)
            if len(self._contenders) == 1:
                return

    def accept(self, jobs: Group, results: Sequence[Result]) -> None:
        self._awaited -= 1
        for job, result in zip(jobs, results, strict=True):
            first, second = (self._numbers[spec.digest] for spec in job.players)
            self._rows.append((first, second, result.half_points(0), job.round_id, result.fingerprint))

    def expected_games(self) -> int:
        return len(self._games) + (self.games - 2 * self._rounds_played) * len(self._live_pairings())

    def status(self) -> str:
        return f"{len(self._contenders)} of {len(self.entrants)} still in"

    def outcome(self) -> dict[str, Any]:
        contenders = [self.entrants[number].name for number in sorted(self._contenders)]
        return {"contenders": contenders, "dropped": self._dropped}

    def _live_pairings(self) -> list[Pairing]:
        # A gauntlet's hub plays on as the yardstick even when it cannot be best.
        hubs = set(range(self.hubs))
        playing = self._contenders if self._contenders & hubs else self._contenders | hubs
        return [pairing for pairing in self.pairings if playing.issuperset(pairing)]

    def _drop_stragglers(self, tail: float) -> None:
        self._games = np.concatenate([self._games, np.array(self._rows, GAME)])
        self._rows.clear()
        ratings = Ratings(Samples(self._games, len(self.entrants)))
        leader = next(number for number in ratings.ranking() if number in self._contenders)
        for number in sorted(self._contenders.intersection(ratings.clearly_behind(leader, tail))):
            self._contenders.remove(number)
            self._dropped[self.entrants[number].name] = 2 * self._rounds_played


def _looks(rounds: int) -> list[int]:
    looks = [FIRST_LOOK]
    while looks[-1] < rounds:
        looks.append(math.ceil(looks[-1] * LOOK_GROWTH))
    return [*looks[:-1], rounds]
