-- +goose Up
-- Lists and counts of accounts and of alerts are read from indexes alone, with nothing to sort.
DROP INDEX accounts_by_agency;
CREATE INDEX accounts_by_agency ON accounts (agency, role, username);
CREATE INDEX accounts_by_name ON accounts (username, name);
CREATE INDEX accounts_by_role ON accounts (role, username);
CREATE INDEX accounts_by_state ON accounts (role, disabled, (password = ''), (pending <> ''));
CREATE INDEX accounts_pending ON accounts (username) WHERE pending <> '';
CREATE INDEX accounts_disabled ON accounts (username) WHERE disabled;

CREATE INDEX alerts_by_kind ON alerts (kind, closed_at, assignee, id);
