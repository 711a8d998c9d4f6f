"""What the benchmarks of the referee share: timing the whole `harness run`, and taking turns with a baseline."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

HARNESS = [sys.executable, "-m", "harness"]


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float  # of the process and its descendants
    peak_megabytes: float  # of the largest among them


def timed(command: Sequence[str], folder: Path) -> Usage:
    # A user's Python keeps its bytecode; without that this would time the compiler.
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    with open(folder / "output.txt", "w") as output:
        began = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{(folder / 'output.txt').read_text()[-2000:]}")
    return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


@contextmanager
def project(config: Mapping[str, Any]) -> Iterator[Path]:
    """An empty folder with the config as t.yaml."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "t.yaml").write_text(json.dumps(config))
        yield Path(folder)


def run(folder: Path, *flags: str) -> Usage:
    """Start-up, store, tables and report included. A run with a forfeit measures nothing."""
    usage = timed([*HARNESS, "run", "t.yaml", *flags], folder)
    if "forfeited" in (output := (folder / "output.txt").read_text()):
        sys.exit(f"an engine forfeited:\n{output[-2000:]}")
    return usage


def instant_engines(instant: Path, protocol: str, count: int = 2) -> list[dict[str, Any]]:
    command = [str(instant.resolve()), *(["--line"] if protocol == "line" else [])]
    return [{"name": f"e{number}", "command": command, "protocol": protocol} for number in range(count)]


def side_by_side(title: str, unit: str, repeats: int, contenders: Mapping[str, Callable[[], float]]) -> None:
    """The first is the baseline. They take turns, so that a busy moment costs each alike."""
    turns = [[measure() for measure in contenders.values()] for _ in range(repeats)]
    print(title)
    for column, name in enumerate(contenders):
        line = f"  {name:24}{statistics.median(turn[column] for turn in turns):10.4g} {unit}"
        if column:
            ratios = [turn[column] / turn[0] for turn in turns]
            line += f"  {statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})"
        print(line, flush=True)
