"""Makes the competition that a config asks for. Each function raises ConfigError."""

from harness.competitions.comparison import Comparison
from harness.competitions.round_robin import RoundRobin
from harness.competitions.rounds import Rounds
from harness.competitions.tuning import Knob, Tuning
from harness.config import bundled, conditions, values
from harness.config.document import Place
from harness.config.schema import Range
from harness.config.setup import Setup
from harness.entrants.entrant import Entrant
from harness.openings.sources import RandomOpenings

FEWEST_VALIDATION_GAMES = 20
# A tuning draws all its random openings before the first game, to keep those of the validation apart.
MOST_GAMES_ON_RANDOM_OPENINGS, FEW_OPENINGS = 2_000_000, 5000


def plan_tournament(setup: Setup, until_best: bool = False) -> RoundRobin:
    config, entrants = setup.config, setup.entrants
    _require_two(setup)
    if config.games % 2:
        problem = f"games must be even, as each opening is played twice with the seats swapped; use {config.games + 1}"
        raise setup.document.error(["games"], problem)
    hubs = 0
    if config.format == "gauntlet":
        hubs = (
            sum(declaration.entry == 0 for declaration in setup.declarations)
            if len(config.engines) > 1
            else 1
        )
    if until_best:
        from harness.competitions.until_best import UntilBest  # only it needs numpy to play

        tournament: RoundRobin = UntilBest(entrants, rounds_of(setup), config.games, hubs)
    else:
        tournament = RoundRobin(entrants, rounds_of(setup), config.games, hubs)
    paired = {number for pairing in tournament.pairings for number in pairing}
    for number, declaration in enumerate(setup.declarations):
        if number not in paired:
            problem = f"{declaration.entrant.name} has no opponent that can take the other seat; add one"
            raise setup.document.error(["engines", declaration.entry, "command"], problem)
    return tournament


def plan_comparison(setup: Setup) -> Comparison:
    settings = setup.config.compare
    if not (settings.candidate and settings.base):
        _require_two(setup)
    unnamed = (
        entrant.name for entrant in setup.entrants if entrant.name not in (settings.candidate, settings.base)
    )
    candidate = in_both_seats(setup, settings.candidate or next(unnamed), ["compare", "candidate"])
    base = in_both_seats(setup, settings.base or next(unnamed), ["compare", "base"])
    return Comparison(candidate, _set_apart(base, candidate), rounds_of(setup), settings)


def plan_tuning(setup: Setup) -> Tuning:
    settings = setup.config.tune
    base = in_both_seats(setup, settings.engine or setup.entrants[0].name, ["tune", "engine"])
    ranges = settings.options
    if base.launch.builtin and not ranges:
        described = bundled.describe(base.launch.builtin, setup.game.name)["options"]
        ranges = {key: None for key, option in described.items() if "tune" in option}
    if not ranges:
        raise setup.document.error(
            ["tune"], f"say what to tune in {base.name}, as in tune: {{options: {{attack: [0, 20]}}}}"
        )
    knobs = []
    for key, ends in ranges.items():
        try:
            knobs.append(_knob(base, key, ends, setup.game.name))
        except ValueError as error:
            raise setup.document.error(["tune", "options", key], str(error)) from None
    # A {key} in the command has no default to fall back on.
    placed = [
        k
        for k in knobs
        if k.key not in dict(base.launch.options) and f"{{{k.key}}}" in repr(base.launch.commands)
    ]
    base = base.with_options(base.name, {knob.key: str(knob.value(0.5)) for knob in placed})
    validation = settings.validation or max(FEWEST_VALIDATION_GAMES, settings.games // 3)
    _check_length(setup, settings.games, validation)
    rounds = rounds_of(setup)
    for key in ranges:
        if (advice := conditions.mistaken_option(key)) and f"{{{key}}}" not in repr(base.launch.commands):
            doubt = f"this only goes to the engine, as an option of its own; {advice}"
            rounds.warnings.append(setup.document.located(["tune", "options", key], doubt))
    try:
        return Tuning(base, knobs, rounds, settings.games, validation)
    except ValueError as error:
        raise setup.document.error(["openings"], str(error)) from None


def rounds_of(setup: Setup) -> Rounds:
    return Rounds(setup.rules, setup.openings, setup.config.seed)


def in_both_seats(setup: Setup, name: str, place: Place) -> Entrant:
    entrant = setup.entrant(name, place)
    if None in entrant.launch.commands:
        raise setup.document.error(
            place, f"{name} must play both seats, since each opening is played both ways"
        )
    return entrant


def _require_two(setup: Setup) -> None:
    if len(setup.entrants) < 2:
        raise setup.document.error(["engines"], "one engine has nobody to play; add another, or a `sweep`")


def _check_length(setup: Setup, games: int, validation: int) -> None:
    if (
        games + validation > MOST_GAMES_ON_RANDOM_OPENINGS
        and isinstance(setup.openings, RandomOpenings)
        and setup.openings.available(FEW_OPENINGS) == FEW_OPENINGS
    ):
        raise setup.document.error(
            ["tune", "games" if games >= validation else "validation"],
            f"with random openings a tuning and its validation have at most {MOST_GAMES_ON_RANDOM_OPENINGS:,}"
            " games, as the openings are drawn first; play fewer, or use an opening file",
        )


def _set_apart(entrant: Entrant, other: Entrant) -> Entrant:
    """An engine that meets itself needs a second name, or a round's two games would be one."""
    return entrant.with_options(f"{entrant.name} (2)", {}) if entrant.name == other.name else entrant


def _knob(entrant: Entrant, key: str, ends: Range | None, game_name: str) -> Knob:
    options = dict(entrant.launch.options)
    if not entrant.launch.builtin:
        if ends is None:
            raise ValueError(f"give {key} a range, such as [0, 20], or [0.0, 1.0] for fractions")
        start = values.number(options[key]) if key in options else (ends.low + ends.high) / 2
        return _starting_inside(Knob(key, *ends, start), "")
    described = bundled.describe(entrant.launch.builtin, game_name)
    option = bundled.option_of(described, key)
    if option["type"] not in ("int", "float"):
        raise ValueError(f"{key} is not a number, so it cannot be tuned; try each value with `sweep`")
    if ends is None and "tune" not in option:
        raise ValueError(
            f"{entrant.launch.builtin} has no range of its own for {key}; give one, such as [0, 20]"
        )
    low, high, whole = ends or (*option["tune"], False)
    for end in (low, high):
        bundled.check_option(described, key, str(end))
    start = bundled.current_value(described, options, key)
    knob = Knob(key, low, high, whole or option["type"] == "int", start)
    return _starting_inside(knob, bundled.origin(described, options, key))


def _starting_inside(knob: Knob, origin: str) -> Knob:
    if not knob.low <= knob.start <= knob.high:
        raise ValueError(
            f"{knob.key} starts at {knob.start:.12g}{origin}, outside its range [{knob.low:.12g}, {knob.high:.12g}];"
            " give a wider range under `tune.options`, or a start inside it under the engine's `options`"
        )
    return knob
