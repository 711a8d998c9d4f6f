"""Before a run: which build each entrant is, what has changed since it last played, and what cannot be known."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from harness.config.setup import Setup
from harness.entrants.build import ABSENT, file_state, is_left_out
from harness.entrants.entrant import Entrant
from harness.processes.file_watch import UNKNOWN
from harness.referee.records import Answer
from harness.runs.builds import format_1, notices
from harness.runs.builds.doubts import TrialMoveFiles, folder_changes, new_neighbours, real_path
from harness.runs.builds.ledger import Ledger, LedgerEntry
from harness.runs.builds.matching import Matcher, changed_declared, path_of, rules_build
from harness.runs.builds.snapshots import folders_of, take_snapshot
from harness.store.builds import Build, States, hash_of
from harness.store.reader import Reader
from harness.workers.messages import Question

# Asks these, then each outside engine for a first move. The answers are in that order.
Ask = Callable[[Sequence[Question]], Sequence[Answer]]


class Review(NamedTuple):
    setup: Setup  # with the salts that its entrants and rules have in this store
    ledger: Ledger
    changes: dict[str, list[str]]  # the files, by entrant; the game's are under ""
    warnings: list[str]


def with_origins(setup: Setup) -> Setup:
    return _with_entrants(
        setup, [replace(entrant, origin=entrant.digest.hex()) for entrant in setup.entrants]
    )


def review_builds(setup: Setup, playing: set[str], store: Reader, ask: Ask) -> Review:
    """`playing` holds origins. The engines are asked for a move only where that can settle a doubt."""
    return _Reviewer(setup, [e for e in setup.entrants if e.origin in playing], store).review(ask)


class _Reviewer:
    def __init__(self, setup: Setup, entrants: list[Entrant], store: Reader) -> None:
        self._setup, self._entrants, self._store, self._table = setup, entrants, store, store.builds
        self._began = time.time() - 0.02  # files are dated by a coarser clock
        self._matcher = Matcher(store.builds)
        self._stored = {entrant: self._matcher.stored_build(entrant) for entrant in entrants}
        self._snapshots: dict[str, States] = {}
        self._snapshot_of = cache(self._take_snapshot)
        self._stored_snapshot = cache(store.builds.snapshot)
        self._edited: list[Build] = []
        self._warnings: list[str] = []

    def review(self, ask: Ask) -> Review:
        inherited = {
            entrant: format_1.stored_moves(self._setup, self._store, entrant)
            for entrant, build in self._stored.items()
            if not build
            and format_1.has_such_games(self._store, entrant)
            and not self._matcher.new_build(entrant).salt
        }
        doubts = {}
        for entrant, build in self._stored.items():
            if build:
                doubts[entrant] = self._doubts(entrant, build)
                self._warn_of_caches(entrant, build)
        answers: Sequence[Answer] = []
        if inherited or any(map(any, doubts.values())) or self._may_be_remade():
            answers = ask([stored.question for moves in inherited.values() for stored in moves])
        uses = [use for answer in answers for use in answer.files]
        if answers:
            self._settle(doubts, TrialMoveFiles(self._entrants, uses))

        entries = [
            LedgerEntry(entrant, self._stored[entrant] or self._new_build(entrant))
            for entrant in self._entrants
        ]
        ledger = Ledger(entries, self._snapshots)
        ledger.note(use._replace(changed=[]) for use in uses)
        for entrant, build in entries:
            if moves := inherited.get(entrant):
                own, answers = answers[: len(moves)], answers[len(moves) :]
                build.doubtful = format_1.doubtful_files(self._store, entrant, build, moves, own)
            if entrant in inherited:
                build.unseen = build.unseen or format_1.UNSEEN
                self._edited.append(build)
            if build.doubtful:
                self._warnings.append(notices.newer_than_its_games(entrant, build.doubtful))
        rules = rules_build(self._table, self._setup.rules)
        ledger.unsaved |= dict.fromkeys([*self._edited, rules])
        warnings = list(dict.fromkeys(self._warnings))
        return Review(self._salted(entries, rules), ledger, self._changes(entries, rules), warnings)

    def _doubts(self, entrant: Entrant, build: Build) -> tuple[States, States]:
        """The changes in its folder, and the new files elsewhere, that it may read though it was not seen to."""
        if entrant.launch.builtin:
            return {}, {}
        now = self._snapshots[self._snapshot_of(folders_of(entrant))]
        changes = folder_changes(entrant, build, self._stored_snapshot(build.snapshot), now)
        config = self._setup.document.source and str(self._setup.document.source.resolve())
        changes = {label: state for label, state in changes.items() if real_path(entrant, label) != config}
        return changes, new_neighbours(entrant, build, now)

    def _may_be_remade(self) -> bool:
        """Whether a changed engine's start may rewrite a file that stored games depend on, as `make` does."""
        families = [self._matcher.family_of(entrant) for entrant in self._entrants]
        return None in self._stored.values() and any(build.settled for family in families for build in family)

    def _settle(self, doubts: dict[Entrant, tuple[States, States]], trial: TrialMoveFiles) -> None:
        self._snapshot_of.cache_clear()  # the engines may have written to their folders
        self._matcher.forget_files()
        for entrant, (changes, neighbours) in doubts.items():
            build = self._stored[entrant]
            if build is None or not (changes or neighbours):
                continue
            self._edited.append(build)
            if hits := trial.read_among(entrant, neighbours | changes):
                build.read |= hits
                self._stored[entrant] = None
                continue
            build.checked = self._began
            if not build.unseen:
                build.snapshot = self._snapshot_of(folders_of(entrant))
            elif unexplained := trial.not_written(entrant, changes):
                self._warnings.append(notices.unseen_changes(entrant, build.unseen, list(unexplained)))
        if None in self._stored.values():  # else what they rewrote is only their own doing
            self._stored = {entrant: self._matcher.stored_build(entrant) for entrant in self._entrants}

    def _new_build(self, entrant: Entrant) -> Build:
        build = self._matcher.new_build(entrant)
        if not entrant.launch.builtin:
            build.snapshot, build.checked = self._snapshot_of(folders_of(entrant)), self._began
        return build

    def _warn_of_caches(self, entrant: Entrant, build: Build) -> None:
        """Before any engine runs, as that changes them."""
        family = self._matcher.family_of(entrant)
        edited = [
            label
            for label in build.volatile
            if build.own[label] not in ("", UNKNOWN)
            and (now := file_state(path := path_of(entrant, label))) != ABSENT
            and all(now != other.own.get(label) for other in family)
            and not is_left_out(entrant, label, path)
        ]
        if edited:
            self._warnings.append(notices.own_files_edited(entrant, edited))

    def _salted(self, entries: Sequence[LedgerEntry], rules: Build) -> Setup:
        salted = {
            entrant: replace(entrant, build=build.declared, salt=build.salt) for entrant, build in entries
        }
        setup = _with_entrants(
            self._setup, [salted.get(entrant, entrant) for entrant in self._setup.entrants]
        )
        return replace(setup, rules=setup.rules._replace(identity=rules.digest))

    def _changes(self, entries: Sequence[LedgerEntry], rules: Build) -> dict[str, list[str]]:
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
                files = {*changed_declared(entrant, was), *self._matcher.differences(entrant, was)}
                changes[entrant.name] = sorted(files.difference(was.own) or files)  # causes before effects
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
