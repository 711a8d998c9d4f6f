"""What users are told about their engines' files."""

import json
from collections.abc import Sequence

from harness.entrants.entrant import Entrant
from harness.text import listed


def build_changed(name: str, files: Sequence[str]) -> str:
    """The name of the game's own files is empty."""
    return f"{f'the build of {name}' if name else 'the game'} has changed ({listed(files)})"


def unseen_changes(entrant: Entrant, why: str, files: Sequence[str]) -> str:
    return (
        f"the stored games of {entrant.name} may be stale: {listed(files)} changed in its folder since, and not all"
        f" that it reads could be seen ({why}). If it reads a file, list it, as in {_listing(entrant, files[0])},"
        f" and its games are played again; if not, {_listing(entrant, f'!{files[0]}')} ends this warning."
    )


def newer_than_its_games(entrant: Entrant, files: Sequence[str]) -> str:
    return (
        f"the stored games of {entrant.name} may be stale: it reads {listed(files)}, dated later than those games,"
        " which are from before harness watched what engines read. If that was an edit and not a copy, list the"
        f" file, as in {_listing(entrant, files[0])}, and its games are played again."
    )


def own_files_edited(entrant: Entrant, files: Sequence[str]) -> str:
    return (
        f"{listed(files)} changed since {entrant.name} last played. Engines rewrite it as they play, so it"
        f" is taken for a cache and replays nothing. If it is an input, list it: {_listing(entrant, files[0])}."
    )


def _listing(entrant: Entrant, pattern: str) -> str:
    return f"files: {json.dumps([*entrant.launch.files, pattern], ensure_ascii=False)}"
