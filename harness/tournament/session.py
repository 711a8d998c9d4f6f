"""One sitting of a competition: the folder's lock, the store, the workers and the probe around the runner."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass

from harness import __version__, referee
from harness.store.folder import locked, set_aside, write_env
from harness.store.run_info import RunInfo
from harness.store.writer import Writer
from harness.text import counted
from harness.tournament.competitions.base import Competition
from harness.tournament.config.setup import Setup
from harness.tournament.probe import probe
from harness.tournament.runner import Observer, Runner
from harness.tournament.workers.base import Workers
from harness.tournament.workers.cores import usable_cores
from harness.tournament.workers.local import LocalWorkers
from harness.tournament.workers.messages import Settings


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    fresh: bool = False
    retry_forfeits: bool = False
    log: bool = False
    cluster: str | None = None
    command: str = ""  # what the user typed, for the report


def conduct(setup: Setup, competition: Competition, options: Options, observer: Observer) -> None:
    """Plays what the store in `setup.out` lacks."""
    with locked(setup.out):
        if options.fresh and (aside := set_aside(setup.out)):
            observer.note(f"The earlier results are now in {aside}.")
        _play(setup, competition, options, observer)


def _play(setup: Setup, competition: Competition, options: Options, observer: Observer) -> None:
    run = _describe(setup, competition, options)
    with Writer(setup.out) as store, ExitStack() as running:
        previous = store.latest_run()
        same_plan = bool(run.plan_digest) and previous is not None and previous.plan_digest == run.plan_digest
        run.finished = same_plan and previous is not None and previous.finished and not options.retry_forfeits
        store.begin(run, competition.entrants, None if same_plan else _planned_slots(competition, store))

        def start_workers() -> Workers:
            workers = _workers(setup, competition, options, observer)
            running.callback(workers.close)
            if setup.config.probe:
                for spec in competition.probed():
                    if spec.env:
                        write_env(setup.out, spec)
                probe(setup, competition.probed(), workers)
            return workers

        runner = Runner(competition, run, store, start_workers, observer, options.retry_forfeits)
        if run.finished or not runner.play():
            observer.note(f"Nothing to play: {setup.out} has every game.")


def _planned_slots(competition: Competition, store: Writer) -> Iterator[tuple[int, bytes]]:
    if competition.plan_digest and store.has_games():
        yield from enumerate(job.key for group in competition.groups() for job in group or ())


def _describe(setup: Setup, competition: Competition, options: Options) -> RunInfo:
    return RunInfo(
        kind=competition.kind,
        name=setup.name,
        game=setup.game.name,
        rules_identity=setup.rules.identity,
        seats=list(setup.game.seats),
        seed=setup.config.seed,
        openings=setup.openings.description,
        openings_digest=setup.openings.digest,
        entrants=[spec.digest.hex() for spec in competition.entrants],
        anchor=setup.config.anchor,
        most_games=competition.most_games,
        config=setup.shareable_text(),
        command=options.command,
        version=__version__,
        plan_digest=competition.plan_digest,
        rated_from=competition.rated_from,
        outcome=competition.outcome(),
    )


def _workers(setup: Setup, competition: Competition, options: Options, observer: Observer) -> Workers:
    settings = Settings(competition.live_engines, options.log)
    if options.cluster:
        from harness.tournament.workers.cluster import connect

        return connect(options.cluster, settings)
    if sys.platform != "linux":
        observer.warn(
            "only Linux lets the harness follow a process that detaches from its engine;"
            " here such a process escapes the memory limit and may outlive the run."
        )
    if referee.__file__.endswith(".py") and any(spec.builtin for spec in competition.entrants):
        observer.warn(
            "the bundled engines are not compiled, so they are slow; install a C compiler, then harness again."
        )
    cores, threads = usable_cores(), max(spec.threads for spec in competition.entrants)
    count = options.jobs or setup.config.concurrency or max(1, cores // threads)
    if count * threads > cores:
        observer.warn(
            f"{counted(count, 'game')} at once will want {count * threads} cores, and there are only {cores}."
            " Engines will be slowed; a timeout that this causes is replayed once, then marked."
        )
    observer.note(f"Playing {counted(count, 'game')} at a time; the results go to {setup.out}.")
    return LocalWorkers(count, settings)
