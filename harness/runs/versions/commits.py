"""Which commit a version is, though it may have played before it had one."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from harness.competitions.formats import config_model
from harness.config.document import Document
from harness.config.entry import with_defaults
from harness.config.schema import Engine, validated
from harness.config.values import is_same
from harness.entrants.identity import content_hash
from harness.errors import ConfigError
from harness.runs.versions.git import GitError, Repository, Tree, blob_at
from harness.runs.versions.lineage import Appearance
from harness.runs.versions.sources import source_at
from harness.store.versions import Checkout, Commit
from harness.text_files import decode

MOST_COMMITS_SEARCHED = 100  # after the one that a working tree was based on


class CommitFinder:
    """Asks the repositories, where they still are."""

    def __init__(self) -> None:
        self._repository = cache(Repository.around)
        self._tree = cache(lambda repository, commit: source_at(repository, commit).files)
        self._commits_after = cache(Repository.commits_after)
        self._is_on_a_branch = cache(Repository.is_on_a_branch)
        self._content = cache(Repository.content)
        self._entries = cache(entries_in)

    def commit_of(self, version: list[Appearance]) -> Commit | None:
        """The earliest that holds all that it plays with, on a branch if there is one."""
        found = [each for appearance in version if (each := self._on_a_branch(appearance))]
        best = min(found, key=lambda each: (not each[1], each[0].depth))[0] if found else None
        return best or min(filter(None, map(_own_commit, version)), key=lambda c: c.depth, default=None)

    def _on_a_branch(self, appearance: Appearance) -> tuple[Commit, bool] | None:
        """Also whether the config there has its options, which `tune --write` may have put in after it played."""
        if (checkout := appearance.checkout) is None:
            return None
        with suppress(GitError):
            repository, first = self._repository(checkout.repository), None
            for commit in self._holding_its_files(repository, appearance, checkout):
                first = first or commit
                if is_whole := self._has_its_options(
                    repository, self._tree(repository, commit), appearance, checkout
                ):
                    first = commit
                    break
            if first and (found := repository.commit(first)):
                return found, is_whole
        return None

    def _holding_its_files(
        self, repository: Repository, appearance: Appearance, checkout: Checkout
    ) -> Iterator[str]:
        if (own := _own_commit(appearance)) and self._is_on_a_branch(repository, own.id):
            yield own.id
        launch = appearance.engine.entrant.launch
        base = self._tree(repository, checkout.commit.id) if checkout.commit else {}
        wanted = {path: blob_at(base, path) for path in _paths(appearance, checkout)}
        wanted |= {path: checkout.changed[path] for path in uncommitted(appearance)}
        options = _path(checkout, launch.options_file) if launch.options_state else ""
        wanted.pop(options, None)
        for commit in self._commits_after(repository, checkout.commit, MOST_COMMITS_SEARCHED):
            tree = self._tree(repository, commit)
            if all(blob_at(tree, path) == blob for path, blob in wanted.items()) and (
                not options
                or (options in tree and self._state(repository, tree[options].id) == launch.options_state)
            ):
                yield commit

    def _has_its_options(
        self, repository: Repository, tree: Tree, appearance: Appearance, checkout: Checkout
    ) -> bool:
        if not appearance.options:
            return True
        entries = self._entries(repository, tree[checkout.config].id) if checkout.config in tree else []
        return any(_are_among(appearance.options, entry.options) for entry in entries)

    def _state(self, repository: Repository, blob: str) -> str:
        return content_hash(self._content(repository, blob))


def entries_in(repository: Repository, blob: str) -> list[Engine]:
    """Of a committed config, with its defaults. Empty if it cannot be read."""
    with suppress(ConfigError):
        config = validated(Document.parse(decode(repository.content(blob), ""), Path()), config_model())
        return [with_defaults(entry, config.defaults)[0] for entry in config.engines]
    return []


def uncommitted(appearance: Appearance) -> list[str]:
    """The paths that it plays with, and that its working tree had changed."""
    if (checkout := appearance.checkout) is None:
        return []
    is_seen = appearance.build is not None and not appearance.build.unseen
    return sorted(_paths(appearance, checkout) & checkout.changed.keys() if is_seen else checkout.changed)


def _own_commit(appearance: Appearance) -> Commit | None:
    """The one that it played as, unless it differed from that."""
    differs = uncommitted(appearance) or appearance.engine.entrant.launch.options_state
    return appearance.checkout.commit if appearance.checkout and not differs else None


def _are_among(options: Mapping[str, str], others: Mapping[str, str]) -> bool:
    return all(key in others and is_same(value, others[key]) for key, value in options.items())


def _paths(appearance: Appearance, checkout: Checkout) -> set[str]:
    """Its files, from the top of the repository."""
    return {_path(checkout, label) for label in appearance.files}


def _path(checkout: Checkout, label: str) -> str:
    return os.path.normpath(os.path.join(checkout.subfolder, label))
