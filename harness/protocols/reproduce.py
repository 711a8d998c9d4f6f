"""A shell command that asks an engine again for one move, as the referee did."""

import math
import os
import shlex
from collections.abc import Sequence
from typing import Any, NamedTuple

from harness.entrants.entrant import Entrant
from harness.entrants.launch import STATE
from harness.games import Game
from harness.games.base import replay
from harness.games.gomoku import Gomoku
from harness.processes.invocation import harness_variables
from harness.protocols import argv, gomocup, line
from harness.protocols.connection import NO_CLOCK

LONGEST_INLINE = 1200  # characters of requests
_ESCAPES = {"\\": "\\\\", "\t": "\\t", "\n": "\\n"}


class Request(NamedTuple):
    ply: int
    seed: int
    clock_ms: int
    took_ms: float = 0.0


def shell_command(
    entrant: Entrant,
    game: Game[Any],
    history: Sequence[str],
    seed: int,
    game_id: str,
    clock_ms: int = NO_CLOCK,
    env_file: str | None = None,
    earlier: Sequence[Request] = (),
    printer: Sequence[str] = (),
    warning: str = "",
) -> str:
    """One printable line for any POSIX shell.

    `env_file` holds the engine's `env`, whose values must not be shown. A lasting engine is first sent the
    `earlier` requests of its game. `printer` is a command that prints all the requests, for when they are long.
    """
    state = replay(game, history)[-1]
    seat = game.turn(state)
    last = Request(
        len(history), seed, entrant.limits.game_ms or NO_CLOCK if clock_ms == NO_CLOCK else clock_ms
    )
    script = _Script()
    variables = harness_variables(entrant, game.name)
    if entrant.launch.builtin:
        del variables["HARNESS_PYTHONPATH"], variables["PYTHONUNBUFFERED"]
    words = [word.replace(STATE, game.state_text(state)) for word in entrant.launch.arguments(seat)]
    if words[0] == "harness-engine":
        words[0] = entrant.launch.locate(words[0]) or words[0]
    if entrant.launch.protocol == "argv":
        per_move = argv.move_variables(
            game, state, _move_ms(entrant, last), last.clock_ms, seed, entrant.launch.send_legal
        )
        variables |= {key.decode(): value.decode() for key, value in per_move.items()}
        feed = ""
    elif entrant.launch.protocol == "line":
        text = line_requests(entrant, game, history, game_id, [*earlier, last])
        feed = script.join(printer) if printer and earlier and len(text) > LONGEST_INLINE else _printf(text)
    else:
        assert isinstance(game, Gomoku)
        feed = _gomocup_feed(entrant, seat, game, history, [*earlier, last])
    steps = [f"printf '%s\\n' {script.quote(f'warning: {warning}')} >&2"] if warning else []
    steps.append(f"cd {script.quote(entrant.launch.directory)}")
    if env_file and entrant.launch.env:
        steps.append(f". {script.quote(env_file)}")
    assignments = " ".join(f"{key}={script.quote(value)}" for key, value in variables.items())
    engine = f"{assignments} {script.join(words)}"
    steps.append(f"{feed} | {engine}" if feed else f"{engine} </dev/null")
    return f"({' && '.join([*script.definitions, *steps])})"


def line_requests(
    entrant: Entrant, game: Game[Any], history: Sequence[str], game_id: str, requests: Sequence[Request]
) -> str:
    states = replay(game, history)
    return "".join(
        line.request(
            game, states[r.ply], _move_ms(entrant, r), r.clock_ms, r.seed, game_id, entrant.launch.send_legal
        )
        for r in requests
    )


def _gomocup_feed(
    entrant: Entrant, seat: int, game: Gomoku, history: Sequence[str], requests: Sequence[Request]
) -> str:
    """With pauses, since engines drop what is sent while they think."""
    steps: list[str] = []
    for request in requests:
        lines = gomocup.time_left(request.clock_ms)
        if steps:
            row, column = divmod(int(history[request.ply - 1][1:]), game.size)
            lines += b"TURN %d,%d\n" % (column, row)
        else:
            lines = gomocup.greeting(entrant, seat, game) + gomocup.settings(entrant, seat, game) + lines
            lines += gomocup.board(history[: request.ply], game.size)
        seconds = round(request.took_ms * 1.5 / 1000 + (0.1 if steps else 1), 1)
        if request is requests[-1]:
            seconds = math.ceil(_move_ms(entrant, request) / 1000) + 1
        steps.append(f"{_printf(lines.decode())}; sleep {seconds}")
    return f"({'; '.join(steps)}; echo END)"


def _move_ms(entrant: Entrant, request: Request) -> int:
    return (
        entrant.limits.move_ms
        if request.clock_ms == NO_CLOCK
        else min(entrant.limits.move_ms, request.clock_ms)
    )


class _Script:
    """Quotes words. One that could not be shown or pasted as it is goes into a variable."""

    def __init__(self) -> None:
        self.definitions: list[str] = []

    def quote(self, word: str) -> str:
        if word.isprintable():
            return shlex.quote(word)
        name = f"word{len(self.definitions) + 1}"
        self.definitions.append(f"{name}=$({_printf(word + '.')})")  # the dot keeps a final newline
        return f'"${{{name}%.}}"'

    def join(self, words: Sequence[str]) -> str:
        return " ".join(map(self.quote, words))


def _printf(text: str) -> str:
    escaped = "".join(
        _ESCAPES.get(c) or (c if c.isprintable() else "".join(f"\\0{byte:03o}" for byte in os.fsencode(c)))
        for c in text
    )
    return f"printf %b {shlex.quote(escaped)}"
