"""The commands that play no tournament."""

import typer

commands = typer.Typer()
