"""Games that users bring: a Python file, or an entry point in the group `harness.games`."""

import difflib
import importlib.util
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from harness.games.base import Game, GameError

ENTRY_POINT_GROUP = "harness.games"
_MODULE_PREFIX = "harness_game_"
_REQUIRED = ("start", "turn", "legal_moves", "play", "outcome", "state_text")


def load_plugin(family: str, settings: dict[str, str], bundled: Sequence[str]) -> Game[Any]:
    """Settings become keyword arguments of the game's class, whole numbers as `int`."""
    try:
        if family.lower().endswith(".py"):
            family = str(Path(family).resolve())
            make = _class_in_file(Path(family))
        else:
            make = _entry_point(family, bundled)
        game = make(**{key: int(text) if text.isdecimal() else text for key, text in settings.items()})
    except GameError:
        raise
    except Exception as error:
        raise GameError(f"cannot load the game {family}: {describe_bug(error)}") from None
    missing = [name for name in _REQUIRED if getattr(type(game), name, None) in (None, getattr(Game, name))]
    if not isinstance(getattr(game, "max_plies", None), int):
        missing.append("max_plies")
    if missing:
        raise GameError(f"the game {family} must define {', '.join(missing)}")
    written = ",".join(f"{key}={value}" for key, value in sorted(settings.items()))
    game.name = f"{family}:{written}" if written else family
    return game


def describe_bug(error: BaseException) -> str:
    """An exception in one line, with the place where it was raised."""
    text = f"{type(error).__name__}: {error}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    if frames and not isinstance(error, SyntaxError):
        text += f" ({frames[-1].filename}, line {frames[-1].lineno})"
    return text


def came_from_a_game_file(error: BaseException) -> bool:
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__))
    return any(name.startswith(_MODULE_PREFIX) for name in modules)


def _class_in_file(path: Path) -> Callable[..., Game[Any]]:
    spec = importlib.util.spec_from_file_location(f"{_MODULE_PREFIX}{path.stem}", path)
    if spec is None or not path.is_file():
        raise GameError(f"there is no game file {path}")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # Not through the loader, whose bytecode cache misses an edit of the same size in the same second.
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    defined = {
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Game) and value.__module__ == spec.name
    }
    games = [game for game in defined if not defined.intersection(game.__subclasses__())]
    if len(games) != 1:
        raise GameError(f"{path} must define one subclass of harness.games.Game; it defines {len(games)}")
    return games[0]


def _entry_point(name: str, bundled: Sequence[str]) -> Callable[..., Game[Any]]:
    from importlib.metadata import entry_points

    installed = entry_points(group=ENTRY_POINT_GROUP)
    if name in installed.names:
        make: Callable[..., Game[Any]] = installed[name].load()
        return make
    known = [*bundled, *sorted(installed.names)]
    close = difflib.get_close_matches(name.lower(), known, 1)
    hint = f"did you mean {close[0]!r}?" if close else f"use {', '.join(known)}, FILE.py or openspiel:NAME"
    raise GameError(f"unknown game {name!r}; {hint}")
