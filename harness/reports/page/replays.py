"""What the page's script needs in order to replay a game."""

from typing import Any

from harness.games import Game, GameError, is_bundled, load_game
from harness.games.base import replay
from harness.games.gomoku import Gomoku
from harness.games.grid import EMPTY, GridGame, Position
from harness.games.plugins import describe_bug
from harness.referee.records import rules_of
from harness.reports.board import labels
from harness.store.reader import StoredGame
from harness.store.run_info import RunInfo
from harness.text import printable, shorten

# The script replays a bundled game by itself. Any other is replayed here, which takes far longer.
MOST_MOVES, MOST_PLUGIN_MOVES = 80_000, 6_000
LONGEST_INFO, LONGEST_STATE = 120, 1000


class Replays:
    def __init__(self, run: RunInfo) -> None:
        self.rules: Game[Any] | None = None
        self._problem = ""
        try:
            rules = load_game(run.game)
        except GameError as error:
            self._problem = printable(str(error))
        else:
            if rules_of(rules).goes_by(run.rules_identity):
                self.rules = rules
            else:
                self._problem = "the game's file has changed since the run"
        self._grid = self.rules if isinstance(self.rules, GridGame) and is_bundled(run.game) else None
        self.most_moves = MOST_PLUGIN_MOVES if self.rules and not self._grid else MOST_MOVES

    def board(self) -> dict[str, Any]:
        """What all the games share."""
        if self._grid is None:
            return {"problem": self._problem}
        size = self._grid.size
        return {
            "size": size,
            "labels": labels(self._grid, size, size),
            "stones": isinstance(self._grid, Gomoku),
        }

    def of(self, game: StoredGame) -> dict[str, Any]:
        shown = {
            "id": game.id,
            "number": (game.slot or 0) + 1,
            "players": game.players,
            "winner": game.winner,
            "reason": game.reason,
            "detail": game.fault and game.fault.detail,
            "opening": len(game.opening),
            "moves": " ".join(game.moves),
            "times": game.times_ms,
            "info": {ply: text[:LONGEST_INFO] for ply, text in game.info.items()},
        }
        if self._grid is not None:
            return shown | {"winning": _winning_cells(self._grid, game)}
        if self.rules is None:
            return shown
        try:
            return shown | _positions(self.rules, game)
        except Exception as error:  # a bug in a user's drawing must not cost them the run's report
            return shown | {"problem": printable(describe_bug(error))}


def _winning_cells(rules: GridGame, game: StoredGame) -> list[int]:
    if game.winner is None or game.fault:
        return []
    cells = [EMPTY] * rules.max_plies
    for move in game.moves:
        cells[int(move[1:])] = move[0]
    return list(rules.winning_cells(Position("".join(cells), len(game.moves) % 2, None)))


def _positions(rules: Game[Any], game: StoredGame) -> dict[str, Any]:
    """Each is its rows or, where the game draws none, its state as text."""
    states = replay(rules, game.moves)
    return {
        "positions": [
            list(map(str, rules.rows(state) or ())) or shorten(rules.state_text(state), LONGEST_STATE)
            for state in states
        ],
        "movers": [int(rules.turn(state)) for state in states[:-1]],
        "winning": list(map(int, rules.winning_cells(states[-1]))),
    }
