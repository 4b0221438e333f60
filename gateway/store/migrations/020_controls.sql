-- Times are Unix milliseconds.

-- +goose Up
-- Keys of stores that encrypt by themselves, such as the embedded broker.
CREATE TABLE store_keys (
    name   TEXT PRIMARY KEY,
    sealed BLOB NOT NULL
);

-- The work of putting everything under one of the ring's keys.
CREATE TABLE rotations (
    number      BIGINT PRIMARY KEY, -- of that key
    files       BIGINT NOT NULL DEFAULT 0,
    secrets     BIGINT NOT NULL DEFAULT 0,
    unreadable  BIGINT NOT NULL DEFAULT 0,
    destroy     BOOLEAN NOT NULL DEFAULT FALSE, -- the earlier keys are to go
    problem     TEXT NOT NULL DEFAULT 'null',
    finished_at BIGINT NOT NULL DEFAULT 0
);

-- How far this node has come with an erasure of its own.
CREATE TABLE erasures (
    id      TEXT PRIMARY KEY,
    matches BIGINT NOT NULL DEFAULT -1, -- rows, once they have been counted
    planned BIGINT NOT NULL DEFAULT 0,  -- the last batch that has been searched since the approval
    problem TEXT NOT NULL DEFAULT 'null'
);

CREATE TABLE erasure_plans (
    erasure   TEXT NOT NULL,
    batch     BIGINT NOT NULL,
    positions TEXT NOT NULL, -- JSON
    PRIMARY KEY (erasure, batch)
);

-- Keyed hashes of the values whose rows an entry no longer takes.
CREATE TABLE barred_values (
    entry   TEXT NOT NULL,
    erasure TEXT NOT NULL,
    item    TEXT NOT NULL,
    mark    TEXT NOT NULL,
    PRIMARY KEY (entry, erasure, mark)
);

-- The counts on an entry's resource up to which this node has deleted what it made from the data.
CREATE TABLE purges (
    entry    TEXT PRIMARY KEY,
    erasures BIGINT NOT NULL,
    rewrites BIGINT NOT NULL
);

-- How long collected data stays on the front machine; NULL for as long as its provider leaves it.
ALTER TABLE pulls ADD COLUMN keep_days BIGINT;

-- The periods of which the node has deleted something there.
CREATE TABLE cleaned_periods (
    task    TEXT NOT NULL,
    name    TEXT NOT NULL,
    emptied BOOLEAN NOT NULL,
    PRIMARY KEY (task, name)
);
