"""Why did an engine fail, and what should its author change? Where a guess can be tested, it is."""

import re
from collections.abc import Sequence

from harness.check.misreadings import KEEP_THE_STATE_WHOLE, misreading, suspect_line
from harness.check.trials import Bench, Trial
from harness.entrants.launch import PROTOCOLS
from harness.games import GameError
from harness.games.gomoku import Gomoku
from harness.games.grid import GridGame
from harness.processes.faults import Reason
from harness.protocols.gomocup import RULE_CODES
from harness.referee.records import Fault
from harness.text import duration

PATIENCE_MS = 3000  # beyond the deadline, to learn how late a late engine is
ANSWER_EVERY_REQUEST = "Answer requests in a loop until the input ends, with exactly one line for each."
START_ONCE = "Under protocol: line an engine starts once, off the clock."
_CANNOT_RUN = re.compile(
    r"can't open file|No such file|SyntaxError|IndentationError|ModuleNotFoundError|Cannot find module"
    r"|: (command )?not found|could not be started|error while loading"
)
_CLEAN_EXIT = re.compile(r"status 0|closed its stdout")
_GREETING_FAULT = re.compile(r"`ready`|START")


def never_started(trial: Trial) -> bool:
    """Whether it failed before it could look at a position, so that more positions would tell nothing."""
    fault = trial.answer.fault
    return fault is not None and bool(_GREETING_FAULT.search(fault.detail) or _cannot_run(fault))


def diagnose(bench: Bench, trials: Sequence[Trial]) -> str | None:
    """The fix for the first failure among the trials, or None where the referee's own words give it."""
    first = next(trial for trial in trials if trial.failed)
    fault, reason = first.answer.fault, first.answer.reason
    assert fault is not None
    if _cannot_run(fault):
        return "The program itself does not run. Mend what it reports, or the command; paths start from here."
    if reason is Reason.TIMEOUT and not never_started(first) and (fix := _lateness(bench, first, fault)):
        return fix
    if (
        reason is Reason.CRASH
        and first.entrant.launch.protocol == "argv"
        and (fix := _argv_crash(bench, first, fault))
    ):
        return fix
    if all(trial.failed for trial in trials) and (fix := _other_protocol(bench, first)):
        return fix
    if never_started(first):
        return _greeting(first, fault)
    if reason is Reason.MEMORY:
        return "Use less, or raise limits.memory in the config."
    if reason is Reason.FLOOD:
        return None
    return (
        _habit(bench, first, fault)
        or misreading(bench.game, trials)
        or _last_resort(bench, trials, first, fault)
    )


def _cannot_run(fault: Fault) -> bool:
    return bool(_CANNOT_RUN.search(f"{fault.detail}\n{fault.stderr[-500:]}")) and not fault.output


def _lateness(bench: Bench, trial: Trial, fault: Fault) -> str | None:
    entrant = trial.entrant
    if fix := _unsent_answer(fault):
        return fix
    patient = entrant.with_limits(margin_ms=entrant.limits.margin_ms + PATIENCE_MS)
    again = bench.quickest(patient)
    if again.answer.reason is Reason.TIMEOUT and again.answer.fault is not None:
        if entrant.launch.protocol == "argv" and again.answer.fault.output:
            return "It prints and then keeps running. Under argv the clock stops only when the process exits."
        start = "a very slow start-up, " if entrant.launch.protocol == "argv" else ""
        return _unsent_answer(again.answer.fault) or (
            f"It is silent in a late position too, given {duration(PATIENCE_MS / 1000)} more."
            f" Look for {start}an endless loop or a wait for more input."
        )
    if again.failed:
        return None
    taken = duration(again.answer.seconds)
    if (
        entrant.launch.protocol == "argv"
        and again.answer.seconds * 2000 > entrant.limits.move_ms + entrant.limits.margin_ms
    ):
        return (
            f"Told to move at once in a late position, it still takes {taken}, which points to a slow"
            f" start-up. Under argv, start-up is on the clock. {START_ONCE}"
        )
    budget = {"argv": "HARNESS_MOVE_MS", "line": "the request's move_ms", "gomocup": "INFO timeout_turn"}
    return (
        f"It answers a late position in {taken}, so it thinks too long or gets stuck in this one. Stop well"
        f" before {budget[entrant.launch.protocol]}, or allow more with --move-ms here and time.move in a config."
    )


def _unsent_answer(fault: Fault) -> str | None:
    if "newline" in fault.detail:
        return "End the move with a newline, then flush stdout."
    return "Print one line for each request, and flush stdout after it." if "flush" in fault.detail else None


def _argv_crash(bench: Bench, trial: Trial, fault: Fault) -> str | None:
    if "EOFError" in fault.stderr and not fault.output:
        return "Under argv stdin is empty: the state is the last argument, sys.argv[-1]."
    try:
        bench.game.parse_move(trial.position.state, fault.output.strip())
    except GameError:
        return None
    return "It printed a move, but only exit status 0 counts. In C, return 0 from main."


def _other_protocol(bench: Bench, trial: Trial) -> str | None:
    entrant, game = trial.entrant, bench.game
    if trial.answer.reason is Reason.ILLEGAL or any(
        "{state}" in word for c in entrant.launch.commands for word in c or ()
    ):
        return None
    if (
        entrant.launch.protocol != "argv"
        and trial.answer.reason is not Reason.CRASH
        and not never_started(trial)
    ):
        return None  # it knew this protocol's greeting
    speaks_gomocup = isinstance(game, Gomoku) and game.rule in RULE_CODES
    for protocol in PROTOCOLS:
        if protocol != entrant.launch.protocol and (protocol != "gomocup" or speaks_gomocup):
            other = entrant.with_launch(protocol=protocol).with_limits(
                startup_ms=PATIENCE_MS, move_ms=1, margin_ms=PATIENCE_MS
            )
            if not bench.ask(other, trial.position).failed:
                return (
                    f"It plays under {protocol}, though not under {entrant.launch.protocol}."
                    f" Check it with --protocol {protocol}, and give it `protocol: {protocol}` in a config."
                )
    return None


def _greeting(trial: Trial, fault: Fault) -> str | None:
    slow = "If it only needs longer to start, raise --startup-ms here and time.startup in a config."
    if trial.entrant.launch.protocol == "gomocup":
        answer = "Answer START with the line OK and flush stdout; ignore INFO lines, which may come first."
        return f"{answer} {slow}" if trial.answer.reason is Reason.TIMEOUT else answer
    if "on exit" in fault.detail:
        return "Its output waits in a buffer. Flush stdout after `ready` and after each move."
    return f"Print the line `ready` and flush stdout before reading any request. {slow}"


def _habit(bench: Bench, trial: Trial, fault: Fault) -> str | None:
    """Mistakes that one answer gives away."""
    protocol, reason = trial.entrant.launch.protocol, trial.answer.reason
    legal = bench.game.legal_moves(trial.position.state)
    if reason is Reason.ILLEGAL and "forbidden" in fault.detail:
        return "Leave out forbidden moves. With --send-legal (send_legal: true) it is sent the legal ones."
    if reason is not Reason.MALFORMED:
        return None
    if "nobody asked" in fault.detail or len(fault.output.splitlines()) > 1:
        chatter = "; or start other lines with MESSAGE" if protocol == "gomocup" else ""
        return f"Print the move once, and send all else to stderr{chatter}."
    if protocol == "gomocup":
        return (
            "A move is the column and the row, from 0, alone on a line: 7,7. Start other lines with MESSAGE."
        )
    if isinstance(bench.game, GridGame):
        return (
            "A move is one word at the start of its line: the piece, then the cell's index from 0,"
            f" as in {legal[0]}. Send all else to stderr."
        )
    return f"Start the line with one of the game's moves, such as {legal[0]}. Send all else to stderr."


def _last_resort(bench: Bench, trials: Sequence[Trial], first: Trial, fault: Fault) -> str:
    game, entrant = bench.game, first.entrant
    failing = {game.turn(trial.position.state) for trial in trials if trial.failed}
    passing = {game.turn(trial.position.state) for trial in trials if not trial.failed}
    if passing and entrant.launch.protocol != "argv" and _CLEAN_EXIT.search(fault.detail):
        return ANSWER_EVERY_REQUEST
    if passing and not failing & passing:
        good, bad = game.seats[passing.pop()], game.seats[failing.pop()]
        return f"It fails only as {bad}. If it is meant to play {good} alone, check it with --seat {good}."
    if entrant.launch.protocol == "gomocup":
        return "Mark the stones of BOARD, of each TURN and of its own moves, and clear them on RESTART."
    if " " not in game.state_text(first.position.state):
        return "Run the command below, and compare how it reads the state with the game's state_text."
    return suspect_line(entrant) or (
        "Run the command below. Mind that empty cells are spaces: a state must not be cut at its spaces."
        f" {KEEP_THE_STATE_WHOLE[entrant.launch.protocol]}"
    )
