"""The options that a tuning moves, with their ranges."""

import math
from dataclasses import dataclass
from typing import Any

from harness.competitions.declared_options import declared_options
from harness.config import bundled, values
from harness.config.kinds import Range, error_at, read_range, read_texts
from harness.config.options_files import missing_key
from harness.entrants.entrant import Entrant
from harness.protocols import protocol_named
from harness.protocols.uci_options import option_named


@dataclass(frozen=True)
class Knob:
    """An option to tune. SPSA sees its range as 0 to 1."""

    key: str
    low: float
    high: float
    whole: bool
    start: float

    def share(self, value: float) -> float:
        return min(1.0, max(0.0, (value - self.low) / (self.high - self.low)))

    def value(self, share: float) -> float:
        span = self.high - self.low
        exact = self.low + share * span
        if self.whole:
            return round(exact)
        return min(self.high, max(self.low, round(exact, 3 - math.floor(math.log10(span))))) + 0.0


def read_ranges(value: Any) -> dict[str, Range | None]:
    if isinstance(value, list):
        return dict.fromkeys(read_texts(value))
    ranges: dict[str, Range | None] = {}
    for key, ends in values.dotted(value).items():
        try:
            ranges[key] = None if ends in ("", "auto") else read_range(ends)
        except ValueError as error:
            raise error_at(key, str(error)) from None
    return ranges


def knob_of(entrant: Entrant, key: str, ends: Range | None, game_name: str) -> Knob:
    """Raises ValueError."""
    options = dict(entrant.launch.options)
    launch = entrant.launch
    is_filed = launch.template is not None and key in launch.template.slots
    if protocol_named(launch.protocol).declares_options and not (is_filed or launch.is_placed(key)):
        return _declared_knob(entrant, key, ends, game_name)
    if not entrant.launch.builtin:
        if ends is None:
            raise ValueError(f"give {key} a range, such as [0, 20], or [0.0, 1.0] for fractions")
        origin = ""
        if launch.template and key not in options:
            if key in launch.template.slots:
                options[key], origin = launch.template.slots[key].value, f" in {launch.options_file}"
            elif not launch.is_placed(key):
                raise ValueError(missing_key(launch.template, launch.options_file, key))
        start = values.number(options[key]) if key in options else (ends.low + ends.high) / 2
        return _starting_inside(Knob(key, *ends, start), origin)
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


def _declared_knob(entrant: Entrant, key: str, ends: Range | None, game_name: str) -> Knob:
    declared = declared_options(entrant, game_name)
    try:
        option = option_named(declared, key)
    except ValueError as error:
        raise ValueError(f"{entrant.name} {error}") from None
    given = {name.lower(): (name, text) for name, text in entrant.launch.options}
    key, start = given.get(key.lower(), (key, option.default))
    origin = "" if key.lower() in given else " by default"
    if option.kind not in ("spin", "string"):
        raise ValueError(f"{key} is not a number, so it cannot be tuned; try each value with `sweep`")
    if option.low is None or option.high is None:
        if ends is None:
            raise ValueError(f"{entrant.name} declares no range for {key}; give one, such as [0.0, 1.0]")
        whole = ends.whole or option.kind == "spin"
        return _starting_inside(Knob(key, ends.low, ends.high, whole, values.number(start)), origin)
    low, high, _ = ends or (option.low, option.high, True)
    if not option.low <= low < high <= option.high:
        raise ValueError(
            f"{entrant.name} takes {key} from {option.low} to {option.high}; give a range inside that"
        )
    return _starting_inside(Knob(key, low, high, True, values.number(start)), origin)


def _starting_inside(knob: Knob, origin: str) -> Knob:
    if not knob.low <= knob.start <= knob.high:
        raise ValueError(
            f"{knob.key} starts at {knob.start:.12g}{origin}, outside its range [{knob.low:.12g}, {knob.high:.12g}];"
            " give a wider range under `tune.options`, or a start inside it under the engine's `options`"
        )
    return knob
