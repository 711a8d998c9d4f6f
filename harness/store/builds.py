"""What a store remembers of the files behind each engine's games, as ccache's manifests do for a compiler."""

import hashlib
import json
import sqlite3
from dataclasses import asdict, dataclass, field

from harness.entrants.entrant import Entrant
from harness.entrants.launch import Pairs
from harness.processes.file_watch import UNKNOWN

States = dict[str, str]  # a hash for each file, by its label


@dataclass(eq=False)
class Build:
    """One state of an entrant's files, or of a plug-in game's. Its games count while the files are so."""

    digest: str
    family: str  # shared by the entrants that differ only in name, options and files
    entrant: str = ""  # shared by the builds of one entrant
    declared: Pairs = ()  # as in its digest
    salt: str = ""
    extras: States = field(default_factory=dict)  # declared, yet not in its digest
    read: States = field(default_factory=dict)  # seen to be read
    own: States = field(default_factory=dict)  # written by an engine: as it was left if read too, else ""
    volatile: list[str] = field(default_factory=list)  # those of its own that change as it plays: caches
    reads_options: bool = False  # it was seen to open its options_file
    unseen: str = ""  # why it may have read more
    doubtful: list[str] = field(default_factory=list)  # read, and dated later than its games of format 1
    snapshot: str = ""  # of its folder
    checked: float = 0.0  # in Unix time: files from before then are known not to be read at its start

    @property
    def settled(self) -> States:
        """Files that an engine wrote and reads, and then leaves as they are: saved settings, or a binary."""
        return {
            k: state for k, state in self.own.items() if state not in ("", UNKNOWN) and k not in self.volatile
        }


class BuildTable:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def family(self, family: str) -> list[Build]:
        """Oldest first."""
        return self._select("family", family)

    def find(self, digest: str) -> Build | None:
        return next(iter(self._select("digest", digest)), None)

    def has_games(self, digest: bytes) -> bool:
        query = "SELECT 1 FROM games, engines WHERE digest = ? AND engines.id IN (first, second) LIMIT 1"
        return self._db.execute(query, [digest]).fetchone() is not None

    def last_named(self, name: str) -> tuple[bytes, Entrant] | None:
        query = "SELECT digest, description FROM engines WHERE name = ? ORDER BY id DESC LIMIT 1"
        row = self._db.execute(query, [name]).fetchone()
        return row and (row[0], Entrant.from_description(json.loads(row[1])))

    def snapshot(self, snapshot: str) -> States:
        states: States = json.loads(
            self._db.execute("SELECT states FROM snapshots WHERE id = ?", [snapshot]).fetchone()[0]
        )
        return states

    def save(self, build: Build) -> None:
        self._db.execute(
            "INSERT INTO builds (digest, family, info) VALUES (?, ?, ?)"
            " ON CONFLICT (digest) DO UPDATE SET info = excluded.info",
            [build.digest, build.family, json.dumps(asdict(build))],
        )

    def save_snapshot(self, snapshot: str, states: States) -> None:
        self._db.execute("INSERT OR IGNORE INTO snapshots VALUES (?, ?)", [snapshot, json.dumps(states)])

    def _select(self, column: str, value: str) -> list[Build]:
        query = f"SELECT info FROM builds WHERE {column} = ? ORDER BY id"
        fields = [json.loads(info) for (info,) in self._db.execute(query, [value])]
        return [Build(**{**each, "declared": tuple(map(tuple, each["declared"]))}) for each in fields]


def hash_of(states: States) -> str:
    return hashlib.sha256(json.dumps(states, sort_keys=True).encode()).hexdigest()[:16]
