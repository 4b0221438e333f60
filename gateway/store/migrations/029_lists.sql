-- +goose Up
-- A change to the calendar visits each deadline once, however many tasks share it.
DROP INDEX todos_by_start;
CREATE INDEX todos_by_start ON todos (days, since_day, due) WHERE NOT done;

-- The open tasks are counted as all of them, less the few that are done or have lapsed.
CREATE INDEX todos_by_role ON todos (agency, role);
CREATE INDEX todos_by_end ON todos ((CASE WHEN done THEN 0 ELSE lapses END));

CREATE INDEX alerts_open_by_change ON alerts (changed_at DESC, id, kind, agency, party) WHERE closed_at = 0;
CREATE INDEX alerts_closed_by_change ON alerts (changed_at DESC, id) WHERE closed_at <> 0;
