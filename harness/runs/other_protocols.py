"""Finds out whether an engine that failed speaks another of our protocols."""

from collections.abc import Sequence
from contextlib import suppress

from harness.entrants.entrant import Entrant
from harness.entrants.launch import STATE
from harness.games import GameError, load_game
from harness.processes.faults import FORFEITS, Cause, Phase, Reason
from harness.protocols import PROTOCOLS, protocol_named, protocols_that
from harness.referee.records import Answer, Rules, rules_of
from harness.workers.base import Workers
from harness.workers.messages import Question

PATIENCE_MS = 3000
_UNGREETED = (Cause.LATE, Cause.UNFLUSHED, Cause.REFUSED, Cause.NOT_A_MOVE)


def was_never_ready(answer: Answer) -> bool:
    fault = answer.fault
    return fault is not None and fault.phase == Phase.START_UP and fault.cause in _UNGREETED


def other_protocol(workers: Workers, question: Question, answer: Answer) -> str | None:
    """A sentence or two that name it, and say what to do."""
    launch = question.entrant.launch
    if not _may_speak_another(question.entrant, answer):
        return None
    game = load_game(question.rules.name)
    others = [protocol_named(name) for name in PROTOCOLS if name != launch.protocol]
    fitting = {other.name: question for other in others if other.carries(game)}
    if name := _first_that_works(workers, fitting):
        return (
            f"It plays under {name}, though not under {launch.protocol}."
            f" Use --protocol {name}, or give it `protocol: {name}` in a config."
        )
    foreign: dict[str, Question] = {}
    for other in others:
        if other.home_game and other.name not in fitting and launch.commands[0]:
            with suppress(GameError):  # chess is an extra
                rules: Rules = rules_of(load_game(other.home_game))
                foreign[other.name] = question._replace(rules=rules, history=())
    if name := _first_that_works(workers, foreign):
        return f"It speaks {name}, but {protocol_named(name).refusal(game, protocols_that(lambda p: p.carries(game)))}."
    return None


def _may_speak_another(entrant: Entrant, answer: Answer) -> bool:
    launch = entrant.launch
    if launch.builtin or answer.reason in (Reason.ILLEGAL, Reason.MEMORY) or answer.declared_options:
        return False
    if any(STATE in word for command in launch.commands for word in command or ()):
        return False
    if answer.fault is not None and answer.fault.cause == Cause.CANNOT_START:
        return False
    # Otherwise it knew this protocol's greeting.
    return (
        not protocol_named(launch.protocol).is_lasting
        or answer.reason is Reason.CRASH
        or was_never_ready(answer)
    )


def _first_that_works(workers: Workers, by_protocol: dict[str, Question]) -> str | None:
    # The protocols that a game has of its own come first, as they are the likeliest.
    for name in sorted(by_protocol, key=lambda name: protocol_named(name).home_game is None):
        question = by_protocol[name]
        answers: Sequence[Answer] = workers.ask(
            [question._replace(entrant=_under(question.entrant, name))], 0
        )
        if answers[0].reason not in FORFEITS or _is_only_slow(answers[0], name):
            return name
    return None


def _is_only_slow(answer: Answer, protocol: str) -> bool:
    """It went through the greeting of a game's own protocol, which no engine does by chance."""
    is_late = (
        answer.fault is not None and answer.fault.phase == Phase.MOVE and answer.reason is Reason.TIMEOUT
    )
    return is_late and protocol_named(protocol).home_game is not None


def _under(entrant: Entrant, protocol: str) -> Entrant:
    """Without the settings that it might refuse for reasons of their own."""
    launch = entrant.launch
    commands = repr(launch.commands)
    options, search = (
        tuple(pair for pair in pairs if f"{{{pair[0]}}}" in commands)
        for pairs in (launch.options, launch.search)
    )
    return entrant.with_launch(protocol=protocol, options=options, search=search).with_limits(
        startup_ms=PATIENCE_MS, move_ms=1, margin_ms=PATIENCE_MS, game_ms=0, increment_ms=0, threads=1
    )
