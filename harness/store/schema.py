"""The store's format, and the steps that bring a store of any released version to it."""

import sqlite3

from harness.referee.records import short_hash

FILE_NAME, LOCK_NAME = "games.sqlite", "run.lock"
FINDINGS_NAME = f"{FILE_NAME}-analysis"
APPLICATION_ID = int.from_bytes(b"HRNS")
NO_STAGE = 0  # a game of this stage is stored, but its run does not select it

_FORMAT_1_RUNS = "SELECT 1, :changed, 1, 1, info FROM main.run"
_FORMAT_1_OPENING = "(SELECT opening_id(opening) FROM main.details WHERE details.id = games.id)"
# Format 1 marked a tuning's trials only by their names: mine+ against mine-. A run may rate such a pair too.
_FORMAT_1_TRIAL = """(
    first IN (SELECT id FROM main.engines WHERE name GLOB '*[-+]')
    AND EXISTS (
        SELECT 1 FROM main.engines one, main.engines two WHERE one.id = first AND two.id = second
        AND substr(one.name, -1) || substr(two.name, -1) IN ('+-', '-+')
        AND substr(one.name, 1, length(one.name) - 1) = substr(two.name, 1, length(two.name) - 1)
    )
    AND coalesce(slot < (SELECT json_extract(info, '$.rated_from') FROM main.run), 1)
)"""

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
    f"""
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY,  -- the highest is the latest
        started REAL NOT NULL,  -- in Unix time; for the run that format 1 kept, when the store last changed
        selection INTEGER NOT NULL,  -- the run whose games it shares, if not its own id
        format INTEGER NOT NULL,  -- in which it was first stored
        info TEXT NOT NULL  -- JSON, with its result
    );
    INSERT INTO runs {_FORMAT_1_RUNS};
    -- The latest run's selection is in `games`, where its tables need no join. It moves here when another begins.
    CREATE TABLE selections (
        selection INTEGER NOT NULL,
        slot INTEGER NOT NULL,
        stage INTEGER,
        game INTEGER NOT NULL REFERENCES games,
        PRIMARY KEY (selection, slot)
    ) WITHOUT ROWID;
    ALTER TABLE games ADD COLUMN played INTEGER;  -- in Unix time; NULL for a game of format 1
    ALTER TABLE games ADD COLUMN stage INTEGER;  -- in the latest run; NULL for the first
    ALTER TABLE games ADD COLUMN trial INTEGER NOT NULL DEFAULT 0;  -- of a tuning's search, and never rated
    ALTER TABLE games ADD COLUMN opening_id INTEGER;  -- so that the tables need not read `details`
    UPDATE games SET opening_id = {_FORMAT_1_OPENING};
    UPDATE games SET trial = 1 WHERE {_FORMAT_1_TRIAL};
    DROP TABLE run;
    CREATE TABLE builds (
        id INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, family TEXT NOT NULL, info TEXT NOT NULL
    );
    CREATE INDEX builds_by_family ON builds (family);
    CREATE TABLE snapshots (id TEXT PRIMARY KEY, states TEXT NOT NULL);
    -- Where an engine came from. The identity is its build's digest.
    CREATE TABLE versions (id INTEGER PRIMARY KEY, identity TEXT NOT NULL UNIQUE, info TEXT NOT NULL);
    ALTER TABLE engines ADD COLUMN version INTEGER REFERENCES versions;
    ALTER TABLE games ADD COLUMN first_score REAL;
    ALTER TABLE games ADD COLUMN second_score REAL;
    ALTER TABLE details ADD COLUMN start TEXT;  -- the state that it began from, if not the usual one
    """,
]
VERSION = len(MIGRATIONS)

# For each older version: what shows it as the current one, and changes nothing on the disk.
VIEWS = {
    1: f"""
    CREATE TEMP VIEW runs (id, started, selection, format, info) AS {_FORMAT_1_RUNS};
    CREATE TEMP VIEW games AS
        SELECT *, NULL AS played, NULL AS stage, NULL AS first_score, NULL AS second_score,
            {_FORMAT_1_TRIAL} AS trial, {_FORMAT_1_OPENING} AS opening_id FROM main.games;
    CREATE TEMP VIEW details AS SELECT *, NULL AS start FROM main.details;
    CREATE TEMP TABLE builds (id, digest, family, info);
    CREATE TEMP TABLE versions (id, identity, info);
    CREATE TEMP VIEW engines AS SELECT *, NULL AS version FROM main.engines;
    """
}


def opening_id(moves: str) -> int:
    """48 bits of a hash, which SQLite keeps in six bytes."""
    return short_hash(moves) >> 16


def migrate(connection: sqlite3.Connection, version: int, changed: float) -> None:
    """In one transaction. `changed` is when the store last did, which format 1 did not record."""
    if version < VERSION:
        connection.create_function("opening_id", 1, opening_id)
        steps = "".join(MIGRATIONS[version:]).replace(":changed", repr(changed))
        stamp = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION};"
        connection.executescript(f"BEGIN IMMEDIATE; {steps} {stamp} COMMIT;")


def show_as_current(connection: sqlite3.Connection, version: int, changed: float) -> None:
    if version < VERSION:
        connection.create_function("opening_id", 1, opening_id)
        connection.execute("PRAGMA temp_store = MEMORY")
        for statement in VIEWS[version].replace(":changed", repr(changed)).split(";"):
            connection.execute(statement)
