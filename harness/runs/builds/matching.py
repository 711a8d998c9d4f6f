"""Finds the stored build that an entrant is now, or makes a new one."""

import os
from dataclasses import replace
from functools import cache

from harness.entrants.build import is_left_out, read_extras
from harness.entrants.entrant import EngineSpec
from harness.referee.records import Rules
from harness.runs.builds.snapshots import state_of
from harness.store.builds import Build, BuildTable, States, hash_of


class Matcher:
    """The first build of an entrant has no salt, so its digest is that of a store from before builds."""

    def __init__(self, table: BuildTable) -> None:
        self.family = cache(table.family)
        self._extras = cache(read_extras)
        self._state = cache(state_of)

    def stored_build(self, spec: EngineSpec) -> Build | None:
        fitting = [build for build in self._earlier(spec) if not self.differences(spec, build)]
        return max(reversed(fitting), key=lambda build: len(build.read), default=None)

    def new_build(self, spec: EngineSpec) -> Build:
        # The whole family counts, since two of its entrants can give a tuning the same trials.
        family = self.family(_family_of(spec))
        differences: States = {}
        for build in family:
            if _declares_alike(spec, build):
                differences |= self.differences(spec, build)
        salt = hash_of(differences) if differences else ""
        while any(build.digest == replace(spec, salt=salt).digest.hex() for build in family):
            salt = hash_of({"": salt})
        build = Build(
            replace(spec, salt=salt).digest.hex(), _family_of(spec), _entrant_of(spec), spec.build, salt
        )
        build.extras = self._extras(spec)
        # What made it new stays part of it, even if a cache or `make` keeps the next start from opening that.
        for last in self._earlier(spec)[-1:]:
            build.read = {label: s for label, s in self.differences(spec, last).items() if label in last.read}
        return build

    def differences(self, spec: EngineSpec, build: Build) -> States:
        """The undeclared files and the extras that are not as the build has them, as they are now."""
        extras = self._extras(spec)
        now = {label: self._state(path_of(spec, label)) for label in build.read}
        changed = {label: state for label, state in now.items() if state != build.read[label]}
        changed |= {label: extras.get(label, "") for label, _ in extras.items() ^ build.extras.items()}
        return {
            label: state
            for label, state in changed.items()
            if not is_excused(spec, build, label) and not is_left_out(spec, label, path_of(spec, label))
        }

    def _earlier(self, spec: EngineSpec) -> list[Build]:
        entrant = _entrant_of(spec)
        return [b for b in self.family(_family_of(spec)) if b.entrant == entrant and _declares_alike(spec, b)]


def rules_build(table: BuildTable, rules: Rules) -> Build:
    """Its digest is the identity that the rules go by in this store."""
    first = table.find(rules.identity)
    is_first = first is None or first.extras == dict(rules.files)
    return Build(rules.identity if is_first else rules.salted_identity, "rules", extras=dict(rules.files))


def changed_declared(spec: EngineSpec, build: Build) -> list[str]:
    labels = {label for label, _ in set(spec.build) ^ set(build.declared)}
    return sorted(label for label in labels if not is_excused(spec, build, label))


def is_excused(spec: EngineSpec, build: Build, label: str) -> bool:
    """A file that an engine writes is no part of the build, unless `files` names it outright."""
    return label in build.own and not is_named_outright(spec, label)


def is_named_outright(spec: EngineSpec, label: str) -> bool:
    return label in map(os.path.normpath, spec.files)


def path_of(spec: EngineSpec, label: str) -> str:
    return os.path.join(spec.directory, label)


def _declares_alike(spec: EngineSpec, build: Build) -> bool:
    return spec.build == build.declared or not changed_declared(spec, build)


def _entrant_of(spec: EngineSpec) -> str:
    return replace(spec, build=(), salt="").digest.hex()


def _family_of(spec: EngineSpec) -> str:
    return _entrant_of(replace(spec, name="", options=()))
