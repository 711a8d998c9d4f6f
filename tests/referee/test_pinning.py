"""Sharing a core with quick engines must cost nobody else anything."""

import os

import pytest

from harness.protocols import system
from harness.protocols.pinning import Pinning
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
    confined = []
    monkeypatch.setattr(system, "current_core", lambda: 10**6 + os.getpid())  # a core that no real run claims
    monkeypatch.setattr(
        os, "sched_setaffinity", lambda _, cores: confined.append(len(cores) == 1 and max(cores) > 10**6)
    )
    first, second = Pinning(), Pinning()
    first.hold([])
    second.hold([])
    assert confined == [True]
    first.release()
    second.hold([])
    second.release()
    assert confined == [True, False, True, False]
