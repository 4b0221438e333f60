-- +goose Up
CREATE INDEX todos_by_kind ON todos (kind, agency, due, since, id, role, lapses, done);
