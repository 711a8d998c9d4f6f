"""Games that were stored before anyone saw what their engines read. They still count; doubts only warn."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from harness.config.setup import Setup
from harness.entrants.build import ABSENT
from harness.entrants.entrant import Entrant
from harness.games import GameError
from harness.games.base import replay
from harness.referee.game import move_seed
from harness.referee.records import Answer
from harness.runs.builds.matching import path_of
from harness.store.builds import Build
from harness.store.reader import Reader
from harness.workers.messages import Question

UNSEEN = "its games were stored by an earlier harness"
GAMES_ASKED_AGAIN = 3


class StoredMove(NamedTuple):
    question: Question
    move: str


def has_such_games(store: Reader, entrant: Entrant) -> bool:
    return (
        not entrant.launch.builtin
        and store.format_1_dates is not None
        and store.builds.has_games(entrant.digest)
    )


def stored_moves(setup: Setup, store: Reader, entrant: Entrant) -> list[StoredMove]:
    """Its first, middle and last move in a few games. Asking for them again shows what it reads, even late."""
    found = []
    for game, seat in store.some_games(entrant.digest, GAMES_ASKED_AGAIN):
        with suppress(GameError):  # they may be of other rules
            states = replay(setup.game, game.moves)[:-1]
            plies = [
                ply for ply, s in enumerate(states) if ply >= len(game.opening) and setup.game.turn(s) == seat
            ]
            for ply in sorted({*plies[:1], *plies[len(plies) // 2 :][:1], *plies[-1:]}):
                question = Question(setup.rules, entrant, tuple(game.moves[:ply]), move_seed(game.seed, ply))
                found.append(StoredMove(question, game.moves[ply]))
    return found


def doubtful_files(
    store: Reader, entrant: Entrant, build: Build, moves: Sequence[StoredMove], answers: Sequence[Answer]
) -> list[str]:
    """Those dated after the folder's last run or, if the engine now plays otherwise, after its first."""
    assert store.format_1_dates is not None
    first_run, last_run = store.format_1_dates
    plays_alike = all(answer.move == stored.move for stored, answer in zip(moves, answers, strict=True))
    since = last_run if plays_alike else min(first_run, last_run)
    read = (label for label, state in build.read.items() if state != ABSENT)
    return [label for label in read if os.path.getmtime(path_of(entrant, label)) > since]
