"""Before a run: which build each entrant is, what has changed since it last played, and what cannot be known."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from harness.config.setup import Setup
from harness.entrants.build import ABSENT, file_state, is_left_out
from harness.entrants.entrant import Entrant
from harness.processes.file_watch import UNKNOWN, FileUse
from harness.runs.builds import notices
from harness.runs.builds.ledger import Entry, Ledger
from harness.runs.builds.matching import Matcher, changed_declared, path_of, rules_build
from harness.runs.builds.snapshots import folders_of, take_snapshot
from harness.store.builds import Build, States, hash_of
from harness.store.reader import Reader

FORMAT_1 = "its games were stored by an earlier harness"


class Review(NamedTuple):
    setup: Setup  # with the salts that its entrants and rules have in this store
    ledger: Ledger
    changes: dict[str, list[str]]  # the files, by entrant; the game's are under ""
    warnings: list[str]


def with_origins(setup: Setup) -> Setup:
    return _with_entrants(
        setup, [replace(entrant, origin=entrant.digest.hex()) for entrant in setup.entrants]
    )


def review_builds(
    setup: Setup, playing: set[str], store: Reader, try_engines: Callable[[], Sequence[FileUse]]
) -> Review:
    """`playing` holds origins. The engines are tried for a move only where that can settle a doubt."""
    return _Reviewer(
        setup, [entrant for entrant in setup.entrants if entrant.origin in playing], store
    ).review(try_engines)


class _Reviewer:
    def __init__(self, setup: Setup, entrants: list[Entrant], store: Reader) -> None:
        self._setup, self._entrants, self._store, self._table = setup, entrants, store, store.builds
        self._matcher = Matcher(store.builds)
        self._snapshots: dict[str, States] = {}
        self._snapshot_of = cache(self._take_snapshot)
        self._stored_snapshot = cache(store.builds.snapshot)
        self._edited: list[Build] = []
        self._warnings: list[str] = []

    def review(self, try_engines: Callable[[], Sequence[FileUse]]) -> Review:
        stored = {entrant: self._matcher.stored_build(entrant) for entrant in self._entrants}
        new = {
            entrant: self._matcher.new_build(entrant) for entrant, build in stored.items() if build is None
        }
        inherited = [
            entrant for entrant, build in new.items() if not build.salt and self._has_format_1_games(entrant)
        ]
        doubts = {entrant: self._folder_changes(entrant, build) for entrant, build in stored.items() if build}
        uses = try_engines() if inherited or any(doubts.values()) else ()
        self._snapshot_of.cache_clear()  # the engines may have written to their folders
        for entrant, build in stored.items():
            if build and doubts[entrant] and self._settle(entrant, build, doubts[entrant], uses):
                stored[entrant] = self._matcher.stored_build(entrant)
        entries = [Entry(s, stored[s] or new.get(s) or self._matcher.new_build(s)) for s in self._entrants]
        for entrant, build in entries:
            if stored[entrant]:
                self._warn_of_own_files(entrant, build)
            elif not entrant.launch.builtin:
                build.snapshot = self._snapshot_of(folders_of(entrant))

        rules = rules_build(self._table, self._setup.rules)
        ledger = Ledger(entries)
        ledger.snapshots = self._snapshots
        ledger.note(use._replace(changed=[]) for use in uses)
        ledger.unsaved = {build: None for build in ledger.unsaved if build in stored.values()}
        for entrant, build in entries:
            if entrant in inherited:
                self._inherit(entrant, build)
            if build.doubtful:
                self._warnings.append(notices.newer_than_its_games(entrant, build.doubtful))
        ledger.unsaved |= dict.fromkeys([*self._edited, rules])
        entrants = {
            entrant: replace(entrant, build=build.declared, salt=build.salt) for entrant, build in entries
        }
        setup = _with_entrants(
            self._setup, [entrants.get(entrant, entrant) for entrant in self._setup.entrants]
        )
        setup = replace(setup, rules=setup.rules._replace(identity=rules.digest))
        return Review(setup, ledger, self._changes(entries, rules), list(dict.fromkeys(self._warnings)))

    def _has_format_1_games(self, entrant: Entrant) -> bool:
        return (
            not entrant.launch.builtin
            and self._store.format_1_date is not None
            and self._table.has_games(entrant.digest)
        )

    def _inherit(self, entrant: Entrant, build: Build) -> None:
        """Nobody saw what it read then. Dates are no proof, as copying a folder changes them, so they only warn."""
        build.unseen = build.unseen or FORMAT_1
        build.doubtful = [
            label
            for label, state in build.read.items()
            if state != ABSENT
            and os.path.getmtime(path_of(entrant, label)) > (self._store.format_1_date or 0)
        ]
        self._edited.append(build)

    def _folder_changes(self, entrant: Entrant, build: Build) -> States:
        """Those that its build does not account for, each as it was."""
        if entrant.launch.builtin or build.snapshot == (now := self._snapshot_of(folders_of(entrant))):
            return {}
        before = self._stored_snapshot(build.snapshot)
        known = {*build.read, *build.own, *build.extras, *dict(build.declared)}
        config = self._setup.document.source and self._setup.document.source.resolve()
        return {
            label: before.get(label, ABSENT)
            for label, _ in sorted(before.items() ^ self._snapshots[now].items())
            if label not in known
            and os.path.realpath(path := path_of(entrant, label)) != str(config)
            and not is_left_out(entrant, label, path)
        }

    def _settle(self, entrant: Entrant, build: Build, changes: States, uses: Sequence[FileUse]) -> bool:
        """Whether it reads one of the changed files after all: a new one, say, or one behind a cache."""
        read, written = self._reach(entrant, uses)
        real = {label: os.path.realpath(path_of(entrant, label)) for label in changes}
        changes = {label: state for label, state in changes.items() if real[label] not in written}
        hits = {
            label: state
            for label, state in changes.items()
            if any(f"{path}/".startswith(f"{real[label]}/") for path in read)
        }
        self._edited.append(build)
        if hits:
            build.read |= hits
        elif not build.unseen:
            build.snapshot = self._snapshot_of(folders_of(entrant))
        elif changes:
            self._warnings.append(notices.unseen_changes(entrant, build.unseen, list(changes)))
        return bool(hits)

    def _reach(self, entrant: Entrant, uses: Sequence[FileUse]) -> tuple[set[str], set[str]]:
        """The real paths that it read, itself or through a file that another engine made; and all written."""
        entrants = {each.origin: each for each in self._entrants}
        reads: dict[str, set[str]] = {origin: set() for origin in entrants}
        writes: dict[str, set[str]] = {origin: set() for origin in entrants}
        for use in uses:
            if user := entrants.get(use.origin):
                reads[use.origin].update(os.path.realpath(path_of(user, label)) for label, _ in use.read)
                writes[use.origin].update(os.path.realpath(path_of(user, label)) for label in use.made)
        own = reads[entrant.origin]
        sources = (reads[origin] for origin in entrants if writes[origin] & own)
        return own.union(*sources), set().union(*writes.values())

    def _warn_of_own_files(self, entrant: Entrant, build: Build) -> None:
        family = self._matcher.family(build.family)
        edited = [
            label
            for label, left in build.own.items()
            if left not in ("", UNKNOWN)
            and (now := file_state(path := path_of(entrant, label))) != ABSENT
            and all(now != other.own.get(label) for other in family)
            and not is_left_out(entrant, label, path)
        ]
        if edited:
            self._warnings.append(notices.own_files_edited(entrant, edited))

    def _changes(self, entries: Sequence[Entry], rules: Build) -> dict[str, list[str]]:
        previous = self._store.latest_run()
        if previous is None:
            return {}
        last_run = {
            engine.entrant.name: (engine.digest, engine.entrant) for engine in self._store.entrants(previous)
        }
        changes = {}
        if (
            last_rules := self._table.find(previous.rules_identity)
        ) and previous.game == self._setup.game.name:
            changes[""] = sorted({label for label, _ in rules.extras.items() ^ last_rules.extras.items()})
            if previous.rules_identity != rules.digest and not changes[""]:
                changes[""] = [os.path.basename(previous.game.partition(":")[0])]
        for entrant, build in entries:
            last = last_run.get(entrant.name) or self._table.last_named(entrant.name)
            if last and last[0].hex() != build.digest and last[1].launch.commands == entrant.launch.commands:
                was = self._table.find(last[0].hex()) or Build(
                    "", "", declared=last[1].build, extras=build.extras
                )
                was = next((edited for edited in self._edited if edited.digest == was.digest), was)
                changes[entrant.name] = sorted(
                    {*changed_declared(entrant, was), *self._matcher.differences(entrant, was)}
                )
        return {name: files for name, files in changes.items() if files}

    def _take_snapshot(self, folders: tuple[str, ...]) -> str:
        states = take_snapshot(folders)
        self._snapshots[snapshot := hash_of(states)] = states
        return snapshot


def _with_entrants(setup: Setup, entrants: Sequence[Entrant]) -> Setup:
    return replace(
        setup,
        declarations=[
            e._replace(entrant=entrant) for e, entrant in zip(setup.declarations, entrants, strict=True)
        ],
    )
