"""The figures behind the page's plots, as JSON values."""

from typing import Any

import numpy as np

from harness.entrants.entrant import Entrant
from harness.reports.summary import Summary


def figures(summary: Summary) -> dict[str, Any]:
    anchor = summary.ratings.anchor
    return {
        "entrants": [
            {
                "name": entry.name,
                "elo": entry.standing.elo,
                "low": entry.standing.elo_low,
                "high": entry.standing.elo_high,
                "anchor": entry.number == anchor,
            }
            for entry in summary.entries
        ],
        "pairings": _pairings(summary),
        "sweeps": _sweeps(summary),
    }


def _pairings(summary: Summary) -> list[int]:
    """The cross-table above its diagonal, row by row, best first: the row's wins, draws and losses."""
    outcomes = summary.samples.outcomes
    ranked = np.array([entry.number for entry in summary.entries])
    rows, columns = (ranked[ranks] for ranks in np.triu_indices(len(ranked), 1))
    counts: list[int] = (outcomes[rows, columns, ::-1] + outcomes[columns, rows]).ravel().tolist()
    return counts


def _sweeps(summary: Summary) -> list[dict[str, Any]]:
    """One for each swept option of each engine. Its entrants that differ in nothing else share a series."""
    points: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for rank, entry in sorted(enumerate(summary.entries), key=lambda ranked: ranked[1].number):
        for key, value in entry.entrant.launch.options:
            if found := _swept_in(entry.entrant, key, value):
                engine, series = found
                points.setdefault((engine, key), []).append({"rank": rank, "value": value, "series": series})
    return [
        {"engine": engine, "option": key, "points": swept}
        for (engine, key), swept in points.items()
        if len({point["value"] for point in swept}) > 1
    ]


def _swept_in(entrant: Entrant, key: str, value: str) -> tuple[str, str] | None:
    """The engine and the rest of the label, if a name such as `mine[depth=4,guard=2]` holds this setting."""
    for opener, closer in ("[]", "[,", ",]", ",,"):
        before, found, after = entrant.name.rpartition(f"{opener}{key}={value}{closer}")
        if found:
            engine, _, earlier = (before, "", "") if opener == "[" else before.rpartition("[")
            return engine, ", ".join(filter(None, [*earlier.split(","), *after.removesuffix("]").split(",")]))
    return None
