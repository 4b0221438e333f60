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
    live        BOOLEAN NOT NULL DEFAULT FALSE, -- stays on to follow its source, in a queue of its own
    idle        BOOLEAN NOT NULL DEFAULT FALSE, -- was scheduled and found nothing; only a task's latest is kept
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
CREATE INDEX runs_idle ON runs (task) WHERE idle;

-- What the node knows of a task beyond the ledger: how to fetch its rows, when, and how far it has come.
CREATE TABLE pulls (
    task        TEXT PRIMARY KEY,
    settings    TEXT NOT NULL DEFAULT 'null', -- JSON, as the kind of source has them
    schedule    TEXT NOT NULL DEFAULT '',
    silence     BIGINT NOT NULL DEFAULT 0, -- how long the provider may go without a report; 0 for ever
    reported_at BIGINT NOT NULL DEFAULT 0,
    next_at     BIGINT, -- of the next run, if one is due
    failures    BIGINT NOT NULL DEFAULT 0, -- runs in a row
    retired     BOOLEAN NOT NULL DEFAULT FALSE, -- the task has ended, and its source was told
    memory      BLOB -- sealed, because it may hold a row's key
);
CREATE INDEX pulls_due ON pulls (next_at);

-- Each reconciliation. Those with rows are on the ledger in their batch, and the others under an anchor.
CREATE TABLE periods (
    task     TEXT NOT NULL,
    number   BIGINT NOT NULL,
    name     TEXT NOT NULL,
    counts   BLOB NOT NULL, -- a ledgerpb.Reconciliation
    batch    BIGINT NOT NULL,
    at       BIGINT NOT NULL,
    anchor   TEXT NOT NULL DEFAULT '',
    anchored BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (task, number)
);
CREATE INDEX periods_by_name ON periods (task, name, number);
CREATE INDEX periods_idle ON periods (anchored, anchor) WHERE batch = 0;

CREATE TABLE alerts (
    task    TEXT NOT NULL,
    kind    TEXT NOT NULL,
    subject TEXT NOT NULL,
    text_en TEXT NOT NULL,
    text_zh TEXT NOT NULL,
    at      BIGINT NOT NULL,
    open    BOOLEAN NOT NULL,
    PRIMARY KEY (task, kind, subject)
);
