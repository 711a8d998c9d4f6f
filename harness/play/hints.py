"""Help for a person at the board: which engine gives hints, and the pattern counts."""

import json
import subprocess
import sys
from typing import Any

from tabulate import tabulate

from harness.entrants.launch import BUNDLED_COMMAND
from harness.errors import HarnessError
from harness.games import Game, is_bundled
from harness.games.grid import EMPTY, PIECES, contents
from harness.games.tictactoe import LINES
from harness.text import decode_output

_STRONGEST = {
    "tictactoe": "minimax",
    "order-chaos": "alphabeta --depth 36 --preset tuned",
    "gomoku": "alphabeta --preset tuned",
}


def strongest_engine(game: Game[Any]) -> str | None:
    """As it would be typed. None where only `random` can play."""
    return _STRONGEST.get(game.name.partition(":")[0])


def pattern_counts(game: Game[Any], state: Any) -> str:
    if not is_bundled(game.name):
        return "Only the bundled games have pattern counts."
    if game.name == "tictactoe":
        return _tabulated({piece: _open_lines(state.cells, piece) for piece in PIECES})
    command = [sys.executable, *BUNDLED_COMMAND[1:], "alphabeta", "--game", game.name, "--explain"]
    answer = subprocess.run([*command, game.state_text(state)], stdin=subprocess.DEVNULL, capture_output=True)
    if answer.returncode:
        raise HarnessError(f"alphabeta could not count the patterns: {decode_output(answer.stderr)}")
    explained = json.loads(answer.stdout)
    counts = explained["counts"]
    columns = counts if set(counts) == set(game.seats) else {"lines": counts}
    return f"{_tabulated(columns)}\nScore for {game.seats[0]}: {explained['score']}"


def _open_lines(cells: str, piece: str) -> dict[str, int]:
    held = [contents(cells, line).replace(EMPTY, "") for line in LINES]
    return {"open_one": held.count(piece), "open_two": held.count(piece * 2)}


def _tabulated(columns: dict[str, dict[str, int]]) -> str:
    patterns = next(iter(columns.values()))
    rows = [[name.replace("_", " "), *(column[name] for column in columns.values())] for name in patterns]
    return tabulate(rows, ["pattern", *columns])
