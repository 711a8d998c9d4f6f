"""Notices an engine whose kept copy is not all that it should play with."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from harness.entrants.build import ABSENT, file_state
from harness.entrants.copies import TREE, copy_path, manifest_of
from harness.errors import ConfigError
from harness.runs.builds.doubts import real_path
from harness.runs.builds.ledger import Entry
from harness.runs.versions.git import GitError, Repository
from harness.text import listed


def strays(entries: Iterable[Entry]) -> Iterator[str]:
    """Warnings of files that a copy lacks. Raises ConfigError if one plays with the checkout's files instead."""
    for entrant, build in entries:
        manifest = manifest_of(entrant.launch.copy) if entrant.launch.copy else None
        if manifest is None:
            continue
        top, tree, lacking = manifest.repository, copy_path(entrant.launch.copy, TREE), {}
        for label, state in (dict(build.declared) | build.read).items():
            path = real_path(entrant, label)
            if path.startswith(f"{tree}/"):
                if state == ABSENT and os.path.isfile(top + path.removeprefix(tree)):
                    lacking[os.path.relpath(path, tree)] = label
            elif path.startswith(f"{top}/") and file_state(tree + path.removeprefix(top)) not in (
                ABSENT,
                file_state(path),
            ):
                raise ConfigError(
                    f"engine {entrant.name} reads {path} in your checkout, and not the different one in its own copy,"
                    " so it is not the version that it stands for. Name that file by a relative path, in the"
                    " command, in `env` and in the engine; an editable install also leads to the checkout."
                )
        if ignored := [lacking[path] for path in _ignored(top, lacking)]:
            yield (
                f"{entrant.name} looked for {listed(ignored)}, which its copy lacks, as git ignores it."
                " If it needs the file, list it under `files`."
            )


def _ignored(top: str, paths: Iterable[str]) -> list[str]:
    with suppress(GitError):
        return Repository.around(top).ignored(list(paths)) if paths else []
    return []
