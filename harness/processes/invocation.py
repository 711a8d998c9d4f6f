"""The command line and environment of an engine's process, in a sandbox or not."""

import os
import shutil
import subprocess
import sys
from functools import cache

from harness.entrants.build import package_folders
from harness.entrants.entrant import Entrant
from harness.errors import ConfigError
from harness.text import LONGEST_MS, decode_output

_ISOLATION = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--ro-bind", "/", "/"]
_FRESH_MOUNTS = ["--dev", "/dev", "--proc", "/proc"]
_SOCKET_FOLDERS = ("/tmp", "/run")  # a socket can be reached even on a read-only mount


class Invocation:
    """What stays the same each time that an engine is started for a seat."""

    def __init__(self, entrant: Entrant, seat: int, game_name: str) -> None:
        # A bundled engine needs no folder, so a cluster's worker need not have the config's.
        self.directory = (
            "/"
            if entrant.launch.builtin and not os.path.isdir(entrant.launch.directory)
            else entrant.launch.directory
        )
        program, *arguments = entrant.launch.arguments(seat)
        self.arguments = [entrant.launch.locate(program) or program, *arguments]
        if entrant.launch.sandbox:
            self.arguments[:0] = _sandbox(entrant, self.directory, self.arguments[0], game_name)
            inherited = {"PATH": os.environ.get("PATH", os.defpath), "HOME": "/tmp", "LANG": "C.UTF-8"}
        else:
            inherited = {key: value for key, value in os.environ.items() if key not in _PER_MOVE}
        merged = {
            **inherited,
            "PWD": self.directory,
            **harness_variables(entrant, game_name),
            **dict(entrant.launch.env),
        }
        self.environment = {os.fsencode(key): os.fsencode(value) for key, value in merged.items()}


_PER_MOVE = ("HARNESS_CLOCK_MS", "HARNESS_LEGAL", "HARNESS_SEED")


def harness_variables(entrant: Entrant, game_name: str) -> dict[str, str]:
    return {
        "HARNESS_GAME": game_name,
        "HARNESS_PROTOCOL": entrant.launch.protocol,
        "HARNESS_MOVE_MS": str(
            entrant.limits.game_ms
            if entrant.limits.move_ms == LONGEST_MS and entrant.limits.game_ms
            else entrant.limits.move_ms
        ),
        "HARNESS_PYTHONPATH": os.pathsep.join(_import_roots()),
        "PYTHONUNBUFFERED": "1",
    }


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


def _import_roots() -> list[str]:
    return list(dict.fromkeys(str(folder.parent) for folder in package_folders()))


def _sandbox(entrant: Entrant, directory: str, program: str, game_name: str) -> list[str]:
    words = [shutil.which("bwrap") or "bwrap", *_ISOLATION, *_FRESH_MOUNTS]
    emptied = [folder for folder in _SOCKET_FOLDERS if os.path.isdir(folder)]
    for folder in emptied:
        words += ["--tmpfs", folder]
    needed = [
        entrant.launch.directory,
        sys.prefix,
        sys.base_prefix,
        *_import_roots(),
        program,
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
    for folder in entrant.launch.hidden:
        if os.path.isdir(folder):
            words += ["--tmpfs", folder]
    return [*words, "--chdir", directory, "--"]


def _is_under(path: str, folders: list[str]) -> bool:
    return any(f"{path}/".startswith(f"{folder}/") for folder in folders)
