"""The forfeits that the page explains, by engine and reason."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from harness.games import Game
from harness.processes.faults import FORFEITS
from harness.reports.moves import reproduce_forfeit
from harness.reports.summary import Summary
from harness.store.reader import Reader, StoredGame
from harness.text import counted

MOST_EXPLAINED = 100


class Case(NamedTuple):
    id: str
    title: str
    texts: list[tuple[str, str]]  # each under its caption


class Group(NamedTuple):
    engine: str
    reason: str
    extent: str
    cases: list[Case]


def grouped(
    store: Reader, summary: Summary, games: Sequence[StoredGame], rules: Game[Any] | None
) -> list[Group]:
    cases: dict[tuple[str, str], list[Case]] = {}
    for game in islice((game for game in games if game.reason in FORFEITS), MOST_EXPLAINED):
        assert game.winner is not None and game.fault is not None
        title = f"Against {game.players[game.winner]}, it {game.fault.detail}"
        case = Case(game.id, title, evidence(store, game, rules))
        cases.setdefault((game.players[1 - game.winner], game.reason), []).append(case)
    totals = {entry.name: entry.standing.forfeits_by_reason for entry in summary.entries}
    return [
        Group(engine, reason, _extent(len(shown), totals.get(engine, {}).get(reason)), shown)
        for (engine, reason), shown in cases.items()
    ]


def evidence(store: Reader, game: StoredGame, rules: Game[Any] | None) -> list[tuple[str, str]]:
    """What a forfeit printed and, given the rules, the command that asks for it again; each with its caption."""
    fault = game.fault
    assert fault is not None
    command = reproduce_forfeit(store, rules, game) if rules else ""
    texts = {"Its stdout": fault.output, "The end of its stderr": fault.stderr, "To ask it again": command}
    return [(caption, text) for caption, text in texts.items() if text]


def _extent(shown: int, total: int | None) -> str:
    if total is None:
        return f"{counted(shown, 'trial game')} shown"
    return counted(total, "game") + (f", {shown:,} shown" if shown < total else "")
