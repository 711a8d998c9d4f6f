"""`harness init`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="Made if it does not exist.")] = Path(),
    lang: Annotated[str, Option(metavar="python|c|javascript", help="The bot's language.")] = "python",
) -> None:
    """Write a starter folder: a config and a working bot."""
    from harness.starter import write_starter

    write_starter(folder, lang)
