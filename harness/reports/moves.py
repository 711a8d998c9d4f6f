"""A stored game move by move, and the command that asks an engine again for one of them."""

from dataclasses import replace
from typing import Any

from harness.errors import ConfigError
from harness.games import Game, GameError, load_game
from harness.games.base import replay
from harness.protocols.player import NO_CLOCK
from harness.protocols.reproduce import shell_command
from harness.records import rules_of
from harness.referee import move_seed
from harness.store.folder import env_path
from harness.store.reader import Reader, StoredGame


def stored_rules(store: Reader, game: StoredGame) -> Game[Any]:
    """Raises ConfigError if the game was a user's own, and its file is gone or no longer the same."""
    stored = store.rules(game.rules_id)
    try:
        rules = load_game(stored.name)
    except GameError as error:
        raise ConfigError(f"game {game.id} cannot be shown without its rules: {error}") from None
    if rules_of(rules).identity != stored.identity:
        raise ConfigError(f"{stored.name} has changed since game {game.id}; `harness export` has its moves")
    return rules


def ask_again(store: Reader, rules: Game[Any], game: StoredGame, ply: int) -> str:
    """`ply` counts from 0, the opening included. The one past the last move is the one that was forfeited."""
    movers = [rules.turn(state) for state in replay(rules, game.moves[:ply])]
    _, digest, spec = store.engine(game.engine_ids[movers[-1]])
    clock_ms = NO_CLOCK
    if spec.game_ms:
        own = [
            ms
            for seat, ms in zip(movers[len(game.opening) : -1], game.times_ms, strict=False)
            if seat == movers[-1]
        ]
        clock_ms = max(1, int(spec.game_ms - sum(own) + len(own) * spec.increment_ms))
    env_file = str(env_path(store.folder.absolute(), digest))
    return shell_command(
        spec, rules, game.moves[:ply], move_seed(game.seed, ply), game.id, clock_ms, env_file
    )


def reproduce_forfeit(store: Reader, rules: Game[Any], game: StoredGame) -> str:
    """An engine that failed to start lost out of turn, so it is asked for the next move that would be its own."""
    assert game.winner is not None
    moves, state = list(game.moves), replay(rules, game.moves)[-1]
    while rules.turn(state) == game.winner:
        options = [(move, rules.play(state, move)) for move in rules.legal_moves(state)]
        move, state = next((pair for pair in options if rules.outcome(pair[1]) is None), (None, state))
        if move is None:
            break
        moves.append(move)
    return ask_again(store, rules, replace(game, moves=moves), len(moves))
