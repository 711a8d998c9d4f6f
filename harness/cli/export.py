"""`harness export`."""

import sys
from typing import Annotated, Literal

from typer import Option

from harness.cli.arguments import Folder, Run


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
