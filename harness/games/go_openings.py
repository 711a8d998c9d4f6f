"""Openings in SGF: the main line of each game in a file, after the stones that it sets up."""

import re
from collections.abc import Iterator

from sgfmill import sgf, sgf_grammar

from harness.games.base import GameError
from harness.games.conventions import SavedGameError, SavedOpening
from harness.games.go import EMPTY, PASS, STONES, Go

_VALUE_OR_BRACKET = re.compile(r"\[(?:[^\\\]]|\\.)*\]|[()]", re.DOTALL)
_GAME_START = re.compile(r"\(\s*;")


def saved_openings(game: Go, text: str) -> Iterator[SavedOpening]:
    line, position = 1, 0
    while found := _GAME_START.search(text, position):
        line += text.count("\n", position, found.start())
        position = _end_of_game(text, found.start(), line)
        source = text[found.start() : position]
        try:
            tree = sgf_grammar.parse_sgf_game(source.encode())
            yield _opening(game, sgf.Sgf_game.from_coarse_game_tree(tree, "UTF-8"), line)
        except GameError as error:
            raise SavedGameError(line, str(error)) from None
        except ValueError as error:
            problem = str(error) or "a value is malformed, or a point is off the board"
            raise SavedGameError(line, f"this game is not valid SGF: {problem}") from None
        line += source.count("\n")


def _end_of_game(text: str, start: int, line: int) -> int:
    depth = 0
    for token in _VALUE_OR_BRACKET.finditer(text, start):
        depth += (token[0] == "(") - (token[0] == ")")
        if not depth:
            return token.end()
    raise SavedGameError(line, "this game's ( is never closed")


def _opening(game: Go, saved: sgf.Sgf_game, line: int) -> SavedOpening:
    root, size = saved.get_root(), game.size
    if root.has_property("GM") and root.get("GM") != 1:
        raise GameError(f"this is a game of type GM[{root.get('GM')}], and Go is GM[1]")
    if saved.get_size() != size:
        raise GameError(f"this game is for size {saved.get_size()}, and the config's is {size}")
    points, moves = [EMPTY] * size**2, list[str]()
    first = None
    for node in saved.main_sequence_iter():
        if node.has_setup_stones() and moves:
            raise GameError(f"stones are set up after move {len(moves)}; only the start may be set up")
        for content, places in zip(STONES + EMPTY, node.get_setup_stones(), strict=True):
            for row, column in places:
                points[(size - 1 - row) * size + column] = content
        if node.has_property("PL") and not moves:
            first = "bw".index(node.get("PL"))
        colour, place = node.get_move()
        if colour is None:
            continue
        first = first if moves else "bw".index(colour)
        if first is not None and "bw"[(first + len(moves)) % 2] != colour:
            moves.append(PASS)  # as where handicap stones are saved as moves
        moves.append(PASS if place is None else game.names[(size - 1 - place[0]) * size + place[1]])
    if first is None:
        first = int("X" in points and "O" not in points)  # white moves first after a handicap
    is_usual = first == 0 and set(points) == {EMPTY}
    return SavedOpening(
        line, None if is_usual else game.state_text(game.position("".join(points), first)), moves
    )
