"""Finds the stored build that an entrant is now, or makes a new one."""

import os
from dataclasses import replace
from functools import cache

from harness.entrants.build import ABSENT, is_left_out, read_extras
from harness.entrants.entrant import Entrant
from harness.referee.records import Rules
from harness.runs.builds.snapshots import state_of
from harness.store.builds import Build, BuildTable, States, hash_of


class Matcher:
    """The first build of an entrant has no salt, so its digest is that of a store from before builds."""

    def __init__(self, table: BuildTable) -> None:
        self._family = cache(table.family)
        self._extras = cache(read_extras)
        self._state = cache(state_of)

    def family_of(self, entrant: Entrant) -> list[Build]:
        return self._family(_family_of(entrant))

    def forget_files(self) -> None:
        self._state.cache_clear()

    def stored_build(self, entrant: Entrant) -> Build | None:
        fitting = [build for build in self._earlier(entrant) if not self.differences(entrant, build)]
        return max(reversed(fitting), key=lambda build: len(build.read), default=None)

    def new_build(self, entrant: Entrant) -> Build:
        # The whole family counts, since two of its entrants can give a tuning the same trials.
        family = self.family_of(entrant)
        differences: States = {}
        for build in family:
            if _declares_alike(entrant, build):
                differences |= self.differences(entrant, build)
        salt = hash_of(differences) if differences else ""
        while any(build.digest == replace(entrant, salt=salt).digest.hex() for build in family):
            salt = hash_of({"": salt})
        build = Build(
            replace(entrant, salt=salt).digest.hex(),
            _family_of(entrant),
            _entrant_of(entrant),
            entrant.build,
            salt,
        )
        build.extras = self._extras(entrant)
        # What made it new stays part of it. Behind a cache or `make`, so does all that it was seen to read.
        for last in self._earlier(entrant)[-1:]:
            kept = last.read if last.settled else self.differences(entrant, last).keys() & last.read
            build.read = {label: self._state(path_of(entrant, label)) for label in kept}
        return build

    def differences(self, entrant: Entrant, build: Build) -> States:
        """The undeclared files and the extras that are not as the build has them, as they are now."""
        extras = self._extras(entrant)
        now = {label: self._state(path_of(entrant, label)) for label in build.read}
        changed = {label: state for label, state in now.items() if state != build.read[label]}
        changed |= {label: extras.get(label, "") for label, _ in extras.items() ^ build.extras.items()}
        changed = {label: state for label, state in changed.items() if not is_excused(entrant, build, label)}
        if settled := build.settled:  # one that is deleted will be made again
            volatile = {label for other in self.family_of(entrant) for label in other.volatile}
            now = {label: self._state(path_of(entrant, label)) for label in settled.keys() - volatile}
            changed |= {label: state for label, state in now.items() if state not in (settled[label], ABSENT)}
        return {
            label: s
            for label, s in changed.items()
            if not is_left_out(entrant, label, path_of(entrant, label))
        }

    def _earlier(self, entrant: Entrant) -> list[Build]:
        identity = _entrant_of(entrant)
        return [b for b in self.family_of(entrant) if b.entrant == identity and _declares_alike(entrant, b)]


def rules_build(table: BuildTable, rules: Rules) -> Build:
    """Its digest is the identity that the rules go by in this store."""
    first = table.find(rules.identity)
    is_first = first is None or first.extras == dict(rules.files)
    return Build(rules.identity if is_first else rules.salted_identity, "rules", extras=dict(rules.files))


def changed_declared(entrant: Entrant, build: Build) -> list[str]:
    labels = {label for label, _ in set(entrant.build) ^ set(build.declared)}
    return sorted(label for label in labels if not is_excused(entrant, build, label))


def is_excused(entrant: Entrant, build: Build, label: str) -> bool:
    """A file that an engine writes is no part of the build, unless `files` names it outright."""
    return label in build.own and not is_named_outright(entrant, label)


def is_named_outright(entrant: Entrant, label: str) -> bool:
    return label in map(os.path.normpath, entrant.launch.files)


def path_of(entrant: Entrant, label: str) -> str:
    return os.path.join(entrant.launch.directory, label)


def _declares_alike(entrant: Entrant, build: Build) -> bool:
    return entrant.build == build.declared or not changed_declared(entrant, build)


def _entrant_of(entrant: Entrant) -> str:
    return replace(entrant, build=(), salt="").digest.hex()


def _family_of(entrant: Entrant) -> str:
    return _entrant_of(replace(entrant, name="").with_launch(options=()))
