"""A test that the author of a game can run: does it keep the promises that the referee relies on?"""

import random
from typing import Any

from harness.games.base import Game, GameError, MalformedMove, Outcome


def check_game(game: Game[Any], *, games: int = 200, seed: int = 1) -> None:
    """Plays random games. Raises GameError at the first broken promise, with the moves that lead to it."""
    from harness.games.plugins import describe_bug

    chance = random.Random(seed)
    seen: set[str] = set()
    for _ in range(games):
        moves: list[str] = []
        try:
            _check_one_game(game, chance, moves, seen)
        except Exception as error:
            cause = str(error) if type(error) is GameError else describe_bug(error)
            raise GameError(f"after the moves [{' '.join(moves)}]: {cause}") from None


def _check_one_game(game: Game[Any], chance: random.Random, moves: list[str], seen: set[str]) -> None:
    _require(len(set(game.seats)) == 2, "seats must be two different names")
    state = game.start()
    _require(game.turn(state) == 0, "seat 0 must move first")
    while (outcome := game.outcome(state)) is None:
        _require(len(moves) < game.max_plies, f"the game outlasts max_plies, {game.max_plies}")
        legal, text = list(game.legal_moves(state)), game.state_text(state)
        _check_position(game, state, legal, text)
        seen.update(legal)
        if stale := sorted(seen.difference(legal)):
            _check_refused(game, state, chance.choice(stale))
        move = chance.choice(legal)
        after = game.play(state, move)
        unchanged = (game.state_text(state), list(game.legal_moves(state))) == (text, legal)
        _require(unchanged, "play must return a new state and leave the old one as it was")
        _require(
            game.state_text(game.play(state, move)) == game.state_text(after), "play must be deterministic"
        )
        moves.append(move)
        state = after
    _require(
        isinstance(outcome, Outcome) and outcome.winner in (0, 1, None), "an Outcome's winner is 0, 1 or None"
    )
    _require(not game.legal_moves(state), "a finished game must have no legal moves")


def _check_position(game: Game[Any], state: Any, legal: list[str], text: str) -> None:
    _require(game.turn(state) in (0, 1), "turn must return 0 or 1")
    _require(isinstance(text, str) and text.isprintable(), "state_text must be one line with no tab")
    _require(bool(legal), "a game that is not over must have a legal move")
    _require(len(set(legal)) == len(legal), "a legal move is listed twice")
    for move in legal:
        is_word = isinstance(move, str) and move.split() == [move] and move.isprintable()
        _require(
            is_word and move.lower() != "resign", f"the move {move!r} must be one word of text, not 'resign'"
        )
        _require(game.parse_move(state, move) == move, f"parse_move must return {move!r} unchanged")
    try:
        game.parse_move(state, "thinking...")
    except MalformedMove:
        pass
    else:
        raise GameError("parse_move must raise MalformedMove for text that is no move")
    if type(game).parse_state is not Game.parse_state:
        _require(list(game.legal_moves(game.parse_state(text))) == legal, "parse_state must undo state_text")
    hash(game.canonical(state))
    if (rows := game.rows(state)) is not None:
        _require(len({len(row) for row in rows}) == 1, "rows must all have the same length")


def _check_refused(game: Game[Any], state: Any, move: str) -> None:
    try:
        game.play(state, game.parse_move(state, move))
    except GameError:
        return
    raise GameError(f"{move!r} is not among the legal moves, yet it was accepted")


def _require(holds: bool, promise: str) -> None:
    if not holds:
        raise GameError(promise)
