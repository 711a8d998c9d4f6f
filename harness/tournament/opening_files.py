"""Opening files: one opening a line, as a list of moves or, for Gomoku, in the offset or pos notation."""

import re
from pathlib import Path
from typing import Any

from harness.errors import ConfigError
from harness.games import Game, GameError
from harness.games.base import replay
from harness.games.gomoku import SIZES, Gomoku
from harness.games.grid import PIECES, move_text
from harness.records import Opening
from harness.tournament.text_files import read_text

MOST_BYTES = 64 * 2**20
_SEPARATORS = re.compile(r"[\s,;]+")
_COMMENT = re.compile(r"(?:^|(?<=[\s\d]))#.*")
_NUMBERS = re.compile(r"[-+]?\d{1,4}(?:[ ,;]+[-+]?\d{1,4})*", re.ASCII)
_POINTS = re.compile(r"(?:[a-z]\d{1,2} ?)+", re.ASCII)


def read_openings(path: Path, game: Game[Any]) -> list[Opening]:
    return parse_openings(read_text(path, MOST_BYTES), str(path), game)


def parse_openings(text: str, name: str, game: Game[Any]) -> list[Opening]:
    """In the file's order, less those that transpose to or mirror an earlier one."""
    lines = [(number, _bare(line)) for number, line in enumerate(text.split("\n"), 1)]
    lines = [(number, line) for number, line in lines if line]
    read = _notation([line for _, line in lines], game)
    openings: dict[object, Opening] = {}
    for number, line in lines:
        try:
            state, opening = play_through(game, read(line, game))
        except GameError as error:
            raise ConfigError(f"{name}, line {number}: {error}") from None
        if game.outcome(state) is not None:
            raise ConfigError(
                f"{name}, line {number}: the game is already over after these moves; remove the line"
            )
        openings.setdefault(game.canonical(state), opening)
    if not openings:
        raise ConfigError(f"{name}, line 1: the file holds no openings; write one list of moves a line")
    return list(openings.values())


def split_moves(line: str) -> list[str]:
    return [word for word in _SEPARATORS.split(line) if word]


def play_through(game: Game[Any], words: list[str]) -> tuple[Any, Opening]:
    """The last state, and the moves in their true spelling."""
    states = replay(game, words)
    return states[-1], tuple(map(game.parse_move, states, words))


def _bare(line: str) -> str:
    return " ".join(_COMMENT.sub("", line).replace('"', " ").replace("\u2212", "-").split()).strip(",; ")


def _notation(lines: list[str], game: Game[Any]) -> Any:
    """One notation holds for the whole file, since a line alone can be ambiguous: 3,4 is two cells or one."""
    if isinstance(game, Gomoku):
        numeric = [line for line in lines if _NUMBERS.fullmatch(line)]
        numbers = [int(word) for line in numeric for word in split_moves(line)]
        # As cells, such small numbers would all lie on the top edge. Commas may mean offsets for a larger board.
        small = SIZES[-1] if any("," in line for line in numeric) else game.size // 2 + 1
        if numbers and (min(numbers) < 0 or max(numbers) < small):
            return _offsets
    return _moves_or_points


def _moves_or_points(line: str, game: Game[Any]) -> list[str]:
    words = split_moves(line)
    text = " ".join(words).lower()
    # Black moves first and no board has a column x, so `o8...` is the pos notation and `X08...` is ours.
    if isinstance(game, Gomoku) and _POINTS.fullmatch(text) and "x" not in text:
        points = re.findall(r"([a-z])(\d+)", text)
        return _stones(game, [(ord(letter) - ord("a"), int(row) - 1) for letter, row in points])
    return words


def _offsets(line: str, game: Gomoku) -> list[str]:
    if not _NUMBERS.fullmatch(line) or len(split_moves(line)) % 2:
        if line[0].isalpha():
            return _moves_or_points(line, game)
        raise GameError("expected pairs of offsets from the centre, as in 0,0, 1,-2")
    numbers = [int(word) + game.size // 2 for word in split_moves(line)]
    return _stones(game, list(zip(numbers[::2], numbers[1::2], strict=True)))


def _stones(game: Gomoku, points: list[tuple[int, int]]) -> list[str]:
    for number, point in enumerate(points, 1):
        if not all(0 <= coordinate < game.size for coordinate in point):
            raise GameError(
                f"move {number} is off the {game.size}x{game.size} board; is the file for another size?"
            )
    return [move_text(PIECES[ply % 2], row * game.size + column) for ply, (column, row) in enumerate(points)]
