"""Puts an engine to the test through the real referee, so that a check and a run agree."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from harness.check.positions import Position
from harness.entrants.entrant import EngineSpec
from harness.games import Game
from harness.processes.faults import FORFEITS
from harness.protocols.reproduce import shell_command
from harness.referee.records import Answer, GameJob, GameRecord, rules_of
from harness.workers.base import Workers
from harness.workers.messages import Question

SEED = 1_234_567_891


class Trial(NamedTuple):
    """One move asked, and what came of it."""

    spec: EngineSpec
    position: Position
    seed: int
    answer: Answer

    @property
    def failed(self) -> bool:
        return self.answer.reason in FORFEITS


class Bench:
    def __init__(self, game: Game[Any], positions: Sequence[Position], workers: Workers) -> None:
        self.game = game
        self.positions = positions  # from early to late
        self.rules = rules_of(game)
        self._workers = workers

    def ask(self, spec: EngineSpec, position: Position, seed: int = SEED) -> Trial:
        (answer,) = self._workers.ask([Question(self.rules, spec, position.history, seed)])
        return Trial(spec, position, seed, answer)

    def quickest(self, spec: EngineSpec) -> Trial:
        """With no time to think and few moves to weigh, what is left under argv is mostly start-up."""
        return self.ask(hurried(spec, 1), self.positions[-1])

    def play(self, job: GameJob) -> GameRecord:
        record: GameRecord = self._workers.complete([job])[0]
        return record

    def command_to_repeat(self, trial: Trial) -> str:
        return shell_command(trial.spec, self.game, trial.position.history, trial.seed, f"{trial.seed:016x}")


def hurried(spec: EngineSpec, move_ms: int) -> EngineSpec:
    """Told that it has less time, but held to the same deadline. It spares a long wait for a searcher."""
    told = min(move_ms, spec.move_ms)
    return replace(spec, move_ms=told, margin_ms=spec.margin_ms + spec.move_ms - told)
