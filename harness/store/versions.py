"""What a store remembers of where each engine came from, so that one version is known under any name."""

import json
from typing import NamedTuple


class Commit(NamedTuple):
    id: str
    subject: str
    date: int  # in Unix time
    depth: int  # how many commits lead to it


class Checkout(NamedTuple):
    repository: str
    subfolder: str  # the engine's, from its top
    revision: str  # as typed
    commit: Commit | None  # for a working tree, its HEAD
    changed: dict[str, str]  # what a working tree had instead: each path's blob, or "" if it was deleted
    config: str  # from the top


class Provenance(NamedTuple):
    """Shared by an entrant and those that a tuning makes of it."""

    build: str  # its digest
    env: str  # a hash, as the store keeps no values
    checkout: Checkout | None
    making: str  # a hash of its build command, if it has one

    def to_json(self) -> str:
        return json.dumps([self.env, self.checkout, self.making])

    @classmethod
    def from_json(cls, build: str, text: str) -> "Provenance":
        env, checkout, making = json.loads(text)
        if checkout:
            repository, subfolder, revision, commit, changed, config = checkout
            checkout = Checkout(repository, subfolder, revision, commit and Commit(*commit), changed, config)
        return cls(build, env, checkout, making)
