"""Runs a competition for the command line, and prints what it found."""

import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from harness.cli.progress import note, warn, watching
from harness.competitions.plans import plan_comparison, plan_tournament, plan_tuning
from harness.config.setup import Setup, load_setup
from harness.config.shorthand import engine_entries
from harness.runs.execution import Kind, Options, conducted
from harness.text import counted, printable


def options(
    jobs: int | None,
    fresh: bool = False,
    retry_forfeits: bool = False,
    log: bool = False,
    cluster: str | None = None,
) -> Options:
    return Options(
        jobs, fresh, retry_forfeits, log, cluster, printable(shlex.join(["harness", *sys.argv[1:]]))
    )


def run(config: Path, out: Path | None, options: Options, dry_run: bool, until_best: bool) -> None:
    setup = load_setup(config, out)
    if not dry_run:
        with played(setup, partial(plan_tournament, until_best=until_best), options):
            _conclude(setup)
        return
    from harness.runs.dry_run import forecast

    games, to_play, warnings = forecast(setup, options)
    for warning in [*setup.warnings, *warnings]:
        warn(warning)
    at_most, missing = "at most " * until_best, to_play.total()
    print(f"{counted(games, 'game')}: {games - missing:,} stored, {at_most}{missing:,} to play")
    for reason, count in to_play.most_common():
        print(printable(f"  {count:,} because {reason}"))


def match(
    game: str, engines: list[str], games: int, move_ms: int, out: Path | None, options: Options
) -> None:
    config = {
        "game": game,
        "engines": engine_entries(engines),
        "games": games,
        "time": {"move": f"{move_ms}ms"},
    }
    setup = load_setup({"name": folder_name("match", game, *engines), **config}, out)
    with played(setup, plan_tournament, options):
        _conclude(setup)


def compare(config: Path, out: Path | None, options: Options, as_json: bool) -> None:
    setup = load_setup(config, out)
    with played(setup, plan_comparison, options) as comparison:
        _conclude(setup, _without(comparison.outcome(), "path") if as_json else None)


def tune(config: Path, out: Path | None, options: Options, as_json: bool) -> None:
    from harness.reports.verdict import gain_is_shown

    setup = load_setup(config, out)
    with played(setup, plan_tuning, options) as tuning:
        outcome = tuning.outcome()
        outcome["gain_shown"] = gain_is_shown(outcome["validation"])
        _conclude(setup, _without(outcome, "history", "knobs") if as_json else None)
    if not as_json:
        lead = "Add this to `engines`:" if outcome["gain_shown"] else "The values that it ended on, unproven:"
        print(f"\n{lead}\n\n{setup.entry_text(outcome['engine'], tuning.entrants[0])}", end="")


@contextmanager
def played(setup: Setup, plan: Callable[[Setup], Kind], options: Options) -> Iterator[Kind]:
    """The folder stays ours while the caller reads the results."""
    if options.cluster:
        import logging

        logging.disable()  # Dask logs tracebacks for the faults that we explain
    with ExitStack() as holding:
        try:
            with watching() as observer:
                competition = holding.enter_context(conducted(setup, plan, options, observer))
        except KeyboardInterrupt:
            again = "without --fresh" if options.fresh else "as it is"
            note(
                f"Interrupted. The finished games are in {setup.out}; run the command again, {again}, to play the rest."
            )
            raise
        yield competition


def folder_name(*words: str) -> str:
    return "-".join(re.findall(r"\w+", " ".join(words)))[:100]


def _conclude(setup: Setup, figures: dict[str, Any] | None = None) -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting numpy's threads takes longer than our sums
    from harness.cli.showing import show_summary, show_warnings
    from harness.reports.advice import advice
    from harness.reports.page import write_report
    from harness.reports.summary import summarise
    from harness.store.reader import Reader

    with Reader(setup.out) as store:
        summary = summarise(store)
        show_warnings(store, summary)
        note(f"Report: {write_report(store, summary)}")
    if figures is None:
        show_summary(summary)
    else:
        print(json.dumps({**figures, "warnings": [*setup.warnings, *advice(summary)]}, allow_nan=False))


def _without(outcome: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in outcome.items() if key not in keys}
