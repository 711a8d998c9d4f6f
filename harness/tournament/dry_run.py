"""What a run would play, and why, without touching anything."""

from collections import Counter
from dataclasses import fields
from typing import NamedTuple

from harness.protocols.faults import FORFEITS
from harness.protocols.spec import EngineSpec
from harness.store.reader import Reader
from harness.store.run_info import RunInfo
from harness.store.schema import FILE_NAME
from harness.text import listed
from harness.tournament.competitions.round_robin import RoundRobin
from harness.tournament.config.setup import Setup
from harness.tournament.session import Options

_CONFIG_KEYS = {"commands": "command", "memory": "limits", "pause_ms": "pause"}


class Forecast(NamedTuple):
    stored: int
    to_play: Counter[str]  # by reason


def forecast(setup: Setup, tournament: RoundRobin, options: Options) -> Forecast:
    if not (setup.out / FILE_NAME).exists():
        return Forecast(0, Counter({f"{setup.out} holds no results yet": tournament.most_games}))
    if options.fresh:
        return Forecast(0, Counter({"--fresh sets the stored games aside": tournament.most_games}))
    stored, to_play = 0, Counter[str]()
    with Reader(setup.out) as store:
        previous = store.latest_run()
        known = {engine.spec.name: engine for engine in (store.entrants(previous) if previous else [])}
        changes = {
            spec.name: _change(spec, known[spec.name].spec) if spec.name in known else f"{spec.name} is new"
            for spec in tournament.entrants
            if spec.name not in known or known[spec.name].digest != spec.digest
        }
        for_all = _changed_setting(setup, previous)
        otherwise = (
            "more games are asked for" if previous and previous.finished else "the last run did not finish"
        )
        for group in tournament.groups():
            for job in group or ():
                result = store.find(job.key)
                if result is None:
                    first, second = (changes.get(spec.name) for spec in job.players)
                    to_play[for_all or first or second or otherwise] += 1
                elif options.retry_forfeits and result.reason in FORFEITS:
                    to_play["they were forfeits"] += 1
                else:
                    stored += 1
    return Forecast(stored, to_play)


def _changed_setting(setup: Setup, previous: RunInfo | None) -> str | None:
    if previous is None:
        return f"{setup.out} holds no results yet"
    if previous.rules_identity != setup.rules.identity:
        return "the game has changed"
    if previous.seed != setup.config.seed:
        return "the seed has changed"
    return "the openings have changed" if previous.openings_digest != setup.openings.digest else None


def _change(spec: EngineSpec, stored: EngineSpec) -> str:
    """The store keeps no values of `env`, so a change that shows nowhere else is there."""
    names = [f.name for f in fields(spec) if f.compare and f.name not in ("env", "build")]
    differing = [name for name in names if getattr(spec, name) != getattr(stored, name)]
    keys = list(
        dict.fromkeys(_CONFIG_KEYS.get(name, "time" if name.endswith("_ms") else name) for name in differing)
    )
    files = sorted({label for label, _ in set(spec.build) ^ set(stored.build)})
    if files and not keys:
        return f"the build of {spec.name} has changed ({listed(files)})"
    return f"{spec.name} has a change in {listed(keys or ['env'])}"
