"""Finds games in a store, a page at a time. A search scans only the narrow table."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from harness.errors import ConfigError
from harness.processes.faults import Reason
from harness.referee.records import ID_BYTES
from harness.store.reader import Reader
from harness.text import suggest

_MOST_IDS_LISTED = 8
# What each result asks of the winner, given the engine's seat.
RESULTS = {
    "": "1",
    "0": "winner = 0",
    "1": "winner = 1",
    "draw": "winner IS NULL",
    "won": "winner = {seat}",
    "lost": "winner != {seat}",
}


class GameFilter(NamedTuple):
    """An empty name or result lets any game through."""

    engine: str = ""
    opponent: str = ""
    result: str = ""  # one of RESULTS
    reasons: Collection[str] | None = None
    all_stored: bool = False  # rather than those that the run selects


class FoundGame(NamedTuple):
    id: str
    number: int  # from 1: its place in the run or, of all stored games, in the store
    players: tuple[str, str]
    winner: int | None
    reason: str
    length: int  # in moves


class Searcher(Reader):
    def matches(self, wanted: GameFilter) -> int:
        games, _, where, values = self._search(wanted, is_ordered=False)
        return int(self._db.execute(f"SELECT count(*) FROM {games} WHERE {where}", values).fetchone()[0])

    def page(
        self, wanted: GameFilter, limit: int, after: int | None = None, newest_first: bool = False
    ) -> list[FoundGame]:
        """Those that follow the game of that number, so a late page costs no more than the first."""
        games, (column, offset), where, values = self._search(wanted)
        if after is not None:
            where += f" AND {column} {'<' if newest_first else '>'} {after - offset:d}"
        rows = self._db.execute(
            f"""SELECT key, {column} + {offset}, one.name, two.name, winner, reason, opening || ' ' || moves
                FROM {games} CROSS JOIN details USING (id)
                CROSS JOIN engines one ON one.id = first CROSS JOIN engines two ON two.id = second
                WHERE {where} ORDER BY {column} {"DESC" * newest_first} LIMIT {limit:d}""",
            values,
        )
        return [
            FoundGame(key[:ID_BYTES].hex(), number, (one, two), winner, reason, len(moves.split()))
            for key, number, one, two, winner, reason, moves in rows
        ]

    def slots(self, wanted: GameFilter) -> Iterator[tuple[int, int, int]]:
        """Of the run's games, in its order: the slot and both engines' ids."""
        games, _, where, values = self._search(wanted._replace(all_stored=False))
        query = f"SELECT slot, first, second FROM {games} WHERE {where} ORDER BY slot"
        return self._db.execute(query, values)

    def require_player(self, name: str | None) -> None:
        """Raises ConfigError for a name that no stored engine has."""
        if name is not None and name not in (names := self.player_names()):
            raise ConfigError(f"{self.folder} has no engine named {name!r}; {suggest(name, names)}")

    def names_by_digest(self) -> dict[str, str]:
        return {digest.hex(): name for digest, name in self._db.execute("SELECT digest, name FROM engines")}

    def _search(
        self, wanted: GameFilter, is_ordered: bool = True
    ) -> tuple[str, tuple[str, int], str, list[str]]:
        """A table; the column that orders it, and what turns that into a number; a condition; its parameters."""
        conditions, values = [], list(map(str, wanted.reasons or ()))
        if wanted.reasons is not None:
            if Reason.RULES not in values:  # which is quicker to rule out, and nearly every game's
                conditions.append("reason != 'rules'")
            conditions.append(f"reason IN ({', '.join('?' * len(values))})")
        if wanted.engine or wanted.opponent or wanted.result:
            ids = [self._ids_of(name) for name in (wanted.engine, wanted.opponent)]
            conditions.append(
                f"({_from_seat(0, wanted.result, *ids)} OR {_from_seat(1, wanted.result, *ids)})"
            )
        # Each + keeps to a plain scan, which is far quicker than to look every row up from an index.
        if wanted.all_stored:
            return "games", ("games.id", 0), " AND ".join([*conditions, "NOT +superseded"]), values
        selected = "+slot IS NOT NULL" if conditions and not is_ordered else "slot IS NOT NULL"
        return self._games, ("slot", 1), " AND ".join([*conditions, selected]), values

    def _ids_of(self, name: str) -> str | None:
        """As SQL, or None for anyone. A short list is the quicker, but a tuning gives one name to thousands."""
        if not name:
            return None
        query = "SELECT id FROM engines WHERE name = ? LIMIT ?"
        ids = [str(engine_id) for (engine_id,) in self._db.execute(query, [name, _MOST_IDS_LISTED + 1])]
        if len(ids) <= _MOST_IDS_LISTED:
            return ", ".join(ids)
        return f"SELECT id FROM engines WHERE name = (SELECT name FROM engines WHERE id = {ids[0]})"


def _from_seat(seat: int, result: str, own_ids: str | None, other_ids: str | None) -> str:
    columns = ("second", "first") if seat else ("first", "second")
    seated = zip(columns, (own_ids, other_ids), strict=True)
    conditions = [f"{column} IN ({ids})" for column, ids in seated if ids is not None]
    return " AND ".join([*conditions, RESULTS[result].format(seat=seat)])
