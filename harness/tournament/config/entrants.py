"""Turns each entry of `engines` into the entrants that it stands for."""

import math
import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from harness.games import Game, is_bundled
from harness.games.gomoku import Gomoku
from harness.protocols.build import matching_files, read_build
from harness.protocols.gomocup import RULE_CODES
from harness.protocols.spec import BUNDLED_COMMAND, EngineSpec
from harness.text import printable, shorten
from harness.tournament.config import bundled
from harness.tournament.config.commands import check_program, read_commands
from harness.tournament.config.document import Document
from harness.tournament.config.schema import Config, Engine

MOST_ENTRANTS = 1000


class Entrant(NamedTuple):
    spec: EngineSpec
    entry: int  # its index in `engines`


def read_entrants(config: Config, document: Document, game: Game[Any], out: Path) -> list[Entrant]:
    count = sum(max(1, len(e.variants)) * math.prod(map(len, e.sweep.values())) for e in config.engines)
    if count > MOST_ENTRANTS:
        raise document.error(
            ["engines"], f"these make {count:,} entrants, and the limit is {MOST_ENTRANTS:,}"
        )
    entrants: dict[str, Entrant] = {}
    for index in range(len(config.engines)):
        for spec in _Entry(config, document, game, index).specs(out):
            if spec.name in entrants:
                problem = f"duplicate engine name {spec.name!r}; give each engine a `name` of its own"
                raise document.error(["engines", index, "name"], problem)
            entrants[spec.name] = Entrant(spec, index)
    return list(entrants.values())


class _Entry:
    def __init__(self, config: Config, document: Document, game: Game[Any], index: int) -> None:
        self._config = config
        self._document = document
        self._game = game
        self._index = index
        self._engine = config.engines[index]

    def specs(self, out: Path) -> Iterator[EngineSpec]:
        plain = self._plain_spec(out)
        self._check_protocol(plain)
        self._check_bundled_options()
        for label, options in _expansions(self._engine):
            spec = plain.with_options(f"{plain.name}[{label}]" if label else plain.name, options)
            with self._at("command"):
                for seat in (0, 1):
                    if spec.commands[seat] and not spec.builtin:
                        check_program(spec, seat)
                try:
                    yield replace(spec, build=read_build(spec))
                except OSError as error:
                    raise ValueError(
                        f"cannot read {error.filename} to hash the build: {error.strerror}"
                    ) from None

    def _plain_spec(self, out: Path) -> EngineSpec:
        engine, config = self._engine, self._config
        cwd = os.path.normpath(os.path.expanduser(engine.cwd))
        directory = os.path.normpath(self._document.folder / cwd)
        if not os.path.isdir(directory):
            raise self._error("cwd", f"there is no folder {directory}")
        for pattern in engine.files:
            if not pattern.startswith("!") and not matching_files(pattern, directory):
                raise self._error("files", f"no file in {directory} matches {pattern!r}")
        with self._at("command"):
            given = [*BUNDLED_COMMAND, engine.builtin] if engine.builtin else engine.command
            commands = read_commands(given, self._game.seats, directory)
        time = config.time.model_copy(update=engine.time.model_dump(exclude_unset=True, warnings=False))
        limits = config.limits.model_copy(update=engine.limits.model_dump(exclude_unset=True, warnings=False))
        if time.increment and not time.game:
            raise self._error("time", "an increment needs a game clock; add `game: 1m` beside it")
        return EngineSpec(
            name=engine.name
            or engine.builtin
            or shorten(printable(shlex.join(commands[0] or commands[1] or ())), 60),
            commands=commands,
            protocol=engine.protocol or ("line" if engine.builtin else "argv"),
            builtin=engine.builtin,
            options=tuple(engine.options.items()),
            env=tuple(sorted(engine.env.items())),
            cwd=cwd,
            move_ms=time.move,
            margin_ms=time.margin,
            startup_ms=time.startup,
            game_ms=time.game,
            increment_ms=time.increment,
            pause_ms=engine.pause,
            memory=limits.memory,
            threads=engine.threads,
            restart=engine.restart,
            send_legal=engine.send_legal or (engine.builtin == "random" and not is_bundled(self._game.name)),
            sandbox=config.sandbox,
            folder=str(self._document.folder),
            files=tuple(engine.files),
            hidden=tuple(
                str(path)
                for path in (out.resolve(), out.resolve().parent)
                if path == out.resolve() or path.name == "results"
            ),
        )

    def _check_protocol(self, spec: EngineSpec) -> None:
        if spec.protocol != "gomocup":
            if spec.pause_ms is not None:
                raise self._error("pause", "this applies only to `protocol: gomocup`; remove it")
        elif not isinstance(self._game, Gomoku):
            raise self._error("protocol", f"gomocup is for gomoku; {self._game.name} needs argv or line")
        elif self._game.rule not in RULE_CODES:
            raise self._error("protocol", "gomocup has no code for the omok rule; use gomoku:rule=standard")

    def _check_bundled_options(self) -> None:
        engine = self._engine
        if not engine.builtin:
            return
        with self._at("builtin"):
            described = bundled.describe(engine.builtin, self._game.name)
        settings = [(["options"], key, value) for key, value in engine.options.items()]
        settings += [(["sweep"], key, value) for key, values in engine.sweep.items() for value in values]
        settings += [
            (["variants", n], *item) for n, options in engine.variants.items() for item in options.items()
        ]
        for place, key, value in settings:
            with self._at(*place, *key.split(".")):
                bundled.check_option(described, key, value)

    @contextmanager
    def _at(self, *place: str) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise self._document.error(["engines", self._index, *place], str(error)) from None

    def _error(self, key: str, problem: str) -> Exception:
        return self._document.error(["engines", self._index, key], problem)


def _expansions(engine: Engine) -> Iterator[tuple[str, Mapping[str, str]]]:
    for variant, options in (engine.variants or {"": {}}).items():
        for combination in product(*engine.sweep.values()):
            swept = dict(zip(engine.sweep, combination, strict=True))
            labels = [variant, *(printable(f"{key}={value}") for key, value in swept.items())]
            yield ",".join(filter(None, labels)), options | swept
