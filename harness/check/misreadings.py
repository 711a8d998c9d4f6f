"""Which misreading of the board would explain an engine's wrong answers?"""

import os
import re
from collections.abc import Callable, Sequence
from typing import Any

from harness.check.trials import Trial
from harness.entrants.entrant import Entrant
from harness.games import Game
from harness.games.grid import EMPTY, GridGame
from harness.processes.faults import Reason
from harness.protocols.gomocup import parse_point

LARGEST_SOURCE = 200_000
KEEP_THE_STATE_WHOLE = {
    "argv": 'Take the last argument whole: do not strip or split it, and in a shell script quote it as "$1".',
    "line": "Split a request at tabs only, as in line.split('\\t')[0], and do not strip it; in C use fgets,"
    " not scanf; in a shell use IFS= read -r.",
}
_CUTS_AT_SPACES = re.compile(
    r"""\.(split|l?strip|trim|split_whitespace)\(\s*(["'] ["']|/\\s\+?/)?\s*\)|scanf\(\s*"%\d*s|cin\s*>>"""
    r"""|(?<!IFS= )\bread\s+(-r\s+)?\w+\s*(;|$|\w)|\s\$[1@*](\s|$)"""
)
_PLAYED = re.compile(r"played (\S+), ")
_EXPECTS_DOTS = re.compile(r"""(==|\b(find|index|indexOf)\()\s*["'][._-]["']""")

Correction = Callable[[int, int, str], tuple[int, int]]  # row, column and cells, to the row and column meant


def misreading(game: Game[Any], trials: Sequence[Trial]) -> str | None:
    """The fix, if one mistake accounts for the whole pattern of right and wrong answers."""
    if not isinstance(game, GridGame) or len(trials) < 2:
        return None
    protocol = trials[0].entrant.launch.protocol
    failed = [trial for trial in trials if trial.failed]
    if all(_plays_the_wrong_piece(game, trial) for trial in failed):
        return "It plays the other seat's piece. A state's last letter is the seat: x plays X, o plays O."
    points = [_point(game, trial) for trial in trials]
    if None not in points:
        if len(set(points)) == 1:
            return "It plays the same cell whatever the position. Read the state, and pick an empty cell."
        for correction, fix in _corrections(game.size, protocol):
            if all(
                _is_empty(game, t, correction(*p, t.position.state.cells))
                for t, p in zip(trials, points, strict=True)
                if p
            ):
                return fix
    filled_corner = [trial for trial in trials if trial.position.state.cells[0] != EMPTY]
    others = len(trials) - len(filled_corner)
    if (
        protocol != "gomocup"
        and filled_corner
        and not any(t.failed for t in filled_corner)
        and len(failed) == others
    ):
        return _cut("It fails just when the state starts with a space", protocol)
    return None


def suspect_line(entrant: Entrant) -> str | None:
    """The fix, if a line of the engine's own script looks as if it mishandles empty cells."""
    for place, line in _source_lines(entrant):
        if _CUTS_AT_SPACES.search(line):
            return (
                f"The state may be cut at its spaces, which are its empty cells: see {place}."
                f" {KEEP_THE_STATE_WHOLE[entrant.launch.protocol]}"
            )
        if _EXPECTS_DOTS.search(line):
            return f"An empty cell is a space, and {place} seems to look for another character."
    return None


def _cut(evidence: str, protocol: str) -> str:
    return f"{evidence}, so the state is cut at its spaces. {KEEP_THE_STATE_WHOLE[protocol]}"


def _corrections(size: int, protocol: str) -> list[tuple[Correction, str]]:
    def shifted(row: int, column: int, by: int) -> tuple[int, int]:
        return divmod(row * size + column + by, size)

    def stripped(row: int, column: int, cells: str) -> tuple[int, int]:
        return shifted(row, column, len(cells) - len(cells.lstrip()))

    if protocol == "gomocup":
        return [
            (
                lambda row, column, _: (row - 1, column - 1),
                f"Its cells are counted from 1. Count x and y from 0 to {size - 1}.",
            ),
            (
                lambda row, column, _: (column, row),
                "It swaps the coordinates. Write x,y: the column, then the row.",
            ),
        ]
    order = f"Cells are counted from 0 at the top left, row by row, to {size * size - 1}."
    return [
        (
            lambda row, column, _: shifted(row, column, -1),
            f"Its cells are counted from 1: subtract one. {order}",
        ),
        (
            stripped,
            _cut("It drops the spaces that start a state", protocol),
        ),
        (lambda row, column, _: (column, row), f"It swaps rows and columns. {order}"),
        (lambda row, column, _: (size - 1 - row, column), f"It counts rows from the bottom. {order}"),
    ]


def _played(trial: Trial) -> str:
    """The move, legal or not; empty if there was none."""
    answer = trial.answer
    if answer.fault and answer.reason is Reason.ILLEGAL and (played := _PLAYED.match(answer.fault.detail)):
        return played[1]  # as the referee read it, which the output need not be
    return answer.move or ""


def _point(game: GridGame, trial: Trial) -> tuple[int, int] | None:
    """Row and column, perhaps off the board."""
    move = _played(trial)
    if point := parse_point(move.encode()):
        return point[1], point[0]
    return divmod(int(move[1:]), game.size) if move[1:].isdecimal() else None


def _plays_the_wrong_piece(game: GridGame, trial: Trial) -> bool:
    move = _played(trial)
    return move[1:].isdecimal() and move[0] in "XO" and move[0] not in game.pieces[trial.position.state.turn]


def _is_empty(game: GridGame, trial: Trial, point: tuple[int, int]) -> bool:
    row, column = point
    on_board = 0 <= row < game.size and 0 <= column < game.size
    return on_board and trial.position.state.cells[row * game.size + column] == EMPTY


def _source_lines(entrant: Entrant) -> list[tuple[str, str]]:
    """Each line of the small text files in the engine's build, with its place."""
    lines = []
    for label, _ in entrant.build:
        path = os.path.join(entrant.launch.directory, label)
        if os.path.isfile(path) and os.path.getsize(path) < LARGEST_SOURCE:
            with open(path, errors="replace") as file:
                text = file.read()
            if "\0" not in text:
                numbered = enumerate(text.split("\n"), 1)
                lines += [
                    (f"{label}, line {n}", line)
                    for n, line in numbered
                    if not line.lstrip().startswith(("#", "//"))
                ]
    return lines
