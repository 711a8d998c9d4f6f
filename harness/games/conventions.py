"""What is special to a game beside its rules. The rest of the program asks this, and never which game it is."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from harness.games.base import Game
from harness.text import shorten

PatternCounts = dict[str, dict[str, int]]  # by column of the table, then by pattern
# From a line of an opening file, or the rest of one (False), to its moves. Raises GameError.
OpeningReader = Callable[[str, bool], list[str]]


class Attempt(NamedTuple):
    """An engine's answer in `harness check`."""

    state: Any
    move: str  # legal or not; empty if there was none
    failed: bool


class FiveInARow(NamedTuple):
    size: int
    rule: str


class Conventions:
    """These defaults suit any game."""

    opening_forms = "its moves with spaces between"

    def __init__(self, game: Game[Any]) -> None:
        self.game = game

    # For people.

    def seat_letters(self) -> Sequence[str]:
        """Short names that may be typed for the seats."""
        return ()

    def seat_label(self, seat: int) -> str:
        return self.game.seats[seat]

    def labels(self, height: int, width: int) -> tuple[list[str], list[str]]:
        """Those of the rows from the top, and of the columns from the left. Most games count from 0."""
        return [str(row) for row in range(height)], [str(column) for column in range(width)]

    def read_move(self, state: Any, text: str) -> str:
        """A legal move in the game's own spelling, from a person's. Raises GameError, saying why not."""
        move = self.game.parse_move(state, text)
        self.game.play(state, move)
        return move

    def spell_move(self, move: str) -> str:
        return move

    def how_to_move(self, state: Any) -> str:
        return f"type one of the legal moves: {shorten(' '.join(self.game.legal_moves(state)), 300)}"

    # For `harness play`.

    def strongest_engine(self) -> str | None:
        """A bundled one, as it would be typed. None where only `random` can play."""
        return None

    def pattern_counts(self, state: Any) -> PatternCounts | None:
        """None leaves it to the strongest engine, if there is one."""
        return None

    # For files, the page and protocols.

    def opening_reader(self, lines: Callable[[], Iterable[str]]) -> OpeningReader:
        """`lines` gives the whole file without its comments, for a notation that one line cannot tell."""
        return lambda text, _: split_moves(text)

    def sgf_properties(self) -> dict[str, str] | None:
        """GM, and what else the root says of the game. None if SGF has no type for it."""
        return None

    def sgf_move(self, move: str) -> str:
        raise NotImplementedError

    def page_board(self) -> dict[str, Any] | None:
        """What the page's script needs to replay a game from its moves. None if it must be sent positions."""
        return None

    def winning_cells_after(self, moves: Sequence[str]) -> list[int]:
        """For a game with a `page_board`: quicker than replaying it."""
        raise NotImplementedError

    def five_in_a_row(self) -> FiveInARow | None:
        """None unless it is a kind of Gomoku, whose moves are `X112` and `O07` in turn."""
        return None

    # For `harness check`.

    def fills_first_cell(self, move: str) -> bool:
        """Whether a state no longer starts with a space after this move."""
        return False

    def move_advice(self, example: str) -> str:
        return f"Start the line with one of the game's moves, such as {example}."

    def misreading(self, attempts: Sequence[Attempt], keep_whole: str | None) -> str | None:
        """The fix, if one mistake accounts for the whole pattern of right and wrong answers.

        `keep_whole` says how not to cut a state at its spaces. It is None if the engine is sent points instead.
        """
        return None


def conventions_of(game: Game[Any]) -> Conventions:
    """They go through `game` itself, and so through its guard. A plug-in need not inherit from Game."""
    return game.conventions_class()(game) if hasattr(game, "conventions_class") else Conventions(game)


def split_moves(line: str) -> list[str]:
    return re.findall(r"[^\s,;]+", line)
