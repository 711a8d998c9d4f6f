"""The commands that read a folder of results."""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

commands = typer.Typer()

Folder = Annotated[Path, Argument(metavar="DIR", help="A folder of results, such as results/demo.")]
Run = Annotated[int | None, Option(metavar="N", help="From `harness runs`. [default: the latest]")]
Reason = Literal["rules", "resign", "timeout", "crash", "malformed", "illegal", "flood", "memory"]


@commands.command()
def runs(
    folder: Folder,
    form: Annotated[Literal["table", "json"], Option("--format", case_sensitive=False)] = "table",
) -> None:
    """List a folder's runs, with the numbers that --run takes."""
    from harness.reports.runs import runs_in, runs_text

    listed = runs_in(folder)
    print(json.dumps([vars(run) for run in listed]) if form == "json" else runs_text(listed))


@commands.command()
def standings(
    folder: Folder,
    form: Annotated[
        Literal["table", "markdown", "csv", "json"], Option("--format", case_sensitive=False)
    ] = "table",
    all_builds: Annotated[bool, Option("--all-builds", help="Include earlier builds and settings.")] = False,
    run: Run = None,
) -> None:
    """Print the tables of a run, finished or still going."""
    from harness.cli.showing import show_standings

    show_standings(folder, run, form, all_builds)


@commands.command()
def games(
    folder: Folder,
    engine: Annotated[str | None, Option(metavar="NAME", help="Only this engine's games.")] = None,
    lost: Annotated[bool, Option("--lost", help="Only those that the engine, or anyone, lost.")] = False,
    reason: Annotated[Reason | None, Option(case_sensitive=False, help="Only those that ended so.")] = None,
    run: Run = None,
) -> None:
    """List games, with the ids that `replay` takes."""
    from harness.cli.replaying import list_games

    list_games(folder, run, engine, lost, reason)


@commands.command()
def replay(
    folder: Folder,
    game_id: Annotated[str, Argument(metavar="ID", help="From `harness games`; its start will do.")],
    move: Annotated[
        int | None, Option(metavar="N", help="Show the board at this move, and how to ask for it again.")
    ] = None,
    boards: Annotated[bool, Option("--boards", help="Show the board after every move.")] = False,
    run: Run = None,
) -> None:
    """Show a game, and how to ask an engine again for a move."""
    from harness.cli.replaying import show_game

    show_game(folder, run, game_id, move, boards)


@commands.command()
def export(
    folder: Folder,
    form: Annotated[
        Literal["jsonl", "csv", "pgn", "sgf"], Option("--format", case_sensitive=False)
    ] = "jsonl",
    run: Run = None,
) -> None:
    """Print the games for other programs."""
    from harness.reports import exports
    from harness.store.reader import Reader

    with Reader(folder, run) as store:
        exports.export(store.run(), store.games(), form, sys.stdout)


@commands.command()
def report(folder: Folder, run: Run = None) -> None:
    """Write DIR/report.html, one page that needs no network."""
    from harness.reports.page import write_report
    from harness.reports.summary import summarise
    from harness.store.reader import Reader
    from harness.text import printable

    with Reader(folder, run) as store:
        print(printable(str(write_report(store, summarise(store)))))
