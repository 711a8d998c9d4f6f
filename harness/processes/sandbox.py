"""Isolates an engine with bubblewrap: no network, and nothing to write to but a /tmp of its own."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

from harness.entrants.build import import_roots
from harness.entrants.entrant import Entrant
from harness.errors import ConfigError
from harness.text import decode_output

_ISOLATION = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--ro-bind", "/", "/"]
_FRESH_MOUNTS = ["--dev", "/dev", "--proc", "/proc"]
_SOCKET_FOLDERS = ("/tmp", "/run")  # a socket can be reached even on a read-only mount


@cache
def require_sandbox() -> None:
    """Raises ConfigError where engines cannot be isolated."""
    if sys.platform != "linux":
        raise ConfigError("sandbox: true needs Linux and bubblewrap")
    if not (bubblewrap := shutil.which("bwrap")):
        raise ConfigError(
            "sandbox: true needs bubblewrap, and bwrap is not on PATH; try: apt install bubblewrap"
        )
    trial = subprocess.run(
        [bubblewrap, *_ISOLATION, *_FRESH_MOUNTS, "/bin/sh", "-c", ":"], capture_output=True
    )
    if trial.returncode:
        raise ConfigError(
            "sandbox: true cannot work here, as bubblewrap needs user namespaces."
            f" It said: {decode_output(trial.stderr)}"
        )


def sandbox_prefix(entrant: Entrant, directory: str, files: list[str], game_name: str) -> list[str]:
    """The words that go before the engine's command. It needs these files, wherever they lie."""
    words = [shutil.which("bwrap") or "bwrap", *_ISOLATION, *_FRESH_MOUNTS]
    emptied = [folder for folder in _SOCKET_FOLDERS if os.path.isdir(folder)]
    for folder in emptied:
        words += ["--tmpfs", folder]
    needed = [
        entrant.launch.top,
        sys.prefix,
        sys.base_prefix,
        *import_roots(),
        *files,
        game_name.partition(":")[0],
    ]
    needed += [os.path.join(entrant.launch.directory, label) for label, _ in entrant.build]
    shown: list[str] = []
    for path in sorted(
        {form(p) for p in needed if os.path.isabs(p) for form in (os.path.abspath, os.path.realpath)}
    ):
        if _is_under(path, emptied) and not _is_under(path, shown) and os.path.exists(path):
            words += ["--ro-bind", path, path]
            shown.append(path)
    words += _view(entrant.launch.view)
    if folder := entrant.launch.writable:
        words += ["--bind", os.path.realpath(folder), os.path.realpath(folder)]
    for folder in entrant.launch.hidden:
        if os.path.isdir(folder):
            words += ["--tmpfs", folder]
    return [*words, "--chdir", directory, "--"]


def _view(view: Iterable[tuple[str, bool]]) -> Iterator[str]:
    """Each path comes after those that hold it. One that leads through a link counts only where that is hidden."""
    decided: dict[str, bool] = {}
    for path, is_shown in view:
        holder = max((folder for folder in decided if _is_under(path, [folder])), key=len, default=None)
        was_shown = None if holder is None else decided[holder]
        real = os.path.realpath(path)
        if is_shown == was_shown or not os.path.exists(path):
            continue
        if real != path:
            if is_shown and was_shown is False:
                yield from ("--ro-bind", real, path)
        elif is_shown:
            yield from ("--ro-bind", path, path)
        else:
            yield from ("--tmpfs", path) if os.path.isdir(path) else ("--ro-bind", os.devnull, path)
        decided[path] = is_shown


def writable_folders(prefix: list[str]) -> list[str]:
    return [folder for word, folder in pairwise(prefix) if word in ("--tmpfs", "--dev")]


def _is_under(path: str, folders: list[str]) -> bool:
    return any(f"{path}/".startswith(f"{folder}/") for folder in folders)
