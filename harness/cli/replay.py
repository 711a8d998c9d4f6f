"""`harness replay`."""

from typing import Annotated

from typer import Argument, Option

from harness.cli.arguments import Folder, Run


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
    from harness.reports.game_text import replay_lines
    from harness.store.reader import Reader

    with Reader(folder, run) as store:
        for line in replay_lines(store, game_id, move, boards):
            print(line)
