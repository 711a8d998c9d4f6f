"""Adds to each entrant's build what the workers see it read and write, and stops a run in which one changes."""

import os
import socket
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from harness.entrants.build import ABSENT, changed_build_message, file_state, program_labels
from harness.entrants.entrant import Entrant
from harness.errors import HarnessError
from harness.processes.file_watch import MOST_WRITTEN, UNKNOWN, FileUse
from harness.runs.builds.doubts import real_path
from harness.runs.builds.matching import is_excused, is_named_outright, path_of
from harness.store.builds import Build, BuildTable, States


class LedgerEntry(NamedTuple):
    entrant: Entrant
    build: Build


class _Conflict(NamedTuple):
    entry: LedgerEntry
    label: str
    host: str


class Ledger:
    """A file that has changed may be an engine's own, written in a game whose end is still to be told.

    So a change is a *conflict* until some worker explains it, or until all have been heard.
    """

    def __init__(
        self, entries: Sequence[LedgerEntry] = (), snapshots: Mapping[str, States] | None = None
    ) -> None:
        self.warnings: list[str] = []  # the runner shows them, and empties the list
        self.unsaved: dict[Build, None] = {}
        self._snapshots = snapshots or {}  # those that the store may lack
        self._entries = {entry.entrant.origin: entry for entry in entries}
        self._made: set[str] = set()  # real paths, as two entrants may know one file by two labels
        self._updated: set[str] = set()
        self._first_states: States = {}  # of those, as an engine first left them
        self._left = {(build, label): state for _, build in entries for label, state in build.settled.items()}
        self._inputs = {
            (entrant.origin, label) for entrant, _ in entries for label in program_labels(entrant)
        }
        self._conflicts: list[_Conflict] = []

    @property
    def entries(self) -> Collection[LedgerEntry]:
        return self._entries.values()

    @property
    def has_conflicts(self) -> bool:
        return bool(self._conflicts)

    def note(self, uses: Iterable[FileUse]) -> None:
        for use in uses:
            if entry := self._entries.get(use.origin):
                self._note(entry, use)
        self._conflicts = [each for each in self._conflicts if not self._excuse(each.entry, each.label)]

    def require_no_conflicts(self) -> None:
        """Once every task under way has been told of. Raises HarnessError."""
        for (entrant, _), label, host in self._conflicts:
            raise HarnessError(changed_build_message(entrant, label, host))

    def close(self) -> None:
        """After the last engine has ended: notes how the engines left the files that they wrote."""
        for entry in self._entries.values() if self._made or self._updated else ():
            entrant, build = entry
            for label, state in {**dict(build.declared), **build.read}.items():
                if self._was_written(entrant, label) and file_state(path_of(entrant, label)) != state:
                    self._excuse(entry, label)
            for label, state in build.own.items():
                if state and self._was_written(entrant, label):
                    build.own[label] = now = file_state(path_of(entrant, label))
                    earlier = {
                        self._first_states.get(real_path(entrant, label), now),
                        self._left.get((build, label), now),
                    }
                    if earlier - {now, ABSENT, UNKNOWN} and label not in build.volatile:
                        build.volatile.append(label)
                    self.unsaved[build] = None

    def save(self, table: BuildTable) -> None:
        """In the transaction of the games that told of them. The caller empties `unsaved` once that is safe."""
        for build in self.unsaved:
            table.save(build)
        for snapshot in {build.snapshot for build in self.unsaved}.intersection(self._snapshots):
            table.save_snapshot(snapshot, self._snapshots[snapshot])

    def _note(self, entry: LedgerEntry, use: FileUse) -> None:
        entrant, build = entry
        self.unsaved[build] = None
        build.unseen = build.unseen or use.unseen
        if len(self._made) > 2 * MOST_WRITTEN:
            self._made.clear()
        self._made.update(real_path(entrant, label) for label in use.made)
        self._updated.update(real_path(entrant, label) for label in use.updated)
        for label in {*use.made, *use.updated}.intersection([*dict(use.read), *build.read, *build.settled]):
            with suppress(OSError):
                if os.path.getsize(path := real_path(entrant, label)):  # an empty one is being written
                    self._first_states.setdefault(path, file_state(path))
        build.reads_options |= any(label == entrant.launch.options_file for label, _ in use.read)
        declared = dict(build.declared)
        self._inputs.update(
            (entrant.origin, label)
            for label, state in use.read
            if label in declared and label not in build.own and (state, label in use.made) != (UNKNOWN, True)
        )
        for label in use.made:
            if len(build.own) < MOST_WRITTEN or label in build.read:
                self._excuse(entry, label)
        for label, state in use.read:
            if is_excused(entrant, build, label):
                build.own[label] = (
                    UNKNOWN if self._was_written(entrant, label) else build.own[label] or UNKNOWN
                )
            elif label not in declared and not (state == UNKNOWN and label in use.made):
                self._note_read(entry, label, state, use.host)
        self._conflicts += [_Conflict(entry, label, use.host) for label in use.changed]

    def _note_read(self, entry: LedgerEntry, label: str, state: str, host: str) -> None:
        entrant, build = entry
        is_new = label not in build.read
        if is_new:
            build.read[label] = file_state(path_of(entrant, label))
        if build.read[label] == ABSENT != state and host != socket.gethostname():
            if is_new:
                self.warnings.append(
                    f"{entrant.name} reads {label} on {host}, and it is not on this machine, so a change to it"
                    " will not be noticed; use --fresh after one."
                )
        elif build.read[label] != state or real_path(entrant, label) in self._made:
            self._conflicts.append(_Conflict(entry, label, host))

    def _excuse(self, entry: LedgerEntry, label: str) -> bool:
        """Makes the file the build's own if an engine wrote it. A declared one that it reads is input, though."""
        entrant, build = entry
        if is_named_outright(entrant, label) or (entrant.origin, label) in self._inputs:
            return False
        if label not in build.own:
            if not self._was_written(entrant, label):
                return False
            build.own[label] = UNKNOWN if build.read.pop(label, None) else ""
            self.unsaved[build] = None
        return True

    def _was_written(self, entrant: Entrant, label: str) -> bool:
        return real_path(entrant, label) in self._made or real_path(entrant, label) in self._updated
