"""Sharing a core with quick engines must cost nobody else anything."""

import os

import pytest

from harness.processes import pinning, system
from project import PYTHON

COUNTS_CORES = """
import os, sys, threading
if "threaded" in sys.argv:
    threading.Thread(target=threading.Event().wait, daemon=True).start()
print("ready")
for line in sys.stdin:
    print("info cores", len(os.sched_getaffinity(0)), file=sys.stderr)
    print(line.index(" "))
"""


@pytest.mark.parametrize("engine", [{"threads": 2}, {"options": {"kind": "threaded"}}])
def test_an_engine_with_threads_keeps_every_core(project, engine):
    project.write("bot.py", COUNTS_CORES)
    entry = {"command": [*PYTHON, "bot.py"], "protocol": "line", "sweep": {"n": [1, 2]}, **engine}
    project.configure(entry, games=200, openings="none")
    project.run("-j", "1")
    assert {info for game in project.games() for info in game.info} == {
        f"cores {len(os.sched_getaffinity(0))}"
    }


def test_one_holder_at_a_time_has_a_core(monkeypatch):
    core = 10**6 + os.getpid()  # one that no real run claims
    moves = []
    monkeypatch.setattr(system, "current_core", lambda: core)
    monkeypatch.setattr(pinning, "_move", lambda pids, old, new: moves.append(new == {core}))
    first, second = pinning.Pinning(), pinning.Pinning()
    first.hold([])
    second.hold([])
    assert moves == [True]
    first.begin_game("another pairing")
    second.hold([])
    second.release()
    assert moves == [True, False, True, False]
