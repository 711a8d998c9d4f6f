"""The HTML report: one page that needs no network.

Words and tables are rendered here. Plots and replays are drawn by the page's script from embedded JSON, which
keeps this step short: it ends every run.
"""

import base64
import hashlib
import json
import os
import shlex
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from harness.reports.advice import advice
from harness.reports.history import notable_history
from harness.reports.page import forfeits, plots, sections
from harness.reports.page.listing import list_games
from harness.reports.page.replays import Replays
from harness.reports.presenters import presenter_of
from harness.reports.summary import Summary
from harness.reports.wording import zero_point
from harness.store.connections import explained
from harness.store.folder import REPORT_NAME
from harness.store.reader import Reader

_TEMPLATES = Path(__file__).parent / "templates"
_STYLES = ("page.css", "plots.css", "games.css")
_SCRIPTS = (
    "dom.js",
    "chart.js",
    "plots.js",
    "history.js",
    "heatmap.js",
    "board.js",
    "viewer.js",
    "games.js",
    "main.js",
)


def write_report(store: Reader, summary: Summary) -> Path:
    """A reader of the file sees the old page or the new, never a part. Raises HarnessError for a disk's fault."""
    page = _render(store, summary)
    path = store.folder / REPORT_NAME
    draft = path.with_name(f".{REPORT_NAME}.{os.getpid()}")
    with explained(store.folder):
        try:
            draft.write_text(page, encoding="utf-8", errors="backslashreplace")
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    return path


def _render(store: Reader, summary: Summary) -> str:
    replays = Replays(summary.run)
    listing = list_games(store, summary, replays.most_moves)
    folder = shlex.quote(str(store.folder))
    presenter = presenter_of(summary)
    history = notable_history(store, summary)
    data = {
        "history": history and history.as_json()["versions"],
        **presenter.plotted(),
        **plots.figures(summary),
        "seats": summary.run.seats,
        "folder": folder,
        "leftOut": listing.left_out,
        "board": replays.board(),
        "games": [replays.of(game) for game in sorted(listing.games, key=lambda game: game.slot or 0)],
    }
    style, script = _read(*_STYLES), _read(*_SCRIPTS)
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, optimized=False)
    return environment.from_string(_read("page.html")).render(
        zip=zip,
        run=summary.run,
        facts=sections.facts(summary),
        verdict=presenter.verdict(),
        plotted=list(presenter.plotted()),
        warnings=advice(summary),
        zero_point=zero_point(summary),
        rated=summary.games,
        swept=bool(data["sweeps"]),
        tables=sections.page_tables(summary) | ({"history": history.table()} if history else {}),
        history=history,
        forfeits=forfeits.grouped(store, summary, listing.games, replays.rules),
        listing=listing,
        folder=folder,
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)};"
        " img-src data:; base-uri 'none'; form-action 'none'",
        style=style,
        script=script,
        # With no < in it, no text can end the element that holds it.
        data=json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
    )


def _read(*names: str) -> str:
    return "\n".join((_TEMPLATES / name).read_text(encoding="utf-8") for name in names)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
