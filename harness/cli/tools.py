"""The commands that play no tournament."""

from pathlib import Path
from typing import Annotated

import typer

commands = typer.Typer()

GameName = Annotated[
    str,
    typer.Argument(
        metavar="GAME", help="tictactoe, order-chaos, gomoku, gomoku:size=9,rule=renju, FILE.py and so on."
    ),
]
MoveMs = Annotated[
    int, typer.Option(min=1, max=10**8, metavar="N", help="The milliseconds that an engine's move may take.")
]


@commands.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Made if it does not exist.")] = Path(),
    lang: Annotated[str, typer.Option(metavar="python|c|javascript", help="The bot's language.")] = "python",
) -> None:
    """Write a starter folder: a config and a working bot."""
    from harness.cli.init import write_starter

    write_starter(folder, lang)


@commands.command()
def check(
    game: GameName,
    command: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="COMMAND", help="The engine, after --. Without one, the game itself is checked."
        ),
    ] = None,
    protocol: Annotated[
        str | None,
        typer.Option(metavar="argv|line|gomocup", help="Default: argv; line for a bundled engine."),
    ] = None,
    seat: Annotated[str | None, typer.Option(metavar="NAME", help="For an engine with one seat.")] = None,
    move_ms: MoveMs = 1000,
    startup_ms: Annotated[
        int,
        typer.Option(min=1, max=10**8, metavar="N", help="What a line or gomocup engine may take to start."),
    ] = 10_000,
    send_legal: Annotated[bool, typer.Option("--send-legal", help="Send the legal moves too.")] = False,
) -> None:
    """Try an engine, and say what is wrong and how to fix it.

    \b
      harness check order-chaos -- python3 bot.py
      harness check gomoku --protocol gomocup -- ./pbrain-mine
      harness check ./mygame.py
    """
    if command:
        from harness.check.engine import check_engine

        time = {"move": f"{move_ms}ms", "startup": f"{startup_ms}ms"}
        check_engine(game, command, seat, {"protocol": protocol, "send_legal": send_legal, "time": time})
    else:
        from harness.check.rules import check_rules

        check_rules(game)


@commands.command()
def play(
    game: GameName,
    engine: Annotated[
        list[str] | None,
        typer.Option(
            "--engine",
            "-e",
            metavar="ENGINE",
            help="Your opponent: a command, or a bundled engine as in 'alphabeta --depth 2'."
            " Give two to watch them play. Default: the game's best bundled engine.",
        ),
    ] = None,
    two_people: Annotated[bool, typer.Option("--two-people", help="No engine: two people play.")] = False,
    seat: Annotated[
        str | None,
        typer.Option("--seat", "--marker", metavar="NAME", help="Yours, such as x, white or order."),
    ] = None,
    move_ms: MoveMs = 1000,
    protocol: Annotated[
        list[str] | None,
        typer.Option(
            metavar="argv|line|gomocup", help="For every engine, or one for each. Default: as in a config."
        ),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="For the engines. Default: a new one.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask whether you are ready.")] = False,
) -> None:
    """Play against an engine or a person, or watch two engines."""
    from harness.play.seating import Wishes, sit_down

    sit_down(game, Wishes(engine or [], protocol or [], two_people, seat, move_ms, seed, ready=yes))


@commands.command()
def position(
    game: GameName,
    moves: Annotated[
        list[str] | None,
        typer.Argument(metavar="MOVE", help="Such as X14 O07; - reads a move list a line from stdin."),
    ] = None,
    state: Annotated[
        str | None, typer.Option(metavar="S", help="Start from this state; . is an empty cell.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a position.")] = False,
) -> None:
    """Show the board, legal moves and result after some moves."""
    from harness.cli.position import show_positions

    show_positions(game, moves or [], state, as_json)


@commands.command()
def requests(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")],
    game_id: Annotated[str, typer.Argument(metavar="ID", help="From `harness games`; its start will do.")],
    move: Annotated[int, typer.Option(metavar="N", help="The last move to ask for; it picks the engine.")],
    run: Annotated[int | None, typer.Option(metavar="N", help="From `harness runs`.")] = None,
) -> None:
    """Print what a line engine was sent in a game, to pipe into it."""
    from harness.cli.replaying import show_requests

    show_requests(folder, run, game_id, move)
