"""Which processes belong to which engine, and ending them all."""

import os
import signal

from harness.protocols import system
from harness.protocols.process import OWNER_VARIABLE, Process


class Families:
    """The live engines of this process. It adopts their orphans, and has no other children."""

    def __init__(self) -> None:
        system.adopt_orphans()
        self.engines: dict[int, Process] = {}
        self._owners: dict[int, Process] = {}
        self._pid = os.getpid()

    def members(self, engine: Process, suspect: Process | None = None) -> list[int]:
        """The engine and all that it started. An orphan that hides its origin is put down to `suspect`."""
        return system.with_descendants([engine.pid, *self._orphans(engine, suspect)])

    def send_signal(self, engine: Process, signal_number: int) -> None:
        system.send_signal([-engine.pid, *self.members(engine)], signal_number)

    def end(self, engine: Process) -> None:
        """Safe to repeat."""
        if self.engines.pop(engine.pid, None) is not None:
            # Without /proc and adoption, descendants can be found only while their parent lives.
            descendants = system.with_descendants([engine.pid]) if engine.status is None else []
            system.send_signal([-engine.pid, *descendants], signal.SIGKILL)
            if self._has_children():
                system.kill_children(lambda: self._orphans(engine, engine))
            engine.drain()
        engine.close_pipes()

    def reap(self) -> list[tuple[Process, int]]:
        """The engines that have exited, each with its peak memory."""
        exited = []
        while True:
            try:
                pid, status, usage = os.wait4(-1, os.WNOHANG)
            except ChildProcessError:
                break
            if not pid:
                break
            self._owners.pop(pid, None)
            if engine := self.engines.get(pid):
                engine.status = os.waitstatus_to_exitcode(status)
                exited.append((engine, usage.ru_maxrss * (1024 if system.LINUX else 1)))
        return exited

    def _has_children(self) -> bool:
        if system.LINUX:
            try:
                os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            except ChildProcessError:
                return False
        return True

    def _orphans(self, engine: Process, suspect: Process | None) -> list[int]:
        owners = {
            pid: self._owners.get(pid) or self._trace(pid, engine) or suspect
            for pid in system.children(self._pid)
            if pid not in self.engines
        }
        self._owners = {pid: owner for pid, owner in owners.items() if owner is not None}
        return [pid for pid, owner in owners.items() if owner is engine]

    def _trace(self, orphan: int, ending: Process) -> Process | None:
        group, environment = system.process_group(orphan), system.environment(orphan)
        for engine in (ending, *self.engines.values()):
            if group == engine.pid or OWNER_VARIABLE + b"=" + engine.mark in environment:
                return engine
        return None
