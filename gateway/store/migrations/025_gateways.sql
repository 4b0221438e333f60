-- What the gateways of a node on PostgreSQL keep between them. Times are Unix milliseconds.

-- +goose Up
-- A gateway is alive while its session holds the advisory lock of that key.
CREATE TABLE gateways (
    id         TEXT PRIMARY KEY,
    session    BIGINT NOT NULL,
    name       TEXT NOT NULL,
    works      BOOLEAN NOT NULL,
    setup      TEXT NOT NULL, -- what those that run together must have alike; empty for one that must be alone
    started_at BIGINT NOT NULL
);

-- What every gateway must have as the first had it: the keys, the chain and the lake.
CREATE TABLE gateway_facts (
    name TEXT PRIMARY KEY,
    fact TEXT NOT NULL
);

-- How many blocks of a chain have had their effects on this database.
CREATE TABLE gateway_progress (
    chain  TEXT PRIMARY KEY, -- the hash of its first block
    height BIGINT NOT NULL
);

CREATE TABLE gateway_paces (
    name       TEXT PRIMARY KEY,
    paid_until DOUBLE PRECISION NOT NULL -- Unix seconds, by the server's clock
);

-- The logs' journals, which a node on SQLite keeps in files.
CREATE TABLE log_journals (
    id     TEXT PRIMARY KEY,
    kind   TEXT NOT NULL,
    minute BIGINT NOT NULL,
    closed BOOLEAN NOT NULL DEFAULT FALSE
);

CREATE TABLE log_frames (
    journal TEXT NOT NULL REFERENCES log_journals ON DELETE CASCADE,
    start   BIGINT NOT NULL, -- where these bytes lie in it
    frames  BLOB NOT NULL,
    PRIMARY KEY (journal, start)
);
