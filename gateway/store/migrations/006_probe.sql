-- Times are Unix milliseconds.

-- +goose Up
-- The networks that the node may open database connections to. Empty means none.
CREATE TABLE allowed_hosts (
    id       TEXT PRIMARY KEY,
    network  TEXT NOT NULL,
    port     BIGINT NOT NULL, -- 0 for any
    note     TEXT NOT NULL,
    added_by TEXT NOT NULL,
    added_at BIGINT NOT NULL,
    UNIQUE (network, port)
);

CREATE TABLE sources (
    id          TEXT PRIMARY KEY,
    agency      TEXT NOT NULL,
    name        TEXT NOT NULL,
    kind        TEXT NOT NULL,
    host        TEXT NOT NULL,
    port        BIGINT NOT NULL,
    db          TEXT NOT NULL,
    db_schema   TEXT NOT NULL,
    tls         TEXT NOT NULL,
    ca          TEXT NOT NULL,
    credentials BLOB NOT NULL, -- sealed for this row's id and server
    saved_at    BIGINT NOT NULL,
    UNIQUE (agency, name)
);

CREATE TABLE probes (
    source     TEXT PRIMARY KEY REFERENCES sources ON DELETE CASCADE,
    schedule   TEXT NOT NULL,
    tried_at   BIGINT NOT NULL DEFAULT 0, -- when the last reading began
    read_at    BIGINT NOT NULL DEFAULT 0, -- when the last one that succeeded began
    checked_at BIGINT NOT NULL DEFAULT 0, -- when drift was last looked for in every table
    failure    TEXT NOT NULL DEFAULT 'null' -- the last reading's fault, in JSON
);

-- Each source's tables as last read. One that has gone stays for as long as an entry describes it.
CREATE TABLE probed_tables (
    source    TEXT NOT NULL REFERENCES sources ON DELETE CASCADE,
    name      TEXT NOT NULL,
    structure TEXT NOT NULL, -- JSON; null once the table has gone
    entry     TEXT UNIQUE,
    raised    TEXT NOT NULL DEFAULT '', -- a digest of the drift last put on the ledger
    PRIMARY KEY (source, name)
);
