"""Reads a store, finished or still being written."""

import json
import sqlite3
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import Any, NamedTuple, Self

from harness.entrants.build import stamp_of
from harness.entrants.entrant import Entrant
from harness.errors import ConfigError
from harness.processes.faults import FORFEITS
from harness.referee.records import ID_BYTES, Fault, Result, Rules
from harness.store.builds import BuildTable
from harness.store.connections import connect_to_read, explained
from harness.store.run_info import RunInfo
from harness.store.schema import LOCK_NAME
from harness.store.versions import Provenance

_FORFEITS = tuple(sorted(map(str, FORFEITS)))
_SLOTS_AT_ONCE = 20
_DETAILS = """
    SELECT key, slot, first, second, one.name, two.name, winner, reason, seed, opening, moves, times, info,
        fault, host, rules, played, start, coalesce(stage, 1), first_score, second_score
    FROM {} JOIN details USING (id) JOIN engines one ON one.id = first JOIN engines two ON two.id = second
"""
_EARLIER_SELECTION = """(
    SELECT games.id, key, selections.slot, rules, round, first, second, winner, reason, fingerprint, thinking,
        played, opening_id, selections.stage, first_score, second_score
    FROM selections CROSS JOIN games ON games.id = game WHERE selection = {:d}
) games"""


@dataclass(frozen=True, slots=True)
class StoredGame:
    id: str
    slot: int | None
    engine_ids: tuple[int, int]
    players: tuple[str, str]  # first mover first
    winner: int | None  # a seat
    reason: str
    seed: int
    opening: list[str]
    moves: list[str]  # the opening's included
    times_ms: list[float]  # for each move after the opening
    info: dict[int, str]  # by index into `moves`: what followed `info` on the mover's stderr
    fault: Fault | None
    host: str
    rules_id: int
    played: int | None  # in Unix time; None for a game of format 1
    start: str | None = None  # the state that it began from, if not the usual one
    remark: str = ""  # on how it ended, where there is no fault
    stage: int = 1
    scores: tuple[float, float] | None = None


class StoredEntrant(NamedTuple):
    id: int
    digest: bytes
    entrant: Entrant  # without the values of `env`


class Losses(NamedTuple):
    """Games that were forfeited, resigned or disputed, counted."""

    engine_id: int
    reason: str
    host: str
    games: int
    starved: int
    example: str  # a game's id


class RoundGame(NamedTuple):
    id: str
    reason: str
    start: str | None
    opening: str  # its moves, joined by spaces


class Reader:
    """Sees the store as it was when opened, and in it one run: by default the latest. Raises ConfigError."""

    _games = "games"  # a table of games, in which those that the run selects have a slot
    _number: int | None = None

    def __init__(self, folder: Path, run: int | None = None) -> None:
        self.folder = folder
        self._db = connect_to_read(folder)
        try:
            if run is not None:
                self.turn_to(run)
        except BaseException:
            self._db.close()
            raise

    def turn_to(self, run: int) -> None:
        selections = self.selections()
        if run not in selections:
            known = (
                f"1 to {len(selections)}"
                if len(selections) > 1
                else "only run 1"
                if selections
                else "none yet"
            )
            raise ConfigError(f"{self.folder} has no run {run}, but {known}; `harness runs` lists them")
        is_current = selections[run] == selections[max(selections)]
        self._number, self._games = run, "games" if is_current else _EARLIER_SELECTION.format(selections[run])

    def selections(self) -> dict[int, int]:
        """For each run, oldest first, the run whose games it has. One with nothing to play may share another's."""
        return dict(self._db.execute("SELECT id, selection FROM runs ORDER BY id"))

    @cached_property
    def builds(self) -> BuildTable:
        return BuildTable(self._db)

    @cached_property
    def format_1_dates(self) -> tuple[float, float] | None:
        """When the first and the last run of format 1 were, if there were any. Its lock dates from the first."""
        if (row := self._one("SELECT started FROM runs WHERE format = 1")) is None:
            return None
        lock = stamp_of(str(self.folder / LOCK_NAME))
        return lock.modified / 1e9 if lock else row[0], row[0]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._db.close()
        if isinstance(error, sqlite3.Error):
            with explained(self.folder):
                raise error

    def latest_run(self) -> RunInfo | None:
        row = self._one("SELECT id, started, info FROM runs ORDER BY id DESC LIMIT 1")
        return row and RunInfo.from_json(*row)

    def runs(self) -> list[RunInfo]:
        """Oldest first."""
        return [
            RunInfo.from_json(*row)
            for row in self._db.execute("SELECT id, started, info FROM runs ORDER BY id")
        ]

    def run(self) -> RunInfo:
        if self._number is not None:
            return RunInfo.from_json(
                *self._one("SELECT id, started, info FROM runs WHERE id = ?", self._number)
            )
        if (run := self.latest_run()) is None:
            raise ConfigError(f"{self.folder} holds no results yet")
        return run

    def has_games(self) -> bool:
        return self._one("SELECT 1 FROM games LIMIT 1") is not None

    def find(self, key: bytes) -> Result | None:
        query = "SELECT winner, reason, fingerprint, moves, first_score - second_score FROM games"
        row = self._one(f"{query} JOIN details USING (id) WHERE key = ? AND NOT superseded", key)
        return row and Result(*row)

    def count(self) -> int:
        """How many games the run selects."""
        return int(self._one(f"SELECT count(*) FROM {self._games} WHERE slot IS NOT NULL")[0])

    def engine(self, engine_id: int) -> StoredEntrant:
        digest, description = self._one("SELECT digest, description FROM engines WHERE id = ?", engine_id)
        return StoredEntrant(engine_id, digest, Entrant.from_description(json.loads(description)))

    def provenance(self, engine_id: int) -> Provenance | None:
        """None for an engine that has not played since format 1."""
        row = self._one(
            "SELECT identity, info FROM engines JOIN versions ON versions.id = version WHERE engines.id = ?",
            engine_id,
        )
        return row and Provenance.from_json(*row)

    def rules(self, rules_id: int) -> Rules:
        return Rules(*self._one("SELECT name, identity FROM rules WHERE id = ?", rules_id))

    def entrants(self, run: RunInfo) -> list[StoredEntrant]:
        rows = (
            self._one("SELECT id FROM engines WHERE digest = ?", bytes.fromhex(text)) for text in run.entrants
        )
        return [self.engine(row[0]) for row in rows if row]

    def rated_engine_ids(self, run: RunInfo, all_builds: bool) -> list[int]:
        games, where = self._rated(run, all_builds)
        query = f"SELECT first FROM {games} WHERE {where} UNION SELECT second FROM {games} WHERE {where}"
        return [engine_id for (engine_id,) in self._db.execute(query, vars(run))]

    def rated_rows(self, run: RunInfo, all_builds: bool) -> Iterator[tuple[int, int, int, int, bytes]]:
        """The result, the round, the fingerprint, the opening and the thinking.

        Each column costs a million objects in a large store, so the result packs three: the first engine's id,
        30 bits of the second's, and 2 of the first seat's half-points.
        """
        games, where = self._rated(run, all_builds)
        result = "(first << 32) + (second << 2) + coalesce(2 - 2 * winner, 1)"
        query = f"SELECT {result}, round, fingerprint, opening_id, thinking FROM {games} WHERE {where}"
        return self._db.execute(query, vars(run))

    def scored_rows(self, run: RunInfo, all_builds: bool) -> Iterator[tuple[int, int, int, int, float]]:
        """Both engines' ids, the round, the opening and the first seat's margin."""
        games, where = self._rated(run, all_builds)
        columns = "first, second, round, opening_id, first_score - second_score"
        return self._db.execute(
            f"SELECT {columns} FROM {games} WHERE first_score IS NOT NULL AND {where}", vars(run)
        )

    def forfeits(self, run: RunInfo, all_builds: bool) -> list[tuple[int, int, int, int]]:
        """Both engines' ids, the first seat's half-points, and how many games were forfeited so."""
        games, where = self._rated(run, all_builds)
        return self._db.execute(
            f"SELECT first, second, 2 - 2 * winner, count(*) FROM {games}"
            f" WHERE reason IN {_FORFEITS} AND {where} GROUP BY 1, 2, 3",
            vars(run),
        ).fetchall()

    def losses(self, run: RunInfo, all_builds: bool) -> list[Losses]:
        games, where = self._rated(run, all_builds)
        rows = self._db.execute(
            f"""SELECT CASE WHEN winner THEN first ELSE second END, reason, host, count(*),
                    coalesce(sum(json_extract(fault, '$.starved')), 0),
                    lower(hex(substr(key, 1, {ID_BYTES}))), min(id)
                FROM {games} CROSS JOIN details USING (id)
                WHERE reason NOT IN ('rules', 'adjudicated') AND {where} GROUP BY 1, 2, 3""",
            vars(run),
        )
        return [Losses(*row[:-1]) for row in rows]

    def round_games(
        self, run: RunInfo, all_builds: bool, seatings: Sequence[tuple[int, int, int]]
    ) -> dict[tuple[int, int, int], RoundGame]:
        """The rated games that have these rounds, first engines and second engines."""
        games, where = self._rated(run, all_builds)
        rows = self._db.execute(
            f"""WITH wanted AS (
                    SELECT json_extract(value, '$[0]') AS number, json_extract(value, '$[1]'),
                        json_extract(value, '$[2]') FROM json_each(:seatings)
                )
                SELECT round, first, second, lower(hex(substr(key, 1, {ID_BYTES}))), reason, start, opening
                FROM {games} CROSS JOIN details USING (id)
                WHERE +round IN (SELECT number FROM wanted) AND (+round, +first, +second) IN wanted AND {where}""",
            {**vars(run), "seatings": json.dumps(seatings)},
        )
        return {row[:3]: RoundGame(*row[3:]) for row in rows} if seatings else {}

    def player_names(self) -> list[str]:
        return [name for (name,) in self._db.execute("SELECT DISTINCT name FROM engines")]

    def games(self) -> Iterator[StoredGame]:
        """The run's games in its own order."""
        rows = self._db.execute(f"{_DETAILS.format(self._games)} WHERE slot IS NOT NULL ORDER BY slot")
        return map(_stored_game, rows)

    def game(self, id_prefix: str) -> StoredGame:
        """Any stored game, selected or not, by its id or the start of it."""
        prefix = id_prefix.strip().lower()
        rows = []
        if 0 < len(prefix) <= 2 * ID_BYTES and set(prefix) <= set("0123456789abcdef"):
            span = [bytes.fromhex(prefix.ljust(32, digit)) for digit in "0f"]
            # A game that --retry-forfeits played again has its id twice, and the run says which is meant.
            query = f"{_DETAILS.format('games')} WHERE key BETWEEN ? AND ? AND NOT superseded LIMIT 2"
            rows = self._db.execute(query, span).fetchall()
            if len(rows) < 2 and (self._games != "games" or not rows):
                query = f"{_DETAILS.format(self._games)} WHERE key BETWEEN ? AND ? LIMIT 2"
                rows = self._db.execute(query, span).fetchall() or rows
        if len(rows) != 1:
            problem = "several games whose ids start with" if rows else "no game"
            raise ConfigError(f"{self.folder} has {problem} {id_prefix!r}; `harness games` lists the ids")
        return _stored_game(rows[0])

    def some_games(self, digest: bytes, limit: int) -> list[tuple[StoredGame, int]]:
        """An entrant's earliest that ended by the rules, each with its seat."""
        query = (
            f"{_DETAILS.format('games')} WHERE ?1 IN (one.digest, two.digest) AND reason = 'rules' LIMIT ?2"
        )
        (engine_id,) = self._one("SELECT id FROM engines WHERE digest = ?", digest)
        games = map(_stored_game, self._db.execute(query, [digest, limit]))
        return [(game, game.engine_ids.index(engine_id)) for game in games]

    def game_in_slot(self, slot: int) -> StoredGame | None:
        row = self._one(f"{_DETAILS.format(self._games)} WHERE slot = ?", slot)
        return row and _stored_game(row)

    def games_with_info(self, slots: Sequence[int]) -> Iterator[StoredGame]:
        """Of these, in about this order."""
        for begin in range(0, len(slots), _SLOTS_AT_ONCE):
            among = ",".join(f"{slot:d}" for slot in slots[begin : begin + _SLOTS_AT_ONCE])
            query = f"{_DETAILS.format(self._games)} WHERE slot IN ({among}) AND info IS NOT NULL"
            yield from map(_stored_game, self._db.execute(query))

    def slot_count(self) -> int:
        """One more than the last slot that holds a game. A run that is still going may have gaps before it."""
        return int(
            self._one(f"SELECT coalesce(max(slot) + 1, 0) FROM {self._games} WHERE slot IS NOT NULL")[0]
        )

    def seatings(self, from_slot: int, limit: int) -> Iterator[tuple[int, int, int]]:
        """The slot and both engines' ids, in the run's order."""
        query = f"SELECT slot, first, second FROM {self._games} WHERE slot >= ? ORDER BY slot LIMIT ?"
        return self._db.execute(query, (from_slot, limit))

    def forfeit_slots(self, limit: int) -> list[int]:
        query = f"SELECT slot FROM {self._games} WHERE reason IN {_FORFEITS} AND +slot >= 0 LIMIT ?"
        return [slot for (slot,) in self._db.execute(query, [limit])]

    def _rated(self, run: RunInfo, all_builds: bool) -> tuple[str, str]:
        """A table, and a condition on it with the run's fields as its parameters. The + keeps to a plain scan."""
        if all_builds:
            rules = "(SELECT id FROM rules WHERE identity = :rules_identity)"
            return "games", f"NOT superseded AND NOT trial AND rules = {rules}"
        return self._games, "+slot >= :rated_from"

    def _one(self, query: str, *parameters: object) -> Any:
        return self._db.execute(query, parameters).fetchone()


def _stored_game(row: Sequence[Any]) -> StoredGame:
    key, slot, first, second, one, two, winner, reason, seed, opening, moves, times, info, fault = row[:14]
    host, rules, played, start, stage, first_score, second_score = row[14:]
    ending = json.loads(fault) if fault else ""
    return StoredGame(
        id=key[:ID_BYTES].hex(),
        slot=slot,
        engine_ids=(first, second),
        players=(one, two),
        winner=winner,
        reason=reason,
        seed=seed,
        opening=opening.split(),
        moves=f"{opening} {moves}".split(),
        times_ms=[round(ms, 3) for ms in struct.unpack(f"<{len(times) // 4}f", times)],
        info={int(ply): text for ply, text in json.loads(info).items()} if info else {},
        fault=Fault(**ending) if isinstance(ending, dict) else None,
        host=host,
        rules_id=rules,
        played=played,
        start=start,
        stage=stage,
        scores=None if first_score is None else (first_score, second_score),
        remark=ending if isinstance(ending, str) else "",
    )
