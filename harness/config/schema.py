"""The keys of a config and their defaults. The JSON Schema for editors comes from these models too."""

import re
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, WithJsonSchema, model_validator
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import PydanticCustomError

from harness.config import values
from harness.entrants.launch import PROTOCOLS
from harness.text import suggest

BUNDLED_ENGINES = ("random", "minimax", "alphabeta", "mcts")
MOST_GAMES = 10**9
MOST_SWEPT_KEYS = 200
_NAMING_KEYS = ("name", "anchor", "candidate", "base", "engine", "openings")  # for which `null` is a word


class Range(NamedTuple):
    low: float
    high: float
    whole: bool


def _kind(read: Callable[[Any], Any], **json_schema: Any) -> Any:
    """The parts of an `Annotated` type that is read by `read`."""
    return [PlainValidator(read), WithJsonSchema(json_schema)]


def _choice(*words: str) -> Any:
    return _kind(values.choice(*words), enum=list(words))


def _whole(least: int, most: int) -> Any:
    return _kind(values.whole(least, most), type="integer", minimum=least, maximum=most)


def _at(key: str, problem: str) -> PydanticCustomError:
    return PydanticCustomError("at_key", "{problem}", {"key": key, "problem": problem})


def _game(value: Any) -> str:
    if not isinstance(value, dict):
        return values.text(value).strip()
    settings = {
        key.lower() if key.lower() == "name" else key: values.text(v).strip() for key, v in value.items()
    }
    if "name" not in settings:
        raise ValueError("name the game, as in {name: gomoku, size: 20}")
    family = settings.pop("name")
    written = ",".join(f"{key}={setting}" for key, setting in settings.items())
    return f"{family}{',' if ':' in family else ':'}{written}" if written else family


def _concurrency(value: Any) -> int | None:
    return None if values.word(value) == "auto" else values.whole(1, 4096)(value)


def _openings(value: Any) -> tuple[str, Any]:
    if isinstance(value, str) and values.word(value) in ("auto", "none"):
        return values.word(value), None
    if isinstance(value, dict) and len(value) == 1:
        ((key, setting),) = value.items()
        if values.choice("random", "file")(key) == "file":
            return "file", values.text(setting).strip()
        return "random", values.whole(0, 1000)(setting)
    raise ValueError(f"expected auto, none, {{random: 4}} or {{file: book.txt}}, not {values.shown(value)}")


def _texts(value: Any) -> list[str]:
    return [values.text(item) for item in (value if isinstance(value, list) else [value])]


def _env(value: Any) -> dict[str, str]:
    if not isinstance(value, dict):
        raise ValueError("expected a mapping such as {OMP_NUM_THREADS: 1}")
    for key, setting in value.items():
        if not re.fullmatch(r"[^=\0]+", key) or not isinstance(setting, str) or "\0" in setting:
            raise _at(key, "expected one variable and its value, as in OMP_NUM_THREADS: 1")
    return value


def _sweep(value: Any) -> dict[str, list[str]]:
    swept = {key: _texts(settings) for key, settings in values.dotted(value).items()}
    if len(swept) > MOST_SWEPT_KEYS:
        raise ValueError(f"this sweeps {len(swept):,} keys, and the limit is {MOST_SWEPT_KEYS}")
    for key, settings in swept.items():
        if not settings or len(set(settings)) < len(settings):
            raise _at(key, "expected a list of different values, such as [1, 2, 4]")
    return swept


def _variants(value: Any) -> dict[str, dict[str, str]]:
    if not isinstance(value, dict):
        raise ValueError("expected names with their options, such as {wary: {aggression: 0}}")
    return {values.name(key): values.options(settings) for key, settings in value.items()}


def _range(value: Any) -> Range:
    if not isinstance(value, list) or len(value) != 2 or values.number(value[0]) >= values.number(value[1]):
        raise ValueError("expected [low, high] with low below high, such as [0, 20]")
    low, high = map(values.number, value)
    return Range(low, high, whole=all(re.fullmatch(r"\s*[-+\u2212]?\d+\s*", end) for end in value))


def _ranges(value: Any) -> dict[str, Range | None]:
    if isinstance(value, list):
        return dict.fromkeys(_texts(value))
    ranges: dict[str, Range | None] = {}
    for key, ends in values.dotted(value).items():
        try:
            ranges[key] = None if ends in ("", "auto") else _range(ends)
        except ValueError as error:
            raise _at(key, str(error)) from None
    return ranges


def _elo_bounds(value: Any) -> tuple[float, float]:
    low, high, _ = _range(value)
    if max(-low, high) > 1000:
        raise ValueError("the bounds must lie between -1000 and 1000")
    return low, high


def _error_rate(value: Any) -> float:
    if not 0 < (rate := values.number(value)) < 0.5:
        raise ValueError(f"an error rate lies between 0 and 0.5, such as 0.05; got {values.shown(value)}")
    return rate


_SCALAR = ["string", "number", "boolean"]
_DURATION = {"type": "string", "pattern": r"^[0-9.]+ ?[A-Za-z]+$"}
Name = Annotated[str, *_kind(values.name, type=_SCALAR)]
Text = Annotated[str, *_kind(values.text, type="string")]
Switch = Annotated[bool, *_kind(values.switch, type="boolean")]
Duration = Annotated[int, *_kind(values.milliseconds(1), **_DURATION)]
DurationOrZero = Annotated[int, *_kind(values.milliseconds(0), anyOf=[_DURATION, {"const": 0}])]
Games = Annotated[int, *_whole(1, MOST_GAMES)]
ErrorRate = Annotated[float, *_kind(_error_rate, type="number", exclusiveMinimum=0, exclusiveMaximum=0.5)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _read_keys(cls, given: Any) -> dict[str, Any]:
        """Keys are read in any letter case, and one with nothing after it counts as absent."""
        given = cls._spelt_out(given)
        if not isinstance(given, dict):
            keys = ", ".join(list(cls.model_fields)[:4])
            raise ValueError(f"expected `key: value` pairs (such as {keys}), not {values.shown(given)}")
        read: dict[str, Any] = {}
        for typed, value in given.items():
            key = typed.lower().replace("-", "_")
            if key not in cls.model_fields:
                raise _at(typed, f"unknown key; {cls._hint(key, given)}")
            if key in read:
                raise _at(typed, "duplicate key (letter case does not tell keys apart); remove one")
            read[key] = "" if value in ("null", "~") and key not in _NAMING_KEYS else value
        return {key: value for key, value in read.items() if value != ""}

    @classmethod
    def _spelt_out(cls, given: Any) -> Any:
        """For a section that has a short form."""
        return given

    @classmethod
    def _hint(cls, key: str, given: dict[str, Any]) -> str:
        if ":" in key:
            return "put a space after the colon"
        hint = suggest(key, [name for name in cls.model_fields if name not in given] or cls.model_fields)
        homes: dict[str, type[Section]] = {
            "time": Time,
            "limits": Limits,
            "an entry of engines": Engine,
            "the top level": Config,
        }
        places = [place for place, section in homes.items() if key in section.model_fields]
        return f"it belongs under {places[0]}" if places and hint.startswith("use") else hint


class Time(Section):
    move: Annotated[int, *_kind(values.move_cap, anyOf=[_DURATION, {"const": "none"}])] = Field(
        1000, description="What one move may take: 250ms, 1.5s, 2m; or none, with a game clock"
    )
    margin: DurationOrZero = Field(100, description="How far past its limit a move may be before it is late")
    startup: Duration = Field(10_000, description="How long a line or gomocup engine may take to get ready")
    game: DurationOrZero = Field(0, description="Each engine's clock for the whole game")
    increment: DurationOrZero = Field(0, description="Added to the game clock after each move")

    @classmethod
    def _spelt_out(cls, given: Any) -> Any:
        return values.time_control(given) if isinstance(given, str) else given


class Limits(Section):
    memory: Annotated[int, *_kind(values.memory, type="string")] = Field(
        2 * 2**30, description="The resident memory of an engine with its children: 512MB, 2GB or none"
    )


class Engine(Section):
    name: Name | None = Field(None, description="Default: the builtin's name, or the command")
    builtin: Annotated[str, *_choice(*BUNDLED_ENGINES)] | None = Field(None, description="A bundled engine")
    command: Annotated[Any, *_kind(lambda value: value, type=["string", "array", "object"])] = Field(
        None, description="A string, a list of words, or one of those for each seat"
    )
    protocol: Annotated[str, *_choice(*PROTOCOLS)] | None = Field(
        None, description="Default: argv for a command, line for a builtin"
    )
    options: Annotated[dict[str, str], *_kind(values.options, type="object")] = Field(
        {}, description="Passed as --key value, or where the command has {key}"
    )
    sweep: Annotated[dict[str, list[str]], *_kind(_sweep, type="object")] = Field(
        {},
        description="Lists of values for options, time.move and the like: one entrant for each combination",
    )
    variants: Annotated[dict[str, dict[str, str]], *_kind(_variants, type="object")] = Field(
        {}, description="Named sets of options: one entrant for each"
    )
    env: Annotated[dict[str, str], *_kind(_env, type="object")] = Field(
        {}, description="Environment variables"
    )
    cwd: Text = Field(".", description="The working directory, from the config's folder")
    files: Annotated[list[str], *_kind(_texts, type=["array", "string"])] = Field(
        [], description="Globs of more files that make up the build; '!bot.log' leaves one out"
    )
    threads: Annotated[int, *_whole(1, 4096)] = Field(1, description="How many cores the engine uses")
    restart: Switch = Field(False, description="Start a new process for each game")
    send_legal: Switch = Field(False, description="Send the legal moves with each request")
    pause: DurationOrZero | None = Field(None, description="gomocup: the least gap after the engine's answer")
    time: Time = Field(Time.model_construct(), description="Overrides for this engine")
    limits: Limits = Field(Limits.model_construct(), description="Overrides for this engine")

    @model_validator(mode="after")
    def _has_one_program(self) -> Self:
        if (self.builtin is None) == (self.command is None):
            raise ValueError("an engine has either `command: ./bot` or `builtin: alphabeta`, and not both")
        return self


class Compare(Section):
    candidate: Name | None = Field(None, description="Default: the first engine")
    base: Name | None = Field(None, description="Default: the second engine")
    elo: Annotated[tuple[float, float], *_kind(_elo_bounds, type="array", items={"type": "number"})] = Field(
        (0.0, 20.0), description="The two Elo gains that the test decides between"
    )
    alpha: ErrorRate = Field(0.05, description="The chance of `better` when the gain is the lower bound")
    beta: ErrorRate = Field(0.05, description="The chance of `not-better` when the gain is the upper bound")
    max_games: Annotated[int, *_whole(2, MOST_GAMES)] = Field(20_000, description="Then it ends undecided")


class Tune(Section):
    engine: Name | None = Field(None, description="Default: the first engine")
    games: Annotated[int, *_whole(2, MOST_GAMES)] = Field(6000, description="The games of the search")
    validation: Annotated[int, *_whole(2, MOST_GAMES)] | None = Field(
        None, description="The games of the check that follows; default: a third of `games`"
    )
    options: Annotated[dict[str, Range | None], *_kind(_ranges, type=["object", "array"])] = Field(
        {}, description="[low, high] for each option; a bundled engine supplies its own ranges"
    )


class Config(Section):
    game: Annotated[str, *_kind(_game, type=["string", "object"])] = Field(
        description="tictactoe, order-chaos, gomoku:size=15,rule=renju, ./mygame.py or openspiel:NAME"
    )
    engines: list[Engine] = Field(min_length=1)
    name: Name | None = Field(None, description="Results land in results/NAME; default: the file's stem")
    format: Annotated[str, *_choice("round-robin", "gauntlet")] = Field(
        "round-robin", description="A gauntlet is the first entry against each of the others"
    )
    games: Games = Field(20, description="For each pairing; even, as each opening is played from both seats")
    seed: Annotated[int, *_whole(-(2**63), 2**63)] = Field(
        1, description="Decides the openings and move seeds"
    )
    concurrency: Annotated[
        int | None, *_kind(_concurrency, anyOf=[{"const": "auto"}, {"type": "integer"}])
    ] = Field(None, description="How many games at once; auto is the cores that may be used")
    time: Time = Time.model_construct()
    limits: Limits = Limits.model_construct()
    openings: Annotated[
        tuple[str, Any], *_kind(_openings, anyOf=[{"enum": ["auto", "none"]}, {"type": "object"}])
    ] = Field(("auto", None), description="auto, none, {random: PLIES} or {file: PATH}")
    probe: Switch = Field(True, description="Ask each engine for one move first, and stop if it fails")
    sandbox: Switch = Field(False, description="Run engines under bubblewrap")
    anchor: Name | None = Field(None, description="Whose Elo is 0; default: the mean is 0")
    compare: Compare = Compare.model_construct()
    tune: Tune = Tune.model_construct()


class _WithoutDefaults(GenerateJsonSchema):
    """The defaults are in our units, not as typed, and pydantic warns when it writes some of them out."""

    def default_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])


def json_schema() -> dict[str, Any]:
    schema = Config.model_json_schema(schema_generator=_WithoutDefaults)
    for section in [schema, *schema["$defs"].values()]:
        for described in section["properties"].values():
            described.pop("title", None)
    schema["$defs"]["Time"] |= {
        "type": ["object", "string"],
        "pattern": r"^[0-9.]+ ?[a-z]* ?\+ ?[0-9.]+ ?[a-z]*$",
    }
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "title": "harness config"}
