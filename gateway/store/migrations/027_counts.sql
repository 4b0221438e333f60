-- +goose Up
-- Every page shows how many notices are unread, and notices are never deleted.
CREATE TABLE notice_counts (
    agency  TEXT NOT NULL,
    account TEXT NOT NULL, -- that has read them; empty for all that were posted
    role    TEXT NOT NULL,
    notices BIGINT NOT NULL,
    PRIMARY KEY (agency, account, role)
);
INSERT INTO notice_counts (agency, account, role, notices)
    SELECT agency, '', role, count(*) FROM notices GROUP BY agency, role;
INSERT INTO notice_counts (agency, account, role, notices)
    SELECT agency, account, role, count(*) FROM notices JOIN notices_read ON notice = id GROUP BY agency, account, role;

DROP INDEX notices_by_agency;
CREATE INDEX notices_by_agency ON notices (agency, at DESC, id);

DROP INDEX todos_by_agency;
CREATE INDEX todos_by_agency ON todos (agency, due, since, id, role, lapses, done);
CREATE INDEX todos_by_due ON todos (due, since, id, lapses, done);
