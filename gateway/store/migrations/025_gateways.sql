-- +goose Up
-- The gateways of a node on PostgreSQL. One is alive while its session holds the advisory lock of that key.
CREATE TABLE gateways (
    id         TEXT PRIMARY KEY,
    session    BIGINT NOT NULL,
    name       TEXT NOT NULL,
    works      BOOLEAN NOT NULL,
    started_at BIGINT NOT NULL -- Unix milliseconds
);
