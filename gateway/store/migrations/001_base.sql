-- Times are Unix milliseconds.

-- +goose Up
CREATE TABLE serials (
    name TEXT PRIMARY KEY,
    next BIGINT NOT NULL
);

CREATE TABLE notes (
    digest TEXT PRIMARY KEY,
    body   BLOB NOT NULL
);

CREATE TABLE accounts (
    id          TEXT PRIMARY KEY,
    username    TEXT NOT NULL UNIQUE,
    name        TEXT NOT NULL,
    role        TEXT NOT NULL,
    agency      TEXT NOT NULL,            -- empty for the node's own roles
    disabled    BOOLEAN NOT NULL DEFAULT FALSE,
    password    TEXT NOT NULL DEFAULT '', -- an argon2id hash; empty until a link is accepted
    password_at BIGINT NOT NULL DEFAULT 0,
    created_at  BIGINT NOT NULL
);
CREATE INDEX accounts_by_agency ON accounts (agency, role);

-- Sessions, API tokens and one-time links. Only the secret's SHA-256 is kept.
CREATE TABLE credentials (
    digest     TEXT PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    kind       TEXT NOT NULL,
    account    TEXT NOT NULL, -- empty for the link that makes the first administrator
    label      TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    used_at    BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX credentials_by_account ON credentials (account, kind);
CREATE INDEX credentials_by_expiry ON credentials (expires_at);

CREATE TABLE sign_in_attempts (
    subject    TEXT PRIMARY KEY, -- 'user:' and a username, or 'address:' and a client's address
    attempts   BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX sign_in_attempts_by_expiry ON sign_in_attempts (expires_at);

-- What was done to each account, and by whom.
CREATE TABLE account_events (
    account TEXT NOT NULL,
    serial  BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    actor   TEXT NOT NULL,
    action  TEXT NOT NULL,
    detail  TEXT NOT NULL,
    PRIMARY KEY (account, serial)
);
CREATE INDEX account_events_by_time ON account_events (at);
