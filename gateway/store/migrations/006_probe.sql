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
