"""An engine as a value: all that is needed to start it, and all that can change its play."""

import hashlib
import json
import os
import re
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

Pairs = tuple[tuple[str, str], ...]
Command = tuple[str, ...]

PROTOCOLS = ("argv", "line", "gomocup")
STATE = "{state}"
BUNDLED_COMMAND = ("{python}", "-P", "-m", "harness_engines")
_FLAG = re.compile(r"--|--?[A-Za-z][^=]*")
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


@dataclass(frozen=True)
class Entrant:
    """Times are in milliseconds and memory in bytes. A `game_ms` or `memory` of 0 is no limit."""

    name: str
    commands: tuple[Command | None, Command | None]  # one per seat, as typed; None for a seat it cannot take
    protocol: str = "argv"
    builtin: str | None = None
    options: Pairs = ()
    env: Pairs = field(default=(), repr=False)
    cwd: str = "."  # relative to `folder`
    move_ms: int = 1000
    margin_ms: int = 100
    startup_ms: int = 10_000
    game_ms: int = 0
    increment_ms: int = 0
    pause_ms: int | None = None
    memory: int = 2 * 2**30
    threads: int = 1
    restart: bool = False
    send_legal: bool = False
    sandbox: bool = False
    build: Pairs = ()  # each declared file of the engine, with the hash of its content
    salt: str = ""  # tells apart builds that differ only in files that were not declared
    # These say only where things lie, so moving a folder keeps its results.
    folder: str = field(default=".", compare=False)
    files: tuple[str, ...] = field(default=(), compare=False)
    hidden: tuple[str, ...] = field(default=(), compare=False)  # folders that a sandbox must not show
    origin: str = field(
        default="", compare=False
    )  # the entrant whose files it reads: a tuning's trials share one

    @cached_property
    def digest(self) -> bytes:
        """Settings at their defaults are left out, so that adding a setting keeps stored games' keys."""
        chosen = {
            f.name: value for f in fields(self) if f.compare and (value := getattr(self, f.name)) != f.default
        }
        return hashlib.sha256(json.dumps(chosen, sort_keys=True).encode()).digest()[:16]

    def __hash__(self) -> int:
        return hash(self.digest)  # worked out once

    @cached_property
    def family(self) -> bytes:
        """Shared by the engines that one process can be in turn: a bundled one takes new options as it runs."""
        if self.builtin is None or self.protocol != "line":
            return self.digest
        return replace(self, name="", options=tuple((key, "") for key, _ in self.options)).digest

    @property
    def build_hash(self) -> str:
        return hashlib.sha256(json.dumps(self.build).encode()).hexdigest()[:12]

    @property
    def directory(self) -> str:
        return os.path.abspath(os.path.join(self.folder, self.cwd))

    def with_options(self, name: str, options: Mapping[str, str]) -> "Entrant":
        return replace(self, name=name, options=tuple({**dict(self.options), **options}.items()))

    def arguments(self, seat: int) -> list[str]:
        """The command with its options in place. Under `argv` it holds STATE."""
        command = self.commands[seat]
        assert command is not None
        values = {"python": sys.executable, **dict(self.options)}
        words = [_PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), word) for word in command]
        flags = [] if self.protocol == "gomocup" else self.unplaced_options(seat)
        if self.protocol == "argv" and not any(STATE in word for word in words):
            words.append(STATE)
        end = next((index for index, word in enumerate(words) if STATE in word), len(words))
        if STATE in command and _FLAG.fullmatch(words[end - 1]):  # the state may be that flag's value
            end -= 1
        return [*words[:end], *(word for key, value in flags for word in (f"--{key}", value)), *words[end:]]

    def unplaced_options(self, seat: int) -> list[tuple[str, str]]:
        """The options for which the command has no `{key}`."""
        placed = {key for word in self.commands[seat] or () for key in _PLACEHOLDER.findall(word)}
        return [(key, value) for key, value in self.options if key not in placed]

    def locate(self, program: str) -> str | None:
        """Where the program lies, as a shell in the engine's directory would find it."""
        if "/" in program:
            return os.path.join(self.directory, program)
        path = dict(self.env).get("PATH", os.environ.get("PATH", os.defpath))
        # Our own scripts' folder comes last, for `harness-engine` in a venv that is not on PATH.
        folders = [*path.split(os.pathsep), os.path.dirname(sys.executable)]
        return shutil.which(program, path=os.pathsep.join(os.path.join(self.directory, f) for f in folders))

    def description(self) -> dict[str, Any]:
        """The entrant as JSON that is safe to share: the values of `env` are left out."""
        described = {
            f.name: getattr(self, f.name) for f in fields(self) if f.name not in ("hidden", "origin")
        }
        described["env"] = [(key, "") for key, _ in self.env]
        return described

    @classmethod
    def from_description(cls, described: Mapping[str, Any]) -> "Entrant":
        return cls(**{key: _frozen(value) for key, value in described.items()})


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value
