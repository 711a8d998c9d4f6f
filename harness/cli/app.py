"""Gathers the commands into one program."""

from typing import Annotated

import typer

from harness import __version__
from harness.cli import reading, running, tools

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,  # rich would double the start-up time
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (running, reading, tools):
    app.add_typer(module.commands)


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
