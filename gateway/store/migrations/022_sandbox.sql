-- +goose Up
-- The PostgreSQL server that holds an environment's sandboxes.
CREATE TABLE sandbox_servers (
    environment TEXT PRIMARY KEY,
    settings    TEXT NOT NULL,
    credentials BLOB NOT NULL, -- sealed
    saved_at    BIGINT NOT NULL
);

CREATE TABLE sandboxes (
    grant_id    TEXT PRIMARY KEY,
    environment TEXT NOT NULL,
    name        TEXT NOT NULL,                -- of its database and its role
    stage       TEXT NOT NULL,
    scope       TEXT NOT NULL DEFAULT 'null', -- the most that it may hold; null until its database is made
    account     TEXT NOT NULL DEFAULT '',     -- who was given the password
    role        TEXT NOT NULL DEFAULT '',     -- of that account
    agency      TEXT NOT NULL DEFAULT '',
    created_at  BIGINT NOT NULL
);

CREATE TABLE sandbox_sessions (
    grant_id    TEXT NOT NULL,
    started_at  BIGINT NOT NULL,
    process     BIGINT NOT NULL,
    environment TEXT NOT NULL,
    address     TEXT NOT NULL,
    account     TEXT NOT NULL,
    ended_at    BIGINT NOT NULL DEFAULT 0,
    problem     TEXT NOT NULL DEFAULT 'null', -- why the node ended it
    PRIMARY KEY (grant_id, started_at, process)
);
CREATE INDEX sandbox_sessions_open ON sandbox_sessions (ended_at, environment);

-- A result whose file may be in the lake.
CREATE TABLE sandbox_files (
    id         TEXT PRIMARY KEY,
    grant_id   TEXT NOT NULL,
    scope      TEXT NOT NULL, -- of the sandbox that it came from
    created_at BIGINT NOT NULL
);
