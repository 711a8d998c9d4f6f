"""Any two-player, turn-based, deterministic, perfect-information game of OpenSpiel."""

import difflib
from collections.abc import Hashable
from typing import Any

from harness.games.base import DRAW, WINS, Game, GameError, IllegalMove, MalformedMove, Outcome

NO_MOVES_YET = "-"  # an empty argument is too easily lost


class OpenSpielGame(Game[Any]):
    """A state's text is the actions so far, joined by commas; a move is an action's number."""

    def __init__(self, name: str) -> None:
        self._game = _load(name)
        self.name = f"openspiel:{name}"
        self.max_plies = 2 * self._game.max_game_length()  # its own figure can be short: Hex's omits the swap
        # In some games, chess for one, OpenSpiel's player 1 moves first.
        self._first_player: int = self._game.new_initial_state().current_player()

    def start(self) -> Any:
        return self._game.new_initial_state()

    def turn(self, state: Any) -> int:
        return int(state.current_player() != self._first_player)

    def legal_moves(self, state: Any) -> list[str]:
        return [str(action) for action in state.legal_actions()]

    def parse_move(self, state: Any, text: str) -> str:
        if not (text.isascii() and text.isdigit() and len(text) < 20):
            raise MalformedMove("a move is an action's number")
        return str(int(text))

    def play(self, state: Any, move: str) -> Any:
        if int(move) not in state.legal_actions():
            raise IllegalMove(f"action {move} is not legal here")
        return state.child(int(move))

    def outcome(self, state: Any) -> Outcome | None:
        if not state.is_terminal():
            return None
        first, second = state.returns()[self._first_player], state.returns()[1 - self._first_player]
        return DRAW if first == second else WINS[second > first]

    def state_text(self, state: Any) -> str:
        return ",".join(map(str, state.history())) or NO_MOVES_YET

    def parse_state(self, text: str) -> Any:
        state = self.start()
        for action in [] if text in ("", NO_MOVES_YET) else text.split(","):
            state = self.play(state, self.parse_move(state, action.strip()))
        return state

    def canonical(self, state: Any) -> Hashable:
        return str(state), state.current_player()


def _load(name: str) -> Any:
    try:
        import pyspiel
    except ImportError:
        raise GameError(
            'OpenSpiel is not installed; in the checkout, run: pip install ".[openspiel]"'
        ) from None
    short_name = name.partition("(")[0]
    if short_name not in pyspiel.registered_names():
        close = difflib.get_close_matches(short_name, pyspiel.registered_names(), 1)
        raise GameError(
            f"OpenSpiel has no game {short_name!r}" + (f"; did you mean {close[0]!r}?" if close else "")
        )
    try:
        game = pyspiel.load_game(name)
    except (RuntimeError, ValueError, IndexError, MemoryError) as error:
        raise GameError(f"OpenSpiel cannot load {name!r}: {error}") from None
    kind, types = game.get_type(), pyspiel.GameType
    faults = {
        f"it has {game.num_players()} players, not two": game.num_players() != 2,
        "its players do not take turns": kind.dynamics != types.Dynamics.SEQUENTIAL,
        "it has chance moves": kind.chance_mode != types.ChanceMode.DETERMINISTIC,
        "it has hidden information": kind.information != types.Information.PERFECT_INFORMATION,
    }
    if reasons := [reason for reason, holds in faults.items() if holds]:
        raise GameError(f"cannot referee openspiel:{name}: {' and '.join(reasons)}")
    try:
        game.new_initial_state().legal_actions()
    except (RuntimeError, ValueError, IndexError, MemoryError) as error:
        raise GameError(f"OpenSpiel cannot start {name!r}, so try other settings. It said: {error}") from None
    return game
