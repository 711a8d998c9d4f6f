"""Runs a competition for the command line, and prints what it found."""

import json
import os
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from harness.cli.progress import note, watching
from harness.text import counted, printable
from harness.tournament.competitions.base import Competition
from harness.tournament.config.setup import Setup, load_setup
from harness.tournament.config.shorthand import engine_entries
from harness.tournament.plans import plan_comparison, plan_tournament, plan_tuning
from harness.tournament.session import Options, conduct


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
    tournament = plan_tournament(setup, until_best and not dry_run)
    if not dry_run:
        play(setup, tournament, options)
        _conclude(setup)
        return
    from harness.tournament.dry_run import forecast

    stored, to_play = forecast(setup, tournament, options)
    at_most = "at most " * until_best
    print(
        f"{counted(tournament.most_games, 'game')}: {stored:,} stored, {at_most}{to_play.total():,} to play"
    )
    for reason, games in to_play.most_common():
        print(printable(f"  {games:,} because {reason}"))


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
    play(setup, plan_tournament(setup), options)
    _conclude(setup)


def compare(config: Path, out: Path | None, options: Options, as_json: bool) -> None:
    setup = load_setup(config, out)
    play(setup, comparison := plan_comparison(setup), options)
    _conclude(setup, _without(comparison.outcome(), "path") if as_json else None)


def tune(config: Path, out: Path | None, options: Options, as_json: bool) -> None:
    from harness.reports.verdict import gain_is_shown

    setup = load_setup(config, out)
    play(setup, tuning := plan_tuning(setup), options)
    outcome = tuning.outcome()
    outcome["gain_shown"] = gain_is_shown(outcome["validation"])
    _conclude(setup, _without(outcome, "history", "knobs") if as_json else None)
    if not as_json:
        lead = "Add this to `engines`:" if outcome["gain_shown"] else "The values that it ended on, unproven:"
        print(f"\n{lead}\n\n{setup.entry_text(outcome['engine'], tuning.entrants[0])}", end="")


def play(setup: Setup, competition: Competition, options: Options) -> None:
    if options.cluster:
        import logging

        logging.disable()  # Dask logs tracebacks for the faults that we explain
    try:
        with watching() as observer:
            conduct(setup, competition, options, observer)
    except KeyboardInterrupt:
        again = "without --fresh" if options.fresh else "as it is"
        note(
            f"Interrupted. The finished games are in {setup.out}; run the command again, {again}, to play the rest."
        )
        raise


def folder_name(*words: str) -> str:
    return "-".join(re.findall(r"\w+", " ".join(words)))[:100]


def _conclude(setup: Setup, figures: dict[str, Any] | None = None) -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting numpy's threads takes longer than our sums
    from harness.cli.showing import show_summary, show_warnings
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
        print(json.dumps(figures, allow_nan=False))


def _without(outcome: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in outcome.items() if key not in keys}
