"""The store's format, and the steps that bring a store of any released version to it."""

import sqlite3

FILE_NAME, LOCK_NAME = "games.sqlite", "run.lock"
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
    """
    CREATE TABLE builds (id INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, family TEXT NOT NULL, info TEXT NOT NULL);
    CREATE INDEX builds_by_family ON builds (family);
    CREATE TABLE snapshots (id TEXT PRIMARY KEY, states TEXT NOT NULL);
    CREATE TABLE format_1 AS SELECT {written} AS written FROM games LIMIT 1;
    """,
]
VERSION = len(MIGRATIONS)


def migrate(connection: sqlite3.Connection, version: int, written: float) -> None:
    """In one transaction. `written` is when the store last changed, which format 1 did not record."""
    if version < VERSION:
        steps = "".join(MIGRATIONS[version:]).format(written=written)
        stamp = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION};"
        connection.executescript(f"BEGIN IMMEDIATE; {steps} {stamp} COMMIT;")
