"""Opening files: one opening a line as a list of moves, or in a notation or format of the game's own."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from harness.errors import ConfigError
from harness.games import Game, GameError, is_plugin
from harness.games.base import parsed, possible_moves, replay, start_of
from harness.games.conventions import SavedGameError, SavedOpening, conventions_of
from harness.openings.formats import foreign_format
from harness.openings.sources import ListedOpenings, Openings, StreamedOpenings
from harness.referee.records import Opening, opening_from
from harness.text_files import lines_of, read_bytes

MOST_BYTES = 64 * 2**20
CHECKED_WHOLE_BYTES = 2**18
_MARK = re.compile('[,;#"\u2212]')
_COMMENT = re.compile(r"(?:^|(?<=[\s\d]))#.*")


def openings_from(path: Path, game: Game[Any], description: str, plies: int | None = None) -> Openings:
    """A small file is checked whole. In a large one a bad line raises ConfigError when it is reached.

    Each opening is cut after `plies` moves.
    """
    data = read_bytes(path, MOST_BYTES)
    source = _in_file(path, data, game, plies)
    if len(data) <= CHECKED_WHOLE_BYTES:
        return ListedOpenings(list(source), description)
    digest = hashlib.sha256(data).hexdigest()[:16] + ("" if plies is None else f" {plies}")
    openings = StreamedOpenings(source, description, digest)
    openings.available(1)
    return openings


def read_openings(path: Path, game: Game[Any]) -> list[Opening]:
    return list(_in_file(path, read_bytes(path, MOST_BYTES), game))


def parse_openings(text: str, name: str, game: Game[Any]) -> list[Opening]:
    return list(_distinct(lambda: text.split("\n"), name, game))


def _in_file(path: Path, data: bytes, game: Game[Any], plies: int | None = None) -> Iterator[Opening]:
    if conventions_of(game).has_saved_games and not data.isascii() and b"\0" not in data[:4000]:
        data = data.decode(errors="replace").encode()  # names and comments in PGN and SGF are often Latin-1
    openings = _distinct(lambda: lines_of(data, str(path)), str(path), game, plies)
    try:
        first = next(openings)
    except ConfigError:
        if complaint := foreign_format(path, data, game):
            raise ConfigError(f"{path}, line 1: {complaint}") from None
        raise
    yield first
    yield from openings


def _distinct(
    lines: Callable[[], Iterable[str]], name: str, game: Game[Any], plies: int | None = None
) -> Iterator[Opening]:
    """In the file's order, less those that transpose to or mirror an earlier one."""
    saved = conventions_of(game).saved_openings(lines)
    seen: set[object] = set()
    try:
        for number, state, opening in (
            _listed(lines, game, plies) if saved is None else _saved(saved, game, plies)
        ):
            if game.outcome(state) is not None:
                fix = (
                    "remove the line"
                    if saved is None
                    else "remove it, or cut each game short with `plies: 8`"
                )
                raise SavedGameError(number, f"the game is already over after these moves; {fix}")
            if (position := game.canonical(state)) not in seen:
                seen.add(position)
                yield opening
    except SavedGameError as error:
        raise ConfigError(f"{name}, line {error.line}: {error}") from None
    if not seen:
        raise ConfigError(f"{name}, line 1: the file holds no openings; write one list of moves a line")


def _listed(
    lines: Callable[[], Iterable[str]], game: Game[Any], plies: int | None
) -> Iterator[tuple[int, Any, Opening]]:
    """Each with its line and the state that it leads to."""
    read = conventions_of(game).opening_reader(lambda: map(_bare, lines()))
    is_users = is_plugin(game.name)
    for number, line in enumerate(lines(), 1):
        try:
            whole, rest = _whole_moves(line, game) if is_users and _MARK.search(line) else ([], line)
            if (rest := _bare(rest)) or whole:
                yield number, *play_through(game, (whole + read(rest, not whole))[:plies])
        except GameError as error:
            raise SavedGameError(number, str(error)) from None


def _saved(
    saved: Iterable[SavedOpening], game: Game[Any], plies: int | None
) -> Iterator[tuple[int, Any, Opening]]:
    conventions, usual = conventions_of(game), game.state_text(game.start())
    for number, start, words in saved:
        try:
            state = start_of(game, start)
        except GameError as error:
            raise SavedGameError(number, str(error)) from None
        start, moves = start and game.state_text(state), []
        for word in words[:plies]:
            if game.outcome(state) is not None:
                break
            try:
                moves.append(conventions.read_move(state, word))
            except GameError as error:
                raise SavedGameError(number, f"move {len(moves) + 1} ({word[:40]!r}): {error}") from None
            state = game.play(state, moves[-1])
        yield number, state, opening_from(None if start == usual else start, moves)


def _whole_moves(line: str, game: Game[Any]) -> tuple[list[str], str]:
    """In a user's game a comma or a # may be part of a move: the words that are legal as they stand, and the rest."""
    state, moves, words = game.start(), list[str](), line.split()
    for word in words:
        legal = () if word == "#" or game.outcome(state) is not None else list(possible_moves(game, state))
        move = next((form for form in (word, word[:-1] if word[-1] in ",;" else word) if form in legal), None)
        if move is None:
            break
        moves.append(move)
        state = game.play(state, move)
    return moves, " ".join(words[len(moves) :])


def play_through(game: Game[Any], words: list[str]) -> tuple[Any, Opening]:
    """The last state, and the moves in their true spelling."""
    states = replay(game, words)
    return states[-1], tuple(parsed(game, state, word) for state, word in zip(states, words, strict=False))


def _bare(line: str) -> str:
    return " ".join(_COMMENT.sub("", line).replace('"', " ").replace("\u2212", "-").split()).strip(",; ")
