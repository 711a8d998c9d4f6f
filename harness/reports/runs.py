"""The runs of a folder, each with its verdict."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from tabulate import tabulate

from harness.reports.presenters import presenter_of
from harness.reports.summary import summarise
from harness.reports.values import iso_time
from harness.store.reader import Reader
from harness.text import printable


@dataclass(frozen=True)
class ListedRun:
    run: int
    kind: str
    started: str  # in ISO 8601
    games: int
    finished: bool
    verdict: str


def runs_in(folder: Path) -> list[ListedRun]:
    """Oldest first. Raises ConfigError if there is none."""
    listed = []
    findings: dict[tuple[int, str | None], tuple[int, str]] = {}  # a rerun has the same as the run before
    with Reader(folder) as store:
        store.run()
        for number, selection in store.selections().items():
            store.turn_to(number)
            run = store.run()
            if (key := (selection, run.anchor)) not in findings:
                findings[key] = store.count(), presenter_of(summarise(store)).verdict()
            games, sentence = findings[key]
            listed.append(ListedRun(number, run.kind, iso_time(run.started), games, run.finished, sentence))
    return listed


def runs_text(runs: list[ListedRun]) -> str:
    rows = [
        [
            str(run.run),
            f"{datetime.fromisoformat(run.started).astimezone():%Y-%m-%d %H:%M}",
            run.kind if run.finished else f"{run.kind}, unfinished",
            f"{run.games:,}",
            printable(run.verdict),
        ]
        for run in runs
    ]
    headers, sides = (
        ["run", "started", "kind", "games", "verdict"],
        ["right", "left", "left", "right", "left"],
    )
    return tabulate(rows, headers, disable_numparse=True, colalign=sides, maxcolwidths=[None] * 4 + [70])
