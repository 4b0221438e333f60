-- +goose Up
-- A request for a file, kept for as long as the file is. What was delivered is on the ledger.
CREATE TABLE delivery_requests (
    id         TEXT PRIMARY KEY, -- also the delivery's id on the ledger
    grant_id   TEXT NOT NULL,
    format     TEXT NOT NULL,
    account    TEXT NOT NULL,
    role       TEXT NOT NULL,
    agency     TEXT NOT NULL,
    repeat_key TEXT,             -- the caller's idempotency key
    state      TEXT NOT NULL,
    record     BLOB,             -- the ledger record to be, from when the file is complete
    problem    TEXT NOT NULL DEFAULT 'null',
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    UNIQUE (account, repeat_key)
);
CREATE INDEX delivery_requests_by_grant ON delivery_requests (grant_id, created_at);
CREATE INDEX delivery_requests_by_agency ON delivery_requests (agency, state);
