"""Moves as a person types and reads them: `13` in tic-tac-toe, `h8` or `x c4` on larger boards."""

import re
from typing import Any

from harness.games import Game, IllegalMove, MalformedMove
from harness.games.grid import GridGame, Position, move_text
from harness.games.tictactoe import TicTacToe
from harness.reports.board import labels
from harness.text import shorten

_ROW_AND_COLUMN = re.compile(r"(?P<piece>[xo])?(?P<row>[0-9])(?P<column>[0-9])")
_COLUMN_AND_ROW = re.compile(r"(?P<piece>[xo])?(?P<column>[a-z])(?P<row>[0-9]{1,3})")


def read_move(game: Game[Any], state: Any, text: str) -> str:
    """A legal move, in the game's own spelling. Raises GameError, saying why not."""
    if not isinstance(game, GridGame):
        move = game.parse_move(state, text)
        game.play(state, move)
        return move
    piece, cell = _piece_and_cell(game, state, text)
    try:
        game.play(state, move_text(piece, cell))
    except IllegalMove as error:
        raise IllegalMove(str(error).replace(f"cell {cell} ", f"cell {_cell_name(game, cell)} ")) from None
    return move_text(piece, cell)


def spell_move(game: Game[Any], move: str) -> str:
    if not isinstance(game, GridGame):
        return move
    cell = _cell_name(game, int(move[1:]))
    return f"{move[0].lower()} {cell}" if len(game.pieces[0]) > 1 else cell


def how_to_move(game: Game[Any], state: Any) -> str:
    if not isinstance(game, GridGame):
        return f"type one of the legal moves: {shorten(' '.join(game.legal_moves(state)), 300)}"
    if isinstance(game, TicTacToe):
        return "type the row, then the column, as in 13"
    if len(game.pieces[0]) > 1:
        return "type the piece, then the column and row, as in x c4"
    return f"type the column, then the row, as in {_cell_name(game, game.size // 2 * (game.size + 1))}"


def _piece_and_cell(game: GridGame, state: Position, text: str) -> tuple[str, int]:
    pattern = _ROW_AND_COLUMN if isinstance(game, TicTacToe) else _COLUMN_AND_ROW
    typed = pattern.fullmatch(re.sub(r"[\s,()]", "", text.lower()))
    if typed is None:
        raise MalformedMove(f"{shorten(text, 40)!r} is not a move")
    rows, columns = labels(game, game.size, game.size)
    row = str(int(typed["row"]))
    if row not in rows or typed["column"] not in columns:
        raise IllegalMove(
            f"that is off the board: rows run from 1 to {rows[-1]}, columns {columns[0]} to {columns[-1]}"
        )
    piece = (typed["piece"] or game.pieces[state.turn]).upper()
    if len(piece) > 1:
        raise MalformedMove("either seat places either piece, so say which")
    return piece, rows.index(row) * game.size + columns.index(typed["column"])


def _cell_name(game: GridGame, cell: int) -> str:
    rows, columns = labels(game, game.size, game.size)
    row, column = rows[cell // game.size], columns[cell % game.size]
    return row + column if isinstance(game, TicTacToe) else column + row
