-- Times are Unix milliseconds.

-- +goose Up
-- One attempt by a task to collect a batch. An entry's runs take turns, in the order of their numbers.
CREATE TABLE runs (
    id          TEXT PRIMARY KEY,
    entry       TEXT NOT NULL,
    number      BIGINT NOT NULL,
    task        TEXT NOT NULL,
    source      TEXT NOT NULL,
    input       TEXT NOT NULL, -- JSON
    started_by  TEXT NOT NULL, -- JSON
    request     TEXT UNIQUE,   -- digest of the idempotency key and what was sent with it
    height      BIGINT NOT NULL, -- of the chain at the start; the batch cannot be in an earlier block
    state       TEXT NOT NULL,
    rows_read   BIGINT NOT NULL DEFAULT 0,
    percent     BIGINT NOT NULL DEFAULT 0,
    record      BLOB, -- the batch's ledger record, once its files are on disk
    report      BLOB, -- sealed, because it quotes cells
    batch       BIGINT NOT NULL DEFAULT 0,
    started_at  BIGINT NOT NULL,
    finished_at BIGINT,
    UNIQUE (entry, number)
);
CREATE INDEX runs_of_task ON runs (task, number);
CREATE INDEX runs_unfinished ON runs (entry, number) WHERE finished_at IS NULL;
