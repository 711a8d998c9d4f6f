"""`harness standings`."""

import sys
from typing import Annotated, Literal

from typer import Option

from harness.cli.arguments import (
    Folder,
    Run,
)


def standings(
    folder: Folder,
    form: Annotated[
        Literal["table", "markdown", "csv", "json"], Option("--format", case_sensitive=False)
    ] = "table",
    all_builds: Annotated[bool, Option("--all-builds", help="Include earlier builds and settings.")] = False,
    run: Run = None,
) -> None:
    """Print the tables of a run, finished or still going."""
    import json

    from harness.cli.summaries import show_summary, show_warnings
    from harness.reports.exports import write_csv
    from harness.reports.standings_output import as_json, as_markdown, standings_rows
    from harness.reports.summary import summarise
    from harness.store.reader import Reader

    with Reader(folder, run) as store:
        summary = summarise(store, all_builds)
        if form in ("table", "markdown"):
            show_warnings(store, summary)
    if form == "table":
        show_summary(summary)
    elif form == "markdown":
        print(as_markdown(summary))
    elif form == "csv":
        write_csv(standings_rows(summary), sys.stdout)
    else:
        print(json.dumps(as_json(summary), allow_nan=False))
