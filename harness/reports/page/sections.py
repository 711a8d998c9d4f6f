"""The page's heading and tables, as text with the keys that sort it."""

import os
import shlex
import time
from collections.abc import Sequence
from typing import NamedTuple

from harness.entrants.entrant import Entrant
from harness.reports.summary import Entry, Score, Summary
from harness.reports.verdict import elo_text, forfeits_text, interval_text, seat_balance, zero_point
from harness.stats.elo import Estimate
from harness.text import counted, duration, printable, time_limit

Cell = tuple[str, float | str]  # what is shown, and the figure to sort by: "" where there is none
_MISSING: Cell = ("\N{EN DASH}", "")


class Table(NamedTuple):
    headers: Sequence[tuple[str, str]]  # each with its kind: name, text, code or figure
    rows: Sequence[Sequence[Cell]]
    note: str = ""


def facts(summary: Summary) -> list[str]:
    run, distinct = summary.run, summary.samples.distinct_games
    game, colon, settings = run.game.partition(":")
    games = counted(summary.games, "validation game" if run.kind == "tune" else "game")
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


def tables(summary: Summary) -> dict[str, Table]:
    return {
        "standings": _standings(summary),
        "seats": _by_seat(summary),
        "times": _think_times(summary),
        "engines": _engines(summary),
    }


def _standings(summary: Summary) -> Table:
    figures = ("Elo", "95% interval", "Score", "Games", "Wins", "Draws", "Losses", "Points", "Forfeits")
    headers = [("#", "figure"), ("Engine", "name"), *((title, "figure") for title in figures)]
    rows = [_standing(rank, entry) for rank, entry in enumerate(summary.entries, 1)]
    note = zero_point(summary)
    if summary.games and summary.run.kind in ("compare", "tune"):
        note += " These ratings allow for the seats, so their gap can differ from the verdict's, which is by score."
    if dropped := summary.run.outcome.get("dropped"):
        headers.append(("Dropped after", "figure"))
        note += " An entrant that fell clearly behind was dropped after so many games a pairing."
        for row, entry in zip(rows, summary.entries, strict=True):
            row.append(_count(dropped[entry.name]) if entry.name in dropped else _MISSING)
    return Table(headers, rows, note)


def _standing(rank: int, entry: Entry) -> list[Cell]:
    standing = entry.standing
    estimate = Estimate(standing.elo, standing.elo_low, standing.elo_high)
    score = Score(standing.wins, standing.draws, standing.losses)
    ends = [round(end, 1) for end in (estimate.low, estimate.high) if end is not None]
    return [
        _count(rank),
        (entry.name, ""),
        _MISSING if estimate.elo is None else (elo_text(estimate.elo), round(estimate.elo, 1)),
        (interval_text(estimate), ends[0]) if ends else _MISSING,
        _share(score),
        *map(_count, (score.games, *score)),
        (f"{score.points:,.1f}", score.points),
        (forfeits_text(standing), standing.forfeits),
    ]


def _by_seat(summary: Summary) -> Table:
    first, second = summary.run.seats
    titles = (f"As {first}", "Score", f"As {second}", "Score")
    rows = [
        [(entry.name, ""), *(cell for score in entry.by_seat for cell in (_record(score), _share(score)))]
        for entry in summary.entries
    ]
    note = f"Wins-draws-losses. {seat_balance(summary)}"
    return Table([("Engine", "name"), *((title, "figure") for title in titles)], rows, note)


def _think_times(summary: Summary) -> Table:
    rows = []
    for entry in summary.entries:
        moves, mean_ms, _, most_ms = entry.thinking
        times = (_time(ms) if moves else _MISSING for ms in (mean_ms, most_ms))
        rows.append(
            [
                (entry.name, ""),
                _count(moves),
                *times,
                (time_limit(entry.entrant.limits.move_ms), entry.entrant.limits.move_ms),
            ]
        )
    headers = [("Engine", "name"), *((title, "figure") for title in ("Moves", "Mean", "Longest", "Limit"))]
    return Table(headers, rows, "For one move. Under the argv protocol, start-up counts.")


def _engines(summary: Summary) -> Table:
    rows = []
    for entry in summary.entries:
        entrant = entry.entrant
        options = " ".join(f"{key}={shlex.quote(value)}" for key, value in entrant.launch.options)
        variables = " ".join(key for key, _ in entrant.launch.env)
        texts = (
            entry.name,
            _command(entrant, summary.run.seats),
            options,
            entrant.launch.protocol,
            variables,
            entrant.build_hash,
        )
        rows.append([(printable(text, keep="\n"), "") if text else _MISSING for text in texts])
    kinds = {
        "Engine": "name",
        "Command": "code",
        "Options": "code",
        "Protocol": "text",
        "env": "code",
        "Build": "text",
    }
    return Table(list(kinds.items()), rows, "Of env, only the names are shown.")


def _command(entrant: Entrant, seats: Sequence[str]) -> str:
    if entrant.launch.builtin:
        return f"harness-engine {entrant.launch.builtin}"
    if entrant.launch.commands[0] == entrant.launch.commands[1]:
        return shlex.join(entrant.launch.commands[0] or ())
    seated = zip(seats, entrant.launch.commands, strict=True)
    return "\n".join(f"{seat}: {shlex.join(command)}" for seat, command in seated if command)


def _count(number: int) -> Cell:
    return f"{number:,}", number


def _time(ms: float) -> Cell:
    return duration(ms / 1000), round(ms, 4)


def _record(score: Score) -> Cell:
    return ("-".join(map(str, score)), score.points) if score.games else _MISSING


def _share(score: Score) -> Cell:
    if not score.games:
        return _MISSING
    share = score.points / score.games
    return f"{share:.1%}", round(share, 5)
