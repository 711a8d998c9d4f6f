"""A stored game move by move, and the command that asks an engine again for one of them."""

import os
import sys
from dataclasses import replace
from typing import Any

from harness.entrants.build import file_state, read_build
from harness.entrants.entrant import Entrant
from harness.errors import ConfigError
from harness.games import Game, GameError, load_game
from harness.games.base import replay
from harness.protocols.connection import NO_CLOCK
from harness.protocols.reproduce import Request, line_requests, shell_command
from harness.referee.game import move_seed
from harness.referee.records import rules_of
from harness.store.builds import Build
from harness.store.folder import env_path
from harness.store.reader import Reader, StoredGame
from harness.text import listed


def stored_rules(store: Reader, game: StoredGame) -> Game[Any]:
    """Raises ConfigError if the game was a user's own, and its file is gone or no longer the same."""
    stored = store.rules(game.rules_id)
    try:
        rules = load_game(stored.name)
    except GameError as error:
        raise ConfigError(f"game {game.id} cannot be shown without its rules: {error}") from None
    if not rules_of(rules).goes_by(stored.identity):
        raise ConfigError(f"{stored.name} has changed since game {game.id}; `harness export` has its moves")
    return rules


def ask_again(store: Reader, rules: Game[Any], game: StoredGame, ply: int, as_played: bool = True) -> str:
    """`ply` counts from 0, the opening included. The one past the last move is the one that was forfeited."""
    seat = rules.turn(replay(rules, game.moves[:ply])[-1])
    _, digest, entrant = store.engine(game.engine_ids[seat])
    *earlier, last = _requests(entrant, rules, game, ply)
    # A Gomocup engine keeps its own board, so with other choices it would end up in another position.
    if not as_played or (entrant.launch.protocol == "gomocup" and ply < len(game.moves)):
        earlier = []
    folder = store.folder.absolute()
    printer = [
        sys.executable,
        "-P",
        "-m",
        "harness",
        "requests",
        str(folder),
        game.id,
        "--move",
        str(ply + 1),
        "--run",
        str(store.run().number),
    ]
    changed = _changed_files(entrant, store.builds.find(digest.hex()))
    return shell_command(
        entrant,
        rules,
        game.moves[:ply],
        last.seed,
        game.id,
        last.clock_ms,
        str(env_path(folder, digest)),
        earlier,
        printer,
        f"the build of {entrant.name} has changed since this game ({listed(changed)})" if changed else "",
    )


def requests_until(store: Reader, rules: Game[Any], game: StoredGame, ply: int) -> str:
    """What the engine that was to move at `ply` had been sent in this game. Raises ConfigError."""
    _, _, entrant = store.engine(game.engine_ids[rules.turn(replay(rules, game.moves[:ply])[-1])])
    if entrant.launch.protocol != "line":
        raise ConfigError(
            f"{entrant.name} speaks {entrant.launch.protocol}, not line; `harness replay` shows how to ask it"
        )
    return line_requests(entrant, rules, game.moves[:ply], game.id, _requests(entrant, rules, game, ply))


def _requests(entrant: Entrant, rules: Game[Any], game: StoredGame, last: int) -> list[Request]:
    movers = [rules.turn(state) for state in replay(rules, game.moves[:last])]
    times = dict(enumerate(game.times_ms, len(game.opening)))
    requests, clock = [], float(entrant.limits.game_ms)
    for ply in range(len(game.opening), last + 1):
        if movers[ply] == movers[last]:
            clock_ms, took = max(1, int(clock)) if entrant.limits.game_ms else NO_CLOCK, times.get(ply, 0.0)
            requests.append(Request(ply, move_seed(game.seed, ply), clock_ms, took))
            clock += entrant.limits.increment_ms - took
    return requests


def _changed_files(entrant: Entrant, build: Build | None) -> list[str]:
    read, own = (build.read, build.own) if build else ({}, {})
    try:
        changed = {label for label, _ in set(read_build(entrant)) ^ set(entrant.build)}
    except (OSError, ValueError):
        return ["its files cannot be read"]
    changed |= {
        label
        for label, state in read.items()
        if file_state(os.path.join(entrant.launch.directory, label)) != state
    }
    return sorted(changed.difference(own))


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
    return ask_again(store, rules, replace(game, moves=moves), len(moves), len(moves) == len(game.moves))
