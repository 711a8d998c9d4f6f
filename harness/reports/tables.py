"""A summary as tables for a terminal or Markdown, and its standings as CSV or JSON."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tabulate import tabulate

from harness.reports.advice import advice
from harness.reports.contenders import contenders
from harness.reports.summary import Score, Summary
from harness.reports.verdict import elo_text, forfeits_text, interval_text, seat_balance, verdict, zero_point
from harness.stats.elo import Estimate
from harness.text import counted, duration, time_limit

WIDEST_CROSS_TABLE = 10
_MARKDOWN_SPECIALS = re.compile(r"[\\`*_\[\]<>|&~$]")


class Table(NamedTuple):
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: Sequence[int]  # the others hold figures, and are set to the right
    footnote: str = ""


def heading(summary: Summary) -> str:
    run, distinct = summary.run, summary.samples.distinct_games
    games = counted(
        summary.games, "validation game" if run.kind == "tune" and not summary.all_builds else "game"
    )
    if not run.finished:
        games += " so far"
    if distinct < summary.games:
        games += (
            f" ({counted(distinct, 'distinct game')}; the other {summary.games - distinct:,} repeat them)"
        )
    return f"{run.name}: {run.game}, {run.kind}, {games}"


def tables(summary: Summary) -> Iterator[Table]:
    yield _standings(summary)
    if summary.games:
        yield _cross_table(summary)
        yield _by_seat(summary)
        yield _think_times(summary)


def as_text(summary: Summary, markdown: bool = False) -> str:
    """All but the verdict."""
    escape = _escape_markdown if markdown else str
    blocks = [f"{'## ' * markdown}{escape(heading(summary))}"]
    for table in tables(summary):
        body = tabulate(
            [list(map(escape, row)) for row in table.rows],
            list(map(escape, table.headers)),
            tablefmt="pipe" if markdown else "simple",
            disable_numparse=True,  # an engine may be named 1e3
            colalign=["left" if n in table.text_columns else "right" for n in range(len(table.headers))],
        )
        parts = [f"{'### ' * markdown}{table.title}", body, escape(table.footnote)]
        blocks.append(("\n\n" if markdown else "\n").join(filter(None, parts)))
    return "\n\n".join(blocks)


def as_markdown(summary: Summary) -> str:
    return f"{as_text(summary, markdown=True)}\n\n{_escape_markdown(verdict(summary))}"


def as_json(summary: Summary) -> dict[str, Any]:
    ratings = summary.ratings
    return {
        "games": summary.games,
        "distinct_games": summary.samples.distinct_games,
        "standings": [vars(entry.standing) for entry in summary.entries],
        "pairings": [vars(pairing) for pairing in summary.pairings()],
        "run": summary.run.number,
        "finished": summary.run.finished,
        "anchor": None if ratings.anchor is None else summary.entry(ratings.anchor).name,
        "first_seat_advantage": ratings.first_seat_advantage,
        "contenders": [entry.name for entry in contenders(summary)],
        "verdict": verdict(summary),
        "warnings": advice(summary),
    }


def standings_rows(summary: Summary) -> Iterator[Sequence[object]]:
    """For CSV, with the header first."""
    keys = [key for key in vars(summary.entries[0].standing) if key != "forfeits_by_reason"]
    yield keys
    for entry in summary.entries:
        yield [getattr(entry.standing, key) for key in keys]


def _standings(summary: Summary) -> Table:
    rows = []
    for rank, entry in enumerate(summary.entries, 1):
        standing = entry.standing
        counts = (f"{count:,}" for count in (standing.games, standing.wins, standing.draws, standing.losses))
        elo = "-" if standing.elo is None else elo_text(standing.elo)
        interval = interval_text(Estimate(standing.elo, standing.elo_low, standing.elo_high)) or "-"
        rows.append(
            [
                str(rank),
                entry.name,
                *counts,
                f"{standing.points:,.1f}",
                elo,
                interval,
                forfeits_text(standing),
            ]
        )
    headers = ["#", "engine", "games", "wins", "draws", "losses", "points", "Elo", "95% interval", "forfeits"]
    footnote = zero_point(summary)
    if summary.run.kind in ("compare", "tune"):
        footnote += " These ratings allow for the seat, and the verdict's Elo is from the score alone."
    return Table("Standings", headers, rows, (1, 9), footnote)


def _cross_table(summary: Summary) -> Table:
    shown = summary.entries[:WIDEST_CROSS_TABLE]
    rows = [
        [str(rank), one.name, *(_record(summary.score(one, other)) for other in shown)]
        for rank, one in enumerate(shown, 1)
    ]
    footnote = f"The best {len(shown)} of {len(summary.entries)}; --format json has every pairing."
    title = "Cross-table (the row's wins-draws-losses)"
    headers = ["#", "engine", *(f"vs {rank}" for rank in range(1, len(shown) + 1))]
    return Table(title, headers, rows, (1,), footnote if len(shown) < len(summary.entries) else "")


def _by_seat(summary: Summary) -> Table:
    first, second = summary.run.seats
    rows = [[entry.name, *map(_record, entry.by_seat)] for entry in summary.entries]
    footnote = seat_balance(summary)
    return Table(
        "By seat (wins-draws-losses)", ["engine", f"as {first}", f"as {second}"], rows, (0,), footnote
    )


def _think_times(summary: Summary) -> Table:
    rows = []
    for entry in summary.entries:
        moves, mean_ms, _, most_ms = entry.thinking
        times = [duration(ms / 1000) if moves else "-" for ms in (mean_ms, most_ms)]
        rows.append([entry.name, f"{moves:,}", *times, time_limit(entry.entrant.limits.move_ms)])
    return Table("Think time", ["engine", "moves", "mean", "longest", "limit"], rows, (0,))


def _record(score: Score) -> str:
    return "-".join(map(str, score)) if score.games else "."


def _escape_markdown(text: str) -> str:
    return _MARKDOWN_SPECIALS.sub(r"\\\g<0>", text)
