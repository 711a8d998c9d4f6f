"""`harness games`."""

from typing import Annotated, Literal

from typer import Option

from harness.cli.arguments import Folder, Run
from harness.cli.console import note
from harness.errors import ConfigError
from harness.text import suggest

Reason = Literal[
    "rules",
    "resign",
    "adjudicated",
    "disputed",
    "timeout",
    "crash",
    "malformed",
    "illegal",
    "flood",
    "memory",
]
_SCORES = {0: "1-0", 1: "0-1", None: "draw"}


def games(
    folder: Folder,
    engine: Annotated[str | None, Option(metavar="NAME", help="Only this engine's games.")] = None,
    lost: Annotated[bool, Option("--lost", help="Only those that the engine, or anyone, lost.")] = False,
    reason: Annotated[Reason | None, Option(case_sensitive=False, help="Only those that ended so.")] = None,
    run: Run = None,
) -> None:
    """List games, with the ids that `replay` takes."""
    from harness.store.reader import Reader

    with Reader(folder, run) as store:
        names, (first, second) = store.player_names(), store.run().seats
        if engine is not None and engine not in names:
            raise ConfigError(f"{folder} has no engine named {engine!r}; {suggest(engine, names)}")
        width = max(map(len, [*names, first, second]))
        line = f"{{:16}}  {{:{width}}}  {{:{width}}}  {{:6}}  {{:>5}}  {{}}"
        found = 0
        for found, game in enumerate(store.games(engine, lost, [reason] if reason else []), 1):
            if found == 1:
                print(line.format("id", first, second, "result", "moves", "reason"))
            detail = game.fault.detail if game.fault else game.remark
            ending = f"{game.reason}: {detail}" if detail else game.reason
            print(line.format(game.id, *game.players, _SCORES[game.winner], len(game.moves), ending))
    if not found:
        note("No game matches.")
