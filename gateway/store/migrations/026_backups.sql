-- +goose Up
CREATE TABLE backups (
    id         BIGINT PRIMARY KEY,
    state      TEXT NOT NULL,
    started_by TEXT NOT NULL, -- a person's name, or empty
    origin     TEXT NOT NULL, -- schedule, request or command
    started_at BIGINT NOT NULL,
    heard_at   BIGINT NOT NULL, -- the last sign of life, and then the end
    file       TEXT NOT NULL DEFAULT '',
    files      BIGINT NOT NULL DEFAULT 0,
    bytes      BIGINT NOT NULL DEFAULT 0,
    total      BIGINT NOT NULL DEFAULT 0,
    digest     TEXT NOT NULL DEFAULT '',
    failure    TEXT NOT NULL DEFAULT ''
);
