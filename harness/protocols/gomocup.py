# cython: language_level=3, annotation_typing=False, infer_types=True
"""The manager's side of the Gomocup (Piskvork) protocol. docs/protocols.md gives the reasons for its habits."""

from __future__ import annotations

import re
from collections.abc import Sequence
from time import monotonic
from typing import Any

from harness.games import Game
from harness.games.gomoku import Gomoku
from harness.games.grid import PIECES, move_text
from harness.protocols.faults import Forfeit, Reason
from harness.protocols.player import NO_CLOCK, Player, quoted
from harness.protocols.spec import EngineSpec
from harness.protocols.supervisor import Supervisor
from harness.text import duration

RULE_CODES = {"freestyle": 0, "standard": 1, "renju": 4}
ENDLESS_MS = 1_000_000_000  # some engines never move under the protocol's own "unlimited", 0
DEFAULT_PAUSE = 0.005
MOST_MEMORY_ANNOUNCED = 350 * 2**20  # Gomocup's usual figure; engines fill what they are told
RESTART_PATIENCE, ERROR_PATIENCE = 1.0, 0.5
_CHATTER = (b"MESSAGE", b"DEBUG", b"ERROR", b"UNKNOWN")
_POINT = re.compile(rb"\s*([+-]?\d{1,9})\s*,\s*([+-]?\d{1,9})\s*")
_LINE_END = re.compile(rb"[\r\n]+")


def parse_point(line: bytes) -> tuple[int, int] | None:
    """Column and row, if they are the whole line: chatter can hold coordinates too."""
    match = _POINT.fullmatch(line)
    return (int(match[1]), int(match[2])) if match else None


def greeting(spec: EngineSpec, game: Gomoku) -> bytes:
    # Before START, so that allocating the memory is off the clock.
    memory = min(spec.memory // 2, MOST_MEMORY_ANNOUNCED) if spec.memory else MOST_MEMORY_ANNOUNCED
    return b"INFO max_memory %d\nSTART %d\n" % (memory, game.size)


def settings(spec: EngineSpec, seat: int, game: Gomoku) -> bytes:
    info: dict[str, object] = {
        "rule": RULE_CODES[game.rule],
        "game_type": 1,
        "timeout_turn": min(spec.move_ms, ENDLESS_MS),
        "timeout_match": min(spec.game_ms or ENDLESS_MS, ENDLESS_MS),
    }
    if spec.threads > 1:
        info["thread_num"] = spec.threads
    return "".join(
        f"INFO {key} {value}\n" for key, value in [*info.items(), *spec.unplaced_options(seat)]
    ).encode()


def time_left(clock_ms: int) -> bytes:
    return b"INFO time_left %d\n" % (
        ENDLESS_MS if clock_ms == NO_CLOCK or clock_ms > ENDLESS_MS else clock_ms
    )


def board(history: Sequence[str], size: int) -> bytes:
    """The first request of a game: the stones in playing order, 1 for the receiver's own."""
    if not history:
        return b"BEGIN\n"
    cells = [int(move[1:]) for move in history]
    stones = [b"%d,%d,%d\n" % (c % size, c // size, 1 + (len(cells) - n) % 2) for n, c in enumerate(cells)]
    return b"BOARD\n" + b"".join(stones) + b"DONE\n"


class GomocupPlayer(Player):
    def __init__(self, spec: EngineSpec, seat: int, game: Game[Any], supervisor: Supervisor) -> None:
        Player.__init__(self, spec, seat, game, supervisor)
        assert isinstance(game, Gomoku)
        self._size = size = game.size
        self._greeting, self._settings = greeting(spec, game), settings(spec, seat, game)
        points = [b"%d,%d" % (cell % size, cell // size) for cell in range(size * size)]
        self._moves = [{point: move_text(piece, n) for n, point in enumerate(points)} for piece in PIECES]
        self._turns = {move: b"TURN %b\n" % point for moves in self._moves for point, move in moves.items()}
        self._no_clock = time_left(NO_CLOCK)
        self._pause = (spec.pause_ms or 0) / 1000
        self._answered_at = 0.0
        self._knows_board = False
        self._can_restart = True
        self._complaint = b""

    def begin(self, game_id: str, info_lines: dict[int, bytes]) -> None:
        Player.begin(self, game_id, info_lines)
        self._knows_board = False
        if not (self.alive and self._can_restart and self._restart()):
            self._start_and_greet()
        self._complaint = b""
        self._end_turn()

    def choose(self, state: Any, history: Sequence[str], move_ms: int, clock_ms: int, seed: int) -> str:
        process, supervisor = self.process, self.supervisor
        if self._pause:
            self._keep_pause()
        if process.output:
            self._allow_only_chatter(b"")
        clock = self._no_clock if clock_ms == NO_CLOCK else time_left(clock_ms)
        if self._knows_board:
            data = clock + self._turns[history[-1]]
        else:
            data = self._settings + clock + board(history, self._size)
            self._knows_board = True
        process.ply = len(history)
        supervisor.begin_turn(process)
        deadline = supervisor.turn_began + move_ms / 1000 + self.margin
        self.send(data, deadline)
        moves = self._moves[process.ply % 2]
        while True:
            line = self.read_line(deadline)
            if line is None:
                raise self._with_complaint(self.late(move_ms))
            move = moves.get(line) or self._interpret(line, moves, deadline)
            if move is not None:
                break
        self.seconds = supervisor.now - supervisor.turn_began
        if process.output:
            self._allow_only_chatter(line + b"\n")
        self._end_turn()
        return move

    def ask_to_quit(self) -> None:
        self._keep_pause()
        self.send(b"END\n", 0.0)
        self.process.close_input()

    def take_line(self) -> bytes | None:
        output = self.process.output
        if b"\r" not in output:
            return Player.take_line(self)
        line, self.process.output = _LINE_END.split(output, 1)
        return line

    def crash(self) -> Forfeit:
        return self._with_complaint(Player.crash(self))

    def _end_turn(self) -> None:
        self._answered_at = self.supervisor.now
        self.supervisor.end_turn(self.process)

    def _keep_pause(self) -> None:
        if self.process.suspended:
            self.supervisor.resume(self.process)
            self._answered_at = monotonic()
        self.supervisor.idle(self._answered_at + self._pause - monotonic())

    def _interpret(self, line: bytes, moves: dict[bytes, str], deadline: float) -> str | None:
        """The move in an unusual line, or None to read on."""
        if self._is_chatter(line):
            return None
        word, _, rest = line.strip().upper().partition(b" ")
        if word == b"RESIGN":
            return "resign"
        if word == b"SUGGEST" and (suggested := parse_point(rest)):
            self.send(b"PLAY %d,%d\n" % suggested, deadline)
            return None
        point = parse_point(line)
        if point is None:
            raise self.malformed(f"answered {quoted(line)}, which is neither x,y nor a MESSAGE", line + b"\n")
        move = moves.get(b"%d,%d" % point)
        if move is None:
            detail = f"played {point[0]},{point[1]}, which is off the board: x and y run from 0 to {self._size - 1}"
            raise Forfeit(Reason.ILLEGAL, detail, line)
        return move

    def _is_chatter(self, line: bytes) -> bool:
        text = line.strip().upper()
        if text.startswith((b"ERROR", b"UNKNOWN")):
            self._complaint = line[:400]
        if text.startswith((b"MESSAGE", b"ERROR")) and self.spec.pause_ms is None:
            self._pause = DEFAULT_PAUSE
        return not text or text.startswith(_CHATTER)

    def _allow_only_chatter(self, answer: bytes) -> None:
        self.check_limits()
        while (line := self.take_line()) is not None:
            if not self._is_chatter(line):
                raise self.malformed(f"printed {quoted(line)}, which nobody asked for", answer + line + b"\n")

    def _with_complaint(self, forfeit: Forfeit) -> Forfeit:
        if self._complaint:
            forfeit.detail += f"; it had said {quoted(self._complaint)}"
        return forfeit

    def _restart(self) -> bool:
        self._keep_pause()
        self.supervisor.begin_turn(self.process)
        try:
            self._can_restart = self._acknowledged(b"RESTART\n", RESTART_PATIENCE, 0.0)
        except Forfeit:
            return False
        return self._can_restart

    def _start_and_greet(self) -> None:
        if self.alive:
            self.ask_to_quit()
        self.start(self.launch.arguments, self.launch.environment)
        limit = self.spec.startup_ms / 1000
        # An ERROR may be about the INFO before START, so an OK can still follow it.
        if self._acknowledged(self._greeting, limit, ERROR_PATIENCE):
            self.supervisor.families.members(self.process, self.process)  # claims what it left running
        elif self._complaint:
            raise Forfeit(
                Reason.CRASH, f"answered START {self._size} with {quoted(self._complaint)}", self._complaint
            )
        else:
            raise self.timeout(
                f"did not answer START with OK within {duration(limit)}; it must flush stdout after it"
            )

    def _acknowledged(self, command: bytes, patience: float, patience_after_error: float) -> bool:
        deadline = self.supervisor.turn_began + patience
        self._complaint = b""
        self.send(command, deadline)
        while (line := self.read_line(deadline)) is not None:
            if line.strip().upper() == b"OK":
                return True
            if self._is_chatter(line) and self._complaint:
                deadline = min(deadline, self.supervisor.now + patience_after_error)
        return False
