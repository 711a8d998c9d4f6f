"""Opening files: one opening a line, as a list of moves or, for Gomoku, in the offset or pos notation."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from harness.errors import ConfigError
from harness.games import Game, GameError, is_plugin
from harness.games.base import replay
from harness.games.gomoku import SIZES, Gomoku
from harness.games.grid import PIECES, move_text
from harness.openings.formats import foreign_format
from harness.openings.sources import ListedOpenings, Openings, StreamedOpenings
from harness.referee.records import Opening
from harness.text_files import lines_of, read_bytes

MOST_BYTES = 64 * 2**20
CHECKED_WHOLE_BYTES = 2**18
_MARK = re.compile('[,;#"\u2212]')
_SEPARATORS = re.compile(r"[\s,;]+")
_COMMENT = re.compile(r"(?:^|(?<=[\s\d]))#.*")
_NUMBERS = re.compile(r"[-+]?\d{1,4}(?:[ ,;]+[-+]?\d{1,4})*", re.ASCII)
_POINTS = re.compile(r"(?:[a-z]\d{1,2} ?)+", re.ASCII)


def openings_from(path: Path, game: Game[Any], description: str) -> Openings:
    """A small file is checked whole. In a large one a bad line raises ConfigError when it is reached."""
    data = read_bytes(path, MOST_BYTES)
    source = _in_file(path, data, game)
    if len(data) <= CHECKED_WHOLE_BYTES:
        return ListedOpenings(list(source), description)
    openings = StreamedOpenings(source, description, hashlib.sha256(data).hexdigest()[:16])
    openings.available(1)
    return openings


def read_openings(path: Path, game: Game[Any]) -> list[Opening]:
    return list(_in_file(path, read_bytes(path, MOST_BYTES), game))


def parse_openings(text: str, name: str, game: Game[Any]) -> list[Opening]:
    return list(_distinct(lambda: text.split("\n"), name, game))


def _in_file(path: Path, data: bytes, game: Game[Any]) -> Iterator[Opening]:
    openings = _distinct(lambda: lines_of(data, str(path)), str(path), game)
    try:
        first = next(openings)
    except ConfigError:
        if complaint := foreign_format(path, data, game):
            raise ConfigError(f"{path}, line 1: {complaint}") from None
        raise
    yield first
    yield from openings


def _distinct(lines: Callable[[], Iterable[str]], name: str, game: Game[Any]) -> Iterator[Opening]:
    """In the file's order, less those that transpose to or mirror an earlier one."""
    has_offsets = cache(lambda: _has_offsets(lines(), game))
    is_users = is_plugin(game.name)
    seen: set[object] = set()
    for number, line in enumerate(lines(), 1):
        try:
            whole, rest = _whole_moves(line, game) if is_users and _MARK.search(line) else ([], line)
            if not (rest := _bare(rest)) and not whole:
                continue
            if isinstance(game, Gomoku) and rest and not whole and not rest[0].isalpha() and has_offsets():
                words = _offsets(rest, game)
            else:
                words = whole + _moves_or_points(rest, game)
            state, opening = play_through(game, words)
        except GameError as error:
            raise ConfigError(f"{name}, line {number}: {error}") from None
        if game.outcome(state) is not None:
            raise ConfigError(
                f"{name}, line {number}: the game is already over after these moves; remove the line"
            )
        if (position := game.canonical(state)) not in seen:
            seen.add(position)
            yield opening
    if not seen:
        raise ConfigError(f"{name}, line 1: the file holds no openings; write one list of moves a line")


def _whole_moves(line: str, game: Game[Any]) -> tuple[list[str], str]:
    """In a user's game a comma or a # may be part of a move: the words that are legal as they stand, and the rest."""
    state, moves, words = game.start(), list[str](), line.split()
    for word in words:
        legal = () if word == "#" or game.outcome(state) is not None else list(game.legal_moves(state))
        move = next((form for form in (word, word[:-1] if word[-1] in ",;" else word) if form in legal), None)
        if move is None:
            break
        moves.append(move)
        state = game.play(state, move)
    return moves, " ".join(words[len(moves) :])


def split_moves(line: str) -> list[str]:
    return [word for word in _SEPARATORS.split(line) if word]


def play_through(game: Game[Any], words: list[str]) -> tuple[Any, Opening]:
    """The last state, and the moves in their true spelling."""
    states = replay(game, words)
    return states[-1], tuple(map(game.parse_move, states, words))


def _bare(line: str) -> str:
    return " ".join(_COMMENT.sub("", line).replace('"', " ").replace("\u2212", "-").split()).strip(",; ")


def _has_offsets(lines: Iterable[str], game: Game[Any]) -> bool:
    """One notation holds for the whole file, since a line alone can be ambiguous: 3,4 is two cells or one."""
    assert isinstance(game, Gomoku)
    largest, has_commas = -1, False
    for count, line in enumerate(filter(_NUMBERS.fullmatch, map(_bare, lines))):
        numbers = list(map(int, split_moves(line)))
        if min(numbers) < 0:
            return True
        largest, has_commas = max(largest, *numbers), has_commas or "," in line
        if largest >= SIZES[-1] and count > 1000:  # no offset is so large
            return False
    # As cells, such small numbers would all lie on the top edge. Commas may mean offsets for a larger board.
    return 0 <= largest < (SIZES[-1] if has_commas else game.size // 2 + 1)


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
