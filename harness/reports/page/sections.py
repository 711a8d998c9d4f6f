"""The page's heading, and which tables it shows."""

import os
import time

from harness.reports import tables
from harness.reports.presenters import presenter_of
from harness.reports.summary import Summary
from harness.reports.table import Table
from harness.text import counted


def facts(summary: Summary) -> list[str]:
    run, distinct = summary.run, summary.samples.distinct_games
    game, colon, settings = run.game.partition(":")
    games = counted(summary.games, presenter_of(summary).game_noun)
    found = [
        os.path.basename(game) + colon + settings,
        run.kind,
        counted(len(summary.entries), "engine"),
        games,
        f"run {run.number}, {time.strftime('%Y-%m-%d %H:%M %Z', time.localtime(run.started))}",
    ]
    if distinct < summary.games:
        found.append(f"{distinct:,} distinct")
    if not run.finished:
        found.append(f"unfinished: up to {counted(run.most_games, 'game')} planned")
    return found


def page_tables(summary: Summary) -> dict[str, Table]:
    seats = tables.by_seat(summary)
    return {
        "standings": tables.standings(summary),
        "seats": seats._replace(note=f"Wins-draws-losses. {seats.note}"),
        "times": tables.think_times(summary)._replace(
            note="For one move. Under the argv protocol, start-up counts."
        ),
        "search": tables.reported(summary),
        "engines": tables.engines(summary),
    }
