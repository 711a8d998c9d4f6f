"""The check of a game's rules, for the author of a game."""

import shlex

from harness.errors import HarnessError
from harness.games import GameError, is_bundled
from harness.games.conformance import check_game, load_checked
from harness.games.naming import named_game
from harness.text import printable

MOST_GAMES, FEWEST_GAMES = 200, 5
EFFORT = 400_000  # a long game has many moves to check in each of its many positions


def check_rules(game_name: str) -> None:
    with named_game(game_name) as game:
        games = max(FEWEST_GAMES, min(MOST_GAMES, EFFORT // max(1, game.max_plies) ** 2))
        load_checked(game_name)  # whatever would stop a run
        try:
            check_game(game, games=games)
        except GameError as error:
            raise HarnessError(f"{game.name} breaks a promise of the Game interface, {error}") from None
        print(
            printable(f"ok    {game_name} kept the promises of the Game interface in {games} random games.")
        )
        if is_bundled(game.name):
            print(
                printable(
                    f"To check an engine, give its command: harness check {shlex.quote(game_name)} -- ./bot"
                )
            )
