"""An engine's build: the files that make it up, their hashes, and whether they have changed."""

import glob
import hashlib
import importlib.util
import json
import os
import socket
from fnmatch import fnmatch
from functools import cache, lru_cache
from pathlib import Path

from harness.errors import HarnessError
from harness.protocols.spec import STATE, EngineSpec, Pairs

BUNDLED_CODE = "the bundled engines"
Stamp = tuple[int, int, int, int] | None


def read_build(spec: EngineSpec) -> Pairs:
    """Raises OSError if a file cannot be read."""
    hashes = {label: file_hash(path) for label, path in _candidates(spec).items() if os.path.isfile(path)}
    if _is_bundled(spec):
        hashes[BUNDLED_CODE] = _bundled_hash(tuple(map(_stamp, _bundled_sources())))
    return tuple(sorted(hashes.items()))


def file_hash(path: str) -> str:
    return _content_hash(path, _stamp(path))


@cache
def package_folders() -> tuple[Path, Path]:
    """Where `harness` and `harness_engines` lie. The engines are found without importing them."""
    engines = importlib.util.find_spec("harness_engines")
    assert engines is not None and engines.origin is not None
    return Path(__file__).parent.parent, Path(engines.origin).parent


class BuildWatch:
    """Notices, for the price of one `stat` a file, that an engine is no longer the build in its spec."""

    def __init__(self, spec: EngineSpec) -> None:
        self._spec = spec
        self._paths = [*_candidates(spec).values(), *(_bundled_sources() if _is_bundled(spec) else ())]
        self._stamps: list[Stamp] | None = None

    def check(self) -> None:
        stamps = [_stamp(path) for path in self._paths]
        if stamps == self._stamps:
            return
        if changed := sorted(set(read_build(self._spec)) ^ set(self._spec.build)):
            raise HarnessError(self._complaint(changed[0][0]))
        self._stamps = stamps

    def _complaint(self, label: str) -> str:
        complaint = (
            f"engine {self._spec.name}: on {socket.gethostname()}, {label} is not as it was when the run began."
            " Games of different builds are never mixed, so the run stops.\nAfter a rebuild, just run again;"
            " on a cluster, give every worker the same copy at the same path."
        )
        if label == BUNDLED_CODE:
            return complaint
        files = json.dumps([*self._spec.files, f"!{label}"], ensure_ascii=False)
        return f"{complaint}\nIf the engine writes this file itself, leave it out of the build:\n    files: {files}"


def _is_bundled(spec: EngineSpec) -> bool:
    words = [word for command in spec.commands if command for word in command]
    return any(os.path.basename(word) in ("harness-engine", "harness_engines") for word in words)


def _candidates(spec: EngineSpec) -> dict[str, str]:
    """Label and path of all that would be part of the build if it were a file, as it may yet become."""
    if spec.builtin:
        return {}
    paths, names = {}, [value for _, value in spec.options]
    for seat, command in enumerate(spec.commands):
        if command:
            program, *arguments = spec.arguments(seat)
            if command[0] != "{python}":
                paths[os.path.normpath(program)] = spec.locate(program) or ""
            names += [word.partition("=")[2] if word.startswith("-") else word for word in arguments]
    for pattern in spec.files:
        if not pattern.startswith("!"):
            names += matching_files(pattern, spec.directory)
    for name in names:
        if name and STATE not in name:
            paths.setdefault(os.path.normpath(name), os.path.join(spec.directory, name))
    left_out = [os.path.normpath(pattern[1:]) for pattern in spec.files if pattern.startswith("!")]
    return {
        label: path
        for label, path in paths.items()
        if not any(label == rule or fnmatch(label, rule) or label.startswith(f"{rule}/") for rule in left_out)
        and not any(os.path.abspath(path).startswith(f"{folder}/") for folder in _result_folders(spec))
    }


def _result_folders(spec: EngineSpec) -> list[str]:
    return [folder for folder in spec.hidden if not f"{spec.directory}/".startswith(f"{folder}/")]


def matching_files(pattern: str, directory: str) -> list[str]:
    """A folder stands for everything in it but Python's caches."""
    if os.path.isdir(os.path.join(directory, pattern)):
        pattern = os.path.join(glob.escape(pattern), "**")
    return [
        name for name in glob.glob(pattern, root_dir=directory, recursive=True) if "__pycache__" not in name
    ]


@cache
def _bundled_sources() -> tuple[str, ...]:
    harness, engines = package_folders()
    sources = [*sorted(engines.rglob("*.py")), *sorted((harness / "games").glob("*.py"))]
    return tuple(str(path) for path in sources if path.parent.name != "starters")


@lru_cache(maxsize=1)
def _bundled_hash(stamps: tuple[Stamp, ...]) -> str:
    return hashlib.sha256("".join(map(_content_hash, _bundled_sources(), stamps)).encode()).hexdigest()[:16]


@lru_cache(maxsize=100_000)
def _content_hash(path: str, _version: Stamp) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
