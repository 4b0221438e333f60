-- +goose Up
ALTER TABLE accounts ADD COLUMN pending TEXT NOT NULL DEFAULT '';  -- the check code, until a security administrator approves
ALTER TABLE accounts ADD COLUMN earlier TEXT NOT NULL DEFAULT '';  -- the hashes of the last passwords, newest first
ALTER TABLE accounts ADD COLUMN identity TEXT NOT NULL DEFAULT ''; -- the issuer and subject of single sign-on
ALTER TABLE accounts ADD COLUMN seen_at BIGINT NOT NULL DEFAULT 0;
CREATE UNIQUE INDEX accounts_by_identity ON accounts (identity) WHERE identity <> '';

-- When an account was last used is not known, so it counts as unused from the node's last sign of life.
UPDATE accounts SET seen_at = (SELECT max(at) FROM (
    SELECT created_at AS at FROM accounts UNION ALL SELECT created_at FROM credentials UNION ALL SELECT used_at FROM credentials
) AS signs) WHERE password <> '';

ALTER TABLE credentials ADD COLUMN scopes TEXT NOT NULL DEFAULT '';
UPDATE credentials SET scopes = 'read write data account metrics' WHERE kind = 'token';

ALTER TABLE sign_in_attempts ADD COLUMN username TEXT NOT NULL DEFAULT ''; -- empty for an address
ALTER TABLE sign_in_attempts ADD COLUMN allowed BIGINT NOT NULL DEFAULT 0; -- so many attempts lock
UPDATE sign_in_attempts SET username = substr(subject, 6), allowed = 5 WHERE subject LIKE 'user:%';
UPDATE sign_in_attempts SET allowed = 100 WHERE subject LIKE 'address:%';
CREATE INDEX sign_in_attempts_by_username ON sign_in_attempts (username);

CREATE TABLE account_factors (
    account   TEXT PRIMARY KEY,
    sealed    BLOB NOT NULL,  -- the authenticator's key
    last_step BIGINT NOT NULL -- the period of the last code taken
);

CREATE TABLE recovery_codes (
    account TEXT NOT NULL,
    digest  TEXT NOT NULL,
    PRIMARY KEY (account, digest)
);

-- The last few addresses from which each account has signed in.
CREATE TABLE familiar_addresses (
    account TEXT NOT NULL,
    address TEXT NOT NULL,
    seen_at BIGINT NOT NULL,
    PRIMARY KEY (account, address)
);
