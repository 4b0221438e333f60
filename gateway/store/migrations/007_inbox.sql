-- +goose Up
CREATE TABLE notices (
    id      TEXT PRIMARY KEY,
    agency  TEXT NOT NULL, -- empty for the node's reviewers
    at      BIGINT NOT NULL,
    kind    TEXT NOT NULL,
    text_en TEXT NOT NULL,
    text_zh TEXT NOT NULL,
    entry   TEXT NOT NULL,
    link    TEXT NOT NULL
);
CREATE INDEX notices_by_agency ON notices (agency, at);

CREATE TABLE notices_read (
    account TEXT NOT NULL,
    notice  TEXT NOT NULL REFERENCES notices (id) ON DELETE CASCADE,
    PRIMARY KEY (account, notice)
);
