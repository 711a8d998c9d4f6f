# cython: language_level=3, annotation_typing=False, infer_types=True
"""One game: a GameJob in, a GameRecord out."""

from __future__ import annotations

import json
import math
import socket
import struct
from collections.abc import Callable, Sequence
from typing import Any

from harness.entrants.entrant import Entrant
from harness.errors import HarnessError
from harness.games import Game, IllegalMove, is_plugin
from harness.games.base import replay
from harness.games.guard import BrokenGame, guarded
from harness.processes.faults import Cause, Forfeit, Phase, Reason
from harness.processes.process import Transcript
from harness.protocols.connection import KEPT_OUTPUT_BYTES, NO_CLOCK, Connection
from harness.referee.clock import Clock
from harness.referee.pool import EnginePool
from harness.referee.records import Answer, Fault, GameJob, GameRecord, short_hash
from harness.text import decode_output, printable

# Below these, on average, engines gain from sharing the worker's core. The second is for a process a move.
QUICK_MOVE_MS, QUICK_SPAWN_MS = 0.3, 1.5
HOST = socket.gethostname()
_held: dict[str, tuple[Game[Any], Game[Any]]] = {}  # by name: a game, and what stands for it here


def play_game(job: GameJob, game: Game[Any], engines: EnginePool, log: bool = False) -> GameRecord:
    """Raises Void or OSError if the machine is to blame. A timeout that it may have caused is replayed once."""
    game = _held_to_its_promises(game)
    record = _play_once(job, game, engines, log)
    if record.fault is not None and record.fault.starved:
        record = _play_once(job, game, engines, log)
    return record


def ask_for_move(
    entrant: Entrant, game: Game[Any], history: Sequence[str], seed: int, engines: EnginePool
) -> Answer:
    """One move outside any game, checked like any other."""
    game = _held_to_its_promises(game)
    state = replay(game, history)[-1]
    supervisor = engines.supervisor
    supervisor.begin_game(None)
    (connection,) = engines.seat(game, {game.turn(state): entrant})
    info_lines: dict[int, bytes] = {}
    startup = 0.0
    try:
        was_running = connection.alive
        _begin(connection, f"{seed:016x}", info_lines)
        if connection.alive and not was_running:
            startup = supervisor.now - supervisor.turn_began
        clock = Clock(entrant.limits)
        move = connection.choose(state, history, clock.move_ms, clock.clock_ms, seed)
        _checked(game.play, state, move, connection)
    except Forfeit as forfeit:
        return Answer(None, forfeit.reason, _settle(forfeit, connection), 0.0, startup, "")
    except BaseException:
        connection.close()
        raise
    if entrant.launch.restart:
        engines.dismiss([connection])
    return Answer(
        move,
        Reason.RULES,
        None,
        connection.seconds,
        startup,
        decode_output(info_lines.get(len(history), b"")),
    )


def move_seed(round_seed: int, ply: int) -> int:
    """31 bits, so that any language reads it; never the same twice in a game."""
    return (round_seed + ply * 1_327_217_885) % 2_147_483_647


def _held_to_its_promises(game: Game[Any]) -> Game[Any]:
    held = _held.get(game.name)
    if held is None or held[0] is not game:
        held = _held[game.name] = game, guarded(game, strict=True) if is_plugin(game.name) else game
    return held[1]


def _play_once(job: GameJob, game: Game[Any], engines: EnginePool, log: bool) -> GameRecord:
    transcript = Transcript() if log else None
    engines.supervisor.begin_game(transcript, {job.entrants[0].digest, job.entrants[1].digest})
    connections = engines.seat(game, {0: job.entrants[0], 1: job.entrants[1]})
    match = _Match(job, game, connections)
    reason, fault = Reason.RULES, None
    try:
        winner = match.play()
    except Forfeit as forfeit:
        winner, reason, fault = 1 - match.seat, forfeit.reason, _settle(forfeit, connections[match.seat])
    except BaseException as error:
        for connection in connections:  # either may be in the middle of a move
            connection.close()
        if isinstance(error, BrokenGame):
            raise error.after(game.name, match.history) from None
        raise
    if job.entrants[0].launch.restart or job.entrants[1].launch.restart:
        engines.dismiss([connection for connection in connections if connection.entrant.launch.restart])
    _share_a_core_if_it_pays(engines, connections, match.times)
    every_move = " ".join(match.history)
    info = {
        ply: decode_output(line[5:])
        for ply, line in match.info_lines.items()
        if 0 <= ply < len(match.history)
    }
    return GameRecord(
        key=job.key,
        winner=winner,
        reason=reason,
        moves=every_move[len(" ".join(job.opening)) :].lstrip(),
        times=struct.pack(f"<{len(match.times)}f", *match.times),
        thinking=_thinking(match.times_by_seat[0]) + _thinking(match.times_by_seat[1]),
        info=json.dumps(info, separators=(",", ":")) if info else None,
        fault=fault,
        fingerprint=short_hash(f"{every_move}\n{winner}{reason}"),
        host=HOST,
        transcript=None if transcript is None else _written_out(transcript),
    )


class _Match:
    """A game in progress. When `play` raises Forfeit, `seat` is the one to blame."""

    def __init__(self, job: GameJob, game: Game[Any], connections: list[Connection]) -> None:
        self.job = job
        self.game = game
        self.connections = connections
        self.seat = 0
        self.history = list(job.opening)
        self.times: list[float] = []
        self.times_by_seat: tuple[list[float], list[float]] = ([], [])
        self.info_lines: dict[int, bytes] = {}

    def play(self) -> int | None:
        """The winning seat, or None for a draw."""
        game, history, entrants, round_seed = self.game, self.history, self.job.entrants, self.job.seed
        for seat in (0, 1):
            self.seat = seat
            _begin(self.connections[seat], self.job.id, self.info_lines)
        state = replay(game, history)[-1]
        limits = [entrant.limits.move_ms for entrant in entrants]
        clocks = [Clock(entrant.limits) if entrant.limits.game_ms else None for entrant in entrants]
        outcome_of, turn_in, play = game.outcome, game.turn, game.play
        for ply in range(len(history), game.max_plies + 1):
            outcome = outcome_of(state)
            if outcome is not None:
                return outcome.winner
            self.seat = seat = turn_in(state)
            connection, clock = self.connections[seat], clocks[seat]
            if clock is None:  # the common case is spared the calls
                move_ms, clock_ms = limits[seat], NO_CLOCK
            else:
                move_ms, clock_ms, connection.margin = clock.move_ms, clock.clock_ms, clock.margin
            move = connection.choose(state, history, move_ms, clock_ms, move_seed(round_seed, ply))
            state = _checked(play, state, move, connection)
            history.append(move)
            milliseconds = connection.seconds * 1000
            self.times.append(milliseconds)
            self.times_by_seat[seat].append(milliseconds)
            if clock is not None:
                clock.spend(milliseconds)
        raise HarnessError(f"a game of {game.name} outlasted its max_plies, {game.max_plies}")


def _begin(connection: Connection, game_id: str, info_lines: dict[int, bytes]) -> None:
    try:
        connection.begin(game_id, info_lines)
    except Forfeit as forfeit:
        forfeit.phase = Phase.START_UP
        raise


def _checked(play: Callable[[Any, str], Any], state: Any, move: str, connection: Connection) -> Any:
    if move == "resign":
        raise Forfeit(Cause.RESIGNED, "resigned")
    try:
        return play(state, move)
    except IllegalMove as error:
        cause = Cause.FORBIDDEN if error.is_forbidden else Cause.ILLEGAL
        output = connection.printed[-KEPT_OUTPUT_BYTES:]
        raise Forfeit(cause, f"played {move}, but {error}", output, move) from None


def _settle(forfeit: Forfeit, connection: Connection) -> Fault:
    if forfeit.reason is Reason.RESIGN:
        connection.supervisor.end_turn(connection.process)
    else:
        connection.close()
    detail, brief = printable(forfeit.sentence()), printable(forfeit.sentence(brief=True))
    return Fault(
        detail=detail,
        output=decode_output(forfeit.output[:KEPT_OUTPUT_BYTES]),
        stderr=decode_output(connection.process.stderr),
        starved=forfeit.starved,
        cause=forfeit.cause,
        phase=forfeit.phase,
        move=printable(forfeit.move),
        brief="" if brief == detail else brief,
    )


def _thinking(times: list[float]) -> bytes:
    return struct.pack("<4f", len(times), sum(times), min(times, default=math.inf), max(times, default=0))


def _share_a_core_if_it_pays(engines: EnginePool, connections: list[Connection], times: list[float]) -> None:
    lasting = [connection.process.pid for connection in connections if connection.alive]
    quick_ms = QUICK_MOVE_MS if len(lasting) == len(connections) else QUICK_SPAWN_MS
    if sum(times) < quick_ms * len(times) and all(
        connection.entrant.limits.threads == 1 for connection in connections
    ):
        engines.supervisor.pinning.hold(lasting)
    else:
        engines.supervisor.pinning.release()


def _written_out(transcript: Transcript) -> str:
    return "".join(
        f"{seconds * 1000:10.3f} ms  {printable(engine)}  {channel:6}  {line}\n"
        for seconds, engine, channel, data in transcript.lines
        for line in decode_output(data).split("\n")
    )
