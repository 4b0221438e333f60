-- +goose Up
-- The server's checks of its own chain, index and lake.
CREATE TABLE audit_checks (
    id         BIGINT PRIMARY KEY,
    started_by TEXT NOT NULL, -- the account's name at the time
    started_at BIGINT NOT NULL, -- Unix milliseconds
    report     TEXT -- JSON; NULL while the check runs
);
