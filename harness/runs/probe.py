"""Asks each engine for one move before the first game, so that a typo does not come out as twenty losses."""

import textwrap
from collections.abc import Sequence
from typing import Any

from harness.config.setup import Setup
from harness.entrants.entrant import Entrant
from harness.errors import ConfigError
from harness.games import Game
from harness.processes.faults import FORFEITS
from harness.referee.records import Answer, Opening
from harness.referee.reproduce import lone_move, shell_command
from harness.runs.builds.ledger import Ledger
from harness.runs.other_protocols import other_protocol
from harness.store.folder import env_path
from harness.workers.base import Workers
from harness.workers.messages import Question

SEED = 1
STARVED_RETRIES = 2


def probe(
    setup: Setup, entrants: Sequence[Entrant], workers: Workers, ledger: Ledger, then_quit: bool
) -> None:
    """Raises ConfigError for the first engine that fails."""
    questions = first_moves(setup, entrants, then_quit)
    answers = workers.ask(questions, STARVED_RETRIES)
    ledger.note(use for answer in answers for use in answer.files)
    ledger.require_no_conflicts()
    for question, answer in zip(questions, answers, strict=True):
        if answer.reason in FORFEITS:
            raise ConfigError(_complaint(setup, question, answer, other_protocol(workers, question, answer)))


def first_moves(setup: Setup, entrants: Sequence[Entrant], then_quit: bool) -> list[Question]:
    return [
        Question(setup.rules, entrant, history, SEED, then_quit and not entrant.launch.builtin)
        for entrant in entrants
        for seat in ((0,) if entrant.launch.commands[0] == entrant.launch.commands[1] else (0, 1))
        if entrant.launch.commands[seat] and (history := _moves_until(setup.game, seat)) is not None
    ]


def _moves_until(game: Game[Any], seat: int) -> Opening | None:
    state, moves = game.start(), list[str]()
    while game.outcome(state) is None and len(moves) < game.max_plies:
        if game.turn(state) == seat:
            return tuple(moves)
        choices = game.opening_moves(state)
        moves.append(choices[len(choices) // 2])
        state = game.play(state, moves[-1])
    return None


def _complaint(setup: Setup, question: Question, answer: Answer, advice: str | None) -> str:
    entrant, fault = question.entrant, answer.fault
    assert fault is not None
    detail = (advice and fault.brief) or fault.detail  # a guess would only mislead
    lines = [f"engine {entrant.name} failed when asked for a first move ({answer.reason}): {detail}"]
    if fault.stderr:
        lines += ["Its stderr:", textwrap.indent(fault.stderr, "    ")]
    if advice:
        lines.append(advice)
    env_file = env_path(setup.out.absolute(), entrant.digest)
    command = shell_command(lone_move(entrant, setup.game, question.history, SEED), env_file=str(env_file))
    lines += [
        "To ask it again:",
        f"    {command}",
        "No game was played. `probe: false` lets it forfeit instead.",
    ]
    return "\n".join(lines)
