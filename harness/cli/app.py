"""Gathers the commands into one program."""

from typing import Annotated

import typer

from harness import __version__
from harness.cli import (
    analyse,
    book,
    check,
    compare,
    copies,
    export,
    games,
    history,
    init,
    match,
    play,
    position,
    replay,
    report,
    requests,
    run,
    runs,
    selfplay,
    serve,
    standings,
    tune,
)

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,  # rich would double the start-up time
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    run.run,
    match.match,
    compare.compare,
    tune.tune,
    book.book,
    selfplay.selfplay,
    runs.runs,
    standings.standings,
    history.history,
    games.games,
    replay.replay,
    analyse.analyse,
    requests.requests,
    export.export,
    report.report,
    serve.serve,
    copies.copies,
    init.init,
    check.check,
    play.play,
    position.position,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"harness {__version__}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Bot-vs-bot tournaments with verdicts that can be trusted. Start with `harness init`."""
