"""Stored games as JSON lines, CSV, PGN or SGF."""

import csv
import json
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

from harness.errors import ConfigError
from harness.games import is_bundled, load_game
from harness.games.conventions import Conventions, conventions_of
from harness.reports.values import iso_time, played_game
from harness.store.reader import StoredGame
from harness.store.run_info import RunInfo

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_PGN_RESULTS = {0: "1-0", 1: "0-1", None: "1/2-1/2"}
_PGN_TERMINATIONS = {"rules": "normal", "resign": "normal", "timeout": "time forfeit", "crash": "abandoned"}
_SGF_ENDINGS = {"rules": "", "resign": "R", "timeout": "T"}


def export(run: RunInfo, games: Iterable[StoredGame], form: str, out: TextIO) -> None:
    if form == "csv":
        write_csv(_csv_rows(games), out)
    elif form == "jsonl":
        out.writelines(json.dumps(vars(played_game(game)), allow_nan=False) + "\n" for game in games)
    elif form == "pgn":
        out.writelines(_pgn(run, game) for game in games)
    else:
        # A user's game has no SGF type, and its file may be gone.
        conventions = conventions_of(load_game(run.game)) if is_bundled(run.game) else None
        if conventions is None or (about := conventions.sgf_properties()) is None:
            raise ConfigError(
                f"SGF has a game type for Gomoku but none for {run.game}; use jsonl, csv or pgn"
            )
        out.writelines(_sgf(run, about, conventions, game) for game in games)


def write_csv(rows: Iterable[Sequence[object]], out: TextIO) -> None:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    csv.writer(out, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell for cell in row]
        for row in rows
    )


def _csv_rows(games: Iterable[StoredGame]) -> Iterator[Sequence[object]]:
    yield [
        "id",
        "first",
        "second",
        "winner",
        "reason",
        "detail",
        "opening",
        "moves",
        "times_ms",
        "host",
        "played",
    ]
    for game in map(played_game, games):
        lists = (" ".join(map(str, items)) for items in (game.opening, game.moves, game.times_ms))
        yield [game.id, *game.players, game.winner, game.reason, game.detail, *lists, game.host, game.played]


def _pgn(run: RunInfo, game: StoredGame) -> str:
    """The first mover is White, as rating programs expect."""
    result = _PGN_RESULTS[game.winner]
    tags = {
        "Event": run.name,
        "Site": game.host,
        "Date": "????.??.??" if game.played is None else iso_time(game.played)[:10].replace("-", "."),
        "Round": "-",
        "White": game.players[0],
        "Black": game.players[1],
        "Result": result,
        "GameId": game.id,
        "Variant": run.game,
        "Termination": _PGN_TERMINATIONS.get(game.reason, "rules infraction"),
    }
    header = "".join('[{} "{}"]\n'.format(key, _escaped(value, '"')) for key, value in tags.items())
    words = [f"{ply // 2 + 1}. {move}" if ply % 2 == 0 else move for ply, move in enumerate(game.moves)]
    return f"{header}\n{textwrap.fill(' '.join([*words, result]), 79, break_on_hyphens=False)}\n\n"


def _sgf(run: RunInfo, about: dict[str, str], conventions: Conventions, game: StoredGame) -> str:
    result = "0" if game.winner is None else f"{'BW'[game.winner]}+{_SGF_ENDINGS.get(game.reason, 'F')}"
    properties = {
        "FF": "4",
        "GM": about["GM"],
        "CA": "UTF-8",
        **about,
        "EV": run.name,
        "GN": game.id,
        **({} if game.played is None else {"DT": iso_time(game.played)[:10]}),
        "PB": game.players[0],
        "PW": game.players[1],
        "RE": result,
        **({"GC": f"{game.reason}: {game.fault.detail}"} if game.fault else {}),
    }
    root = "".join(f"{key}[{_escaped(value, ']')}]" for key, value in properties.items())
    nodes = "".join(f";{'BW'[ply % 2]}[{conventions.sgf_move(move)}]" for ply, move in enumerate(game.moves))
    return f"(;{root}{nodes})\n"


def _escaped(text: str, closer: str) -> str:
    return text.replace("\\", "\\\\").replace(closer, f"\\{closer}")
