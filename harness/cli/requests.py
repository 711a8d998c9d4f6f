"""`harness requests`."""

from typing import Annotated

from typer import Argument, Option

from harness.cli.arguments import Folder, Run


def requests(
    folder: Folder,
    game_id: Annotated[str, Argument(metavar="ID", help="From `harness games`; its start will do.")],
    move: Annotated[int, Option(metavar="N", help="The last move to ask for; it picks the engine.")],
    run: Run = None,
) -> None:
    """Print what a line engine was sent in a game, to pipe into it."""
    from harness.reports.game_text import requests_text
    from harness.store.reader import Reader

    with Reader(folder, run) as store:
        print(requests_text(store, game_id, move), end="")
