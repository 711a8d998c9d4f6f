"""A shell command that asks an engine again for one move, as the referee did."""

import math
import shlex
from collections.abc import Sequence
from typing import Any

from harness.games import Game
from harness.games.base import replay
from harness.games.gomoku import Gomoku
from harness.protocols import argv, gomocup, line
from harness.protocols.launch import harness_variables
from harness.protocols.player import NO_CLOCK
from harness.protocols.spec import STATE, EngineSpec


def shell_command(
    spec: EngineSpec,
    game: Game[Any],
    history: Sequence[str],
    seed: int,
    game_id: str,
    clock_ms: int = NO_CLOCK,
    env_file: str | None = None,
) -> str:
    """`env_file` holds the engine's `env`, whose values must not be shown."""
    state = replay(game, history)[-1]
    seat = game.turn(state)
    move_ms = spec.move_ms if clock_ms == NO_CLOCK else min(spec.move_ms, clock_ms)
    variables = harness_variables(spec, game.name)
    if spec.builtin:
        del variables["HARNESS_PYTHONPATH"], variables["PYTHONUNBUFFERED"]
    words = [word.replace(STATE, game.state_text(state)) for word in spec.arguments(seat)]
    if words[0] == "harness-engine":
        words[0] = spec.locate(words[0]) or words[0]
    if spec.protocol == "argv":
        per_move = argv.move_variables(game, state, move_ms, clock_ms, seed, spec.send_legal)
        variables |= {key.decode(): value.decode() for key, value in per_move.items()}
        feed = ""
    elif spec.protocol == "line":
        feed = _printf(line.request(game, state, move_ms, clock_ms, seed, game_id, spec.send_legal)) + " | "
    else:
        assert isinstance(game, Gomoku)
        lines = (
            gomocup.greeting(spec, game) + gomocup.settings(spec, seat, game) + gomocup.time_left(clock_ms)
        )
        lines += gomocup.board(history, game.size)
        feed = f"({_printf(lines.decode())}; sleep {math.ceil(move_ms / 1000) + 1}; echo END) | "
    assignments = " ".join(f"{key}={shlex.quote(value)}" for key, value in variables.items())
    steps = [f"cd {shlex.quote(spec.directory)}"]
    if env_file and spec.env:
        steps.append(f". {shlex.quote(env_file)}")
    steps.append(f"{feed}{assignments} {shlex.join(words)}" + ("" if feed else " </dev/null"))
    return f"({' && '.join(steps)})"


def _printf(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n")
    return f"printf %b {shlex.quote(escaped)}"
