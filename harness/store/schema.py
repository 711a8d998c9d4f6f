"""The store's format, and opening a store of any released version."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.errors import ConfigError, HarnessError

FILE_NAME = "games.sqlite"
APPLICATION_ID = int.from_bytes(b"HRNS")

# Step n takes a store from version n to n + 1. A released step never changes.
MIGRATIONS = [
    """
    CREATE TABLE run (id INTEGER PRIMARY KEY CHECK (id = 1), info TEXT NOT NULL);  -- the latest, as JSON
    CREATE TABLE rules (id INTEGER PRIMARY KEY, identity TEXT NOT NULL UNIQUE, name TEXT NOT NULL);
    CREATE TABLE engines (
        id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, name TEXT NOT NULL, description TEXT NOT NULL
    );
    -- Narrow, so that the tables of a million games need not read their moves.
    CREATE TABLE games (
        id INTEGER PRIMARY KEY,
        key BLOB NOT NULL,
        slot INTEGER,  -- its place in the latest run; NULL if that run does not select it
        superseded INTEGER NOT NULL DEFAULT 0,  -- by --retry-forfeits
        rules INTEGER NOT NULL REFERENCES rules,
        round INTEGER NOT NULL,
        first INTEGER NOT NULL REFERENCES engines,
        second INTEGER NOT NULL REFERENCES engines,
        winner INTEGER,
        reason TEXT NOT NULL,
        fingerprint INTEGER NOT NULL,
        thinking BLOB NOT NULL
    );
    CREATE UNIQUE INDEX games_by_key ON games (key) WHERE NOT superseded;
    CREATE INDEX games_by_slot ON games (slot) WHERE slot IS NOT NULL;
    CREATE TABLE details (
        id INTEGER PRIMARY KEY REFERENCES games,
        seed INTEGER NOT NULL,
        opening TEXT NOT NULL,
        moves TEXT NOT NULL,
        times BLOB NOT NULL,
        info TEXT,
        fault TEXT,
        host TEXT NOT NULL
    );
    """,
]
VERSION = len(MIGRATIONS)


def connect(folder: Path, create: bool) -> sqlite3.Connection:
    path = folder / FILE_NAME
    if not create and not path.is_file():
        raise ConfigError(
            f"{folder} holds no results ({FILE_NAME} is not there); name a folder like results/demo"
        )
    with explained(folder):
        connection = _open(path, "mode=rwc" if create else "mode=rw")
        try:
            version = _version(connection, path)
        except sqlite3.OperationalError:
            connection.close()
            if create or path.with_name(f"{FILE_NAME}-wal").exists():
                raise
            connection = _open(path, "immutable=1")  # a read-only folder has no room for SQLite's side files
            version = _version(connection, path)
        if version == 0:
            if not create:
                raise ConfigError(f"{folder} holds no results yet")
            connection.execute("PRAGMA journal_mode = WAL")
        for step in range(version, VERSION):
            stamp = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {step + 1};"
            connection.executescript(f"BEGIN IMMEDIATE; {MIGRATIONS[step]} {stamp} COMMIT;")
        connection.execute("PRAGMA synchronous = NORMAL")
        return connection


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turns the faults of a disk or a file into a message."""
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise HarnessError(
            f"cannot use the results in {folder}: {cause}. The games stored so far are safe;"
            " see that the disk has room and may be written, then run again."
        ) from None
    except sqlite3.DatabaseError as error:
        raise HarnessError(
            f"{folder / FILE_NAME} is damaged or is not a store ({error}); --fresh sets it aside"
        ) from None


def _open(path: Path, mode: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True, timeout=30)


def _version(connection: sqlite3.Connection, path: Path) -> int:
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and application != APPLICATION_ID:
        raise ConfigError(f"{path} is some other program's database; choose another folder")
    if version > VERSION:
        raise ConfigError(
            f"{path} has format {version} and this harness reads up to {VERSION}; upgrade harness"
        )
    return int(version)
