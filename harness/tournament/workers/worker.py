"""A worker process: plays the tasks that come over its socket. Started with the socket's descriptor.

It is two processes. The guardian only waits, so it can always end what the player leaves behind, whether the
player or the run was killed. The player does the same for a guardian that is killed.
"""

import os
import select
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NoReturn

from harness.errors import HarnessError
from harness.games import Game, GameError, load_game
from harness.games.plugins import describe_bug
from harness.protocols import system
from harness.protocols.build import BuildWatch
from harness.protocols.faults import Void
from harness.protocols.launch import require_sandbox
from harness.protocols.pool import EnginePool
from harness.protocols.spec import EngineSpec
from harness.records import GameJob, Rules, rules_of
from harness.referee import HOST, ask_for_move, play_game
from harness.tournament.workers.messages import (
    Reply,
    Settings,
    Stopped,
    Task,
    Voided,
    describe_shortage,
    pack,
    unpack,
)

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


def main() -> NoReturn:
    channel = socket.socket(fileno=int(sys.argv[1]))
    channel.set_inheritable(False)
    system.adopt_orphans()
    for number in _STOP_SIGNALS:
        signal.signal(number, _leave)
    player_gone, player_alive = os.pipe()
    if os.fork():
        os.close(player_alive)
        watch = select.poll()
        watch.register(channel, select.POLLHUP)
        watch.register(player_gone, select.POLLIN)
        watch.poll()
    else:
        system.signal_on_parent_death(signal.SIGTERM)
        with suppress(ConnectionError):
            _serve(channel)
    _leave()


def _leave(*_: object) -> NoReturn:
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    system.kill_children(lambda: system.children(os.getpid()))
    os._exit(0)


def _serve(channel: socket.socket) -> None:
    messages = _messages(channel)
    settings = next(messages, Settings())
    engines = EnginePool(settings.live_engines)
    for tasks in messages:
        for task in tasks:
            channel.sendall(pack(_reply(task, engines, settings.log)))
    with suppress(Void):
        engines.close()


def _messages(channel: socket.socket) -> Iterator[Any]:
    buffer = bytearray()
    while data := channel.recv(2**16):
        buffer += data
        yield from unpack(buffer)


def _reply(task: Task, engines: EnginePool, log: bool) -> Reply:
    specs = task.players if isinstance(task, GameJob) else (task.spec,)
    try:
        game = _game(task.rules)
        watches = [_watch(spec) for spec in specs]
        if isinstance(task, GameJob):
            reply: Reply = play_game(task, game, engines, log)
        else:
            reply = ask_for_move(task.spec, game, task.history, task.seed, engines)
        for watch in watches:
            watch.check()
        return reply
    except Void as void:
        return Voided(str(void))
    except OSError as error:
        return Voided(describe_shortage(error))
    except HarnessError as error:
        return Stopped(str(error))
    except Exception as error:  # most likely in a user's own game
        return Stopped(f"a game of {task.rules.name} could not be refereed: {describe_bug(error)}")


@lru_cache(maxsize=4)
def _game(rules: Rules) -> Game[Any]:
    try:
        game = load_game(rules.name)
    except GameError as error:
        raise HarnessError(f"on {HOST}: {error}") from None
    if rules_of(game) != rules:
        raise HarnessError(f"on {HOST}, {rules.name} is not as it was when the run began; run again")
    return game


@lru_cache(maxsize=1024)
def _watch(spec: EngineSpec) -> BuildWatch:
    """What this machine lacks must stop the run, not lose games."""
    if spec.sandbox:
        require_sandbox()
    if not spec.builtin and not os.path.isdir(spec.directory):
        raise HarnessError(f"engine {spec.name}: on {HOST} there is no folder {spec.directory}")
    watch = BuildWatch(spec)
    watch.check()
    return watch


if __name__ == "__main__":
    main()
