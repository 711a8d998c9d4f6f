"""Changed files that a build does not account for, and whether a trial move shows the engine to read them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from harness.entrants.build import ABSENT, is_left_out
from harness.entrants.entrant import Entrant
from harness.entrants.user_files import label_of
from harness.processes.file_watch import FileUse
from harness.runs.builds.matching import path_of
from harness.runs.builds.snapshots import MOST_ENTRIES
from harness.store.builds import Build, States

MOST_FOLDERS = 100


def folder_changes(entrant: Entrant, build: Build, before: States, now: States) -> States:
    """Between two snapshots, each as it was."""
    known = _known(build)
    return {
        label: before.get(label, ABSENT)
        for label, _ in sorted(before.items() ^ now.items())
        if label not in known and not is_left_out(entrant, label, path_of(entrant, label))
    }


def new_neighbours(entrant: Entrant, build: Build, snapshot: States) -> States:
    """What has appeared beside the files that it reads, where no snapshot reaches: the next checkpoint, say."""
    paths = [os.path.normpath(path_of(entrant, label)) for label in _known(build)]
    labels = (
        label_of(path, entrant.launch.directory) for path in _newer_entries(entrant, build, snapshot, paths)
    )
    return {label: ABSENT for label in labels if not is_left_out(entrant, label, path_of(entrant, label))}


class TrialMoveFiles:
    """What the engines read and wrote for a move, by real path."""

    def __init__(self, entrants: Sequence[Entrant], uses: Sequence[FileUse]) -> None:
        by_origin = {entrant.origin: entrant for entrant in entrants}
        self._reads: dict[str, set[str]] = {origin: set() for origin in by_origin}
        self._writes: dict[str, set[str]] = {origin: set() for origin in by_origin}
        for use in uses:
            if entrant := by_origin.get(use.origin):
                self._reads[use.origin].update(real_path(entrant, label) for label, _ in use.read)
                self._writes[use.origin].update(real_path(entrant, label) for label in use.made)
        self._written = set().union(*self._writes.values())

    def not_written(self, entrant: Entrant, changes: States) -> States:
        return {
            label: state for label, state in changes.items() if real_path(entrant, label) not in self._written
        }

    def read_among(self, entrant: Entrant, changes: States) -> States:
        """Those that it read, or read in, by itself or through a file that another engine made."""
        own = self._reads[entrant.origin]
        read = own.union(*(self._reads[origin] for origin, writes in self._writes.items() if writes & own))
        reached = read | {folder for path in read for folder in _folders_above(path)}
        return {
            label: s
            for label, s in self.not_written(entrant, changes).items()
            if real_path(entrant, label) in reached
        }


def real_path(entrant: Entrant, label: str) -> str:
    return os.path.realpath(path_of(entrant, label))


def _known(build: Build) -> set[str]:
    return {*build.read, *build.own, *build.extras, *dict(build.declared)}


def _newer_entries(entrant: Entrant, build: Build, snapshot: States, known: list[str]) -> Iterator[str]:
    unseen = [label for label, state in build.read.items() if state != ABSENT and label not in snapshot]
    nearby = (islice(_folders_above(os.path.normpath(path_of(entrant, label))), 2) for label in unseen)
    too_busy = {"/", "/tmp", os.path.expanduser("~"), entrant.launch.directory}
    folders = [f for f in dict.fromkeys(f for pair in nearby for f in pair) if f not in too_busy]
    accounted = {*known, *(folder for path in known for folder in _folders_above(path))}
    for folder in folders[:MOST_FOLDERS]:
        with suppress(OSError), os.scandir(folder) as entries:
            if os.stat(folder).st_ctime >= build.checked:  # else it has no new entry
                for entry in islice(entries, 30 * MOST_ENTRIES):
                    if (
                        entry.path not in accounted
                        and entry.stat(follow_symlinks=False).st_ctime >= build.checked
                    ):
                        yield entry.path


def _folders_above(path: str) -> Iterator[str]:
    while path != (path := os.path.dirname(path)):
        yield path
