"""Keeps a worker and its engines on one core while moves are so quick that handing over is the cost."""

import os
import socket
import sys
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic

from harness.protocols import system

LEASE_SECONDS = 1.0  # then the scheduler places us afresh, in case this core has become busy


class Pinning:
    def __init__(self) -> None:
        self._claim: socket.socket | None = None
        self._pids: Sequence[int] = ()
        self._cores: set[int] = set()
        self._expires = 0.0

    def hold(self, pids: Sequence[int]) -> None:
        """Pins us and these engines to the core we are on, unless any harness holds it or one has threads."""
        if self._claim is not None:
            if pids != self._pids or monotonic() > self._expires:
                self.release()
        elif sys.platform == "linux" and all(
            system.threads(p) == [p] and not system.children(p) for p in pids
        ):
            core = system.current_core()
            self._claim = _claim(core)
            if self._claim is not None:
                self._pids, self._cores = pids, os.sched_getaffinity(0)
                self._expires = monotonic() + LEASE_SECONDS
                self._confine({core})

    def release(self) -> None:
        if self._claim is not None:
            self._confine(self._cores)
            self._claim.close()
            self._claim = None

    def _confine(self, cores: set[int]) -> None:
        ours = set(system.children(os.getpid())).intersection(self._pids)
        # Threads and children born since the pinning have inherited it.
        for thread in [0, *(tid for pid in system.with_descendants(ours) for tid in system.threads(pid))]:
            with suppress(OSError):
                os.sched_setaffinity(thread, cores)


def _claim(core: int) -> socket.socket | None:
    """An abstract socket's name is a machine-wide lock that ends with its holder. It never listens."""
    claim = socket.socket(socket.AF_UNIX)
    try:
        claim.bind(f"\0harness-core-{core}")
    except OSError:
        claim.close()
        return None
    return claim
