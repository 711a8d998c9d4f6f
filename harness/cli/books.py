"""`harness book`."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from harness.cli.progress import note, warn
from harness.cli.sittings import folder_name, played
from harness.competitions.book_judges import plan_book
from harness.config.setup import RESULTS
from harness.errors import ConfigError, HarnessError
from harness.games.naming import named_game
from harness.runs.execution import Options
from harness.store.reader import Reader
from harness.text import counted, listed


def build(
    game_name: str,
    panel: Path | Sequence[str],
    count: int,
    plies: int | None,
    seed: int,
    out: Path | None,
    results: Path | None,
    options: Options,
) -> None:
    if out is not None and (out.is_dir() or not os.access(out if out.exists() else out.parent, os.W_OK)):
        raise ConfigError(f"cannot write the book to {out}; name a file in a folder that exists")
    with named_game(game_name) as game:
        setup, plan = plan_book(
            game, panel, count, plies, seed, results or RESULTS / folder_name("book", game_name)
        )
    if not panel and setup.entrants[0].launch.builtin == "random":
        warn(f"only `random` plays {game_name}, and it is a poor judge; name your own engines with --engine.")
    with played(setup, plan, options) as book, Reader(setup.out) as store:
        for warning in store.run().warnings:
            warn(warning)
    if not book.openings:
        raise HarnessError(
            f"none of {counted(book.tried, 'candidate')} had mixed results, so there is no book;"
            " try other --plies, or judges that differ more"
        )
    if len(book.openings) < count:
        warn(f"only {counted(len(book.openings), 'opening')} could be found; more --plies would allow more.")
    header = f"# {game_name}: {counted(len(book.openings), 'opening')} from `harness book`, seed {seed}\n"
    text = header + "".join(" ".join(opening) + "\n" for opening in book.openings)
    if out is None:
        sys.stdout.write(text)
    else:
        out.write_text(text, encoding="utf-8")
        judges = listed([entrant.name for entrant in book.entrants])
        note(f"Kept {len(book.openings):,} of {counted(book.tried, 'candidate')}, judged by {judges}.")
        note(f"To use them: openings: {{file: {out}}}")
