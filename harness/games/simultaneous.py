"""Simultaneous moves, as a case of hidden information: the second seat is not told what the first has chosen."""

from __future__ import annotations

from harness.games.base import Game, IllegalMove, Outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    Turn = tuple[Any, str | None]  # a position, and the first seat's move while the second has yet to choose


class SimultaneousGame(Game["Turn"]):
    """Define the five methods below, on positions of your own, and `max_plies`: two for each step."""

    def setup(self) -> Any:
        """The first position."""
        raise NotImplementedError

    def choices(self, position: Any, seat: int) -> Sequence[str]:
        """Never empty while the game goes on; give a seat that has nothing to do a move such as `wait`."""
        raise NotImplementedError

    def resolve(self, position: Any, first: str, second: str) -> Any:
        """The next position, once both have chosen."""
        raise NotImplementedError

    def result(self, position: Any) -> Outcome | None:
        raise NotImplementedError

    def view(self, position: Any, seat: int) -> str:
        """What that seat is told: one line, no tab."""
        raise NotImplementedError

    def start(self) -> Turn:
        return self.setup(), None

    def turn(self, state: Turn) -> int:
        return int(state[1] is not None)

    def legal_moves(self, state: Turn) -> Sequence[str]:
        return [] if self.outcome(state) else self.choices(state[0], self.turn(state))

    def play(self, state: Turn, move: str) -> Turn:
        if move not in self.legal_moves(state):
            raise IllegalMove(f"{move} is not one of the legal moves")
        position, chosen = state
        return (position, move) if chosen is None else (self.resolve(position, chosen, move), None)

    def outcome(self, state: Turn) -> Outcome | None:
        return self.result(state[0])

    def observation(self, state: Turn, seat: int) -> str:
        return self.view(state[0], seat)

    def state_text(self, state: Turn) -> str:
        position, chosen = state
        views = " / ".join(dict.fromkeys(self.view(position, seat) for seat in (0, 1)))
        return views if chosen is None else f"{views} ({self.seats[0]} has chosen {chosen})"
