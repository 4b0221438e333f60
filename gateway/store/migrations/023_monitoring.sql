-- Times are Unix milliseconds.

-- +goose Up
CREATE TABLE task_alerts AS SELECT 'alr-' || task || '-' || kind AS id, alerts.* FROM alerts;
DROP TABLE alerts;

-- One kind of trouble with one thing, from when it is first seen until somebody closes it.
CREATE TABLE alerts (
    id         TEXT PRIMARY KEY,
    kind       TEXT NOT NULL,
    about      TEXT NOT NULL,
    agency     TEXT NOT NULL, -- this and the next see it, besides the node's own people
    party      TEXT NOT NULL,
    entry      TEXT NOT NULL,
    link       TEXT NOT NULL,
    raised_at  BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,           -- when a cause last came or passed
    times      BIGINT NOT NULL DEFAULT 0, -- that a cause came
    told_at    BIGINT NOT NULL DEFAULT 0,
    told       TEXT NOT NULL DEFAULT '',  -- the last word: raised or passed
    escalated  BOOLEAN NOT NULL DEFAULT FALSE,
    assignee   TEXT NOT NULL DEFAULT '',
    closed_at  BIGINT NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX alerts_unclosed ON alerts (kind, about) WHERE closed_at = 0;
CREATE INDEX alerts_about ON alerts (about, kind);
CREATE INDEX alerts_told ON alerts (kind, told_at);

CREATE TABLE alert_causes (
    alert     TEXT NOT NULL REFERENCES alerts (id),
    subject   TEXT NOT NULL,
    text_en   TEXT NOT NULL,
    text_zh   TEXT NOT NULL,
    at        BIGINT NOT NULL,
    firing    BOOLEAN NOT NULL,
    lapses_at BIGINT NOT NULL, -- 0 for never
    PRIMARY KEY (alert, subject)
);
CREATE INDEX alert_causes_firing ON alert_causes (alert) WHERE firing;

-- Tasks had alerts of their own. An entry's code is its agency's id, three digits, a slash and a serial.
INSERT INTO alerts (id, kind, about, agency, party, entry, link, raised_at, changed_at, times, told_at, told, closed_at)
SELECT id, kind, 'task/' || task, substr(entry, 1, length(rtrim(entry, '0123456789')) - 4), '', entry, '/tasks/' || task, began, latest, times, latest, 'raised',
       CASE WHEN lasting = 0 THEN latest ELSE 0 END
FROM (
    SELECT id, kind, task, min(at) AS began, max(at) AS latest, count(*) AS times, count(*) FILTER (WHERE open) AS lasting,
           coalesce((SELECT min(entry) FROM runs WHERE runs.task = task_alerts.task), '') AS entry
    FROM task_alerts GROUP BY id, kind, task
) AS grouped;
INSERT INTO alert_causes (alert, subject, text_en, text_zh, at, firing, lapses_at)
SELECT id, subject, 'Task ' || task || ': ' || text_en, '归集任务 ' || task || '：' || text_zh, at, open, 0 FROM task_alerts;
DROP TABLE task_alerts;

CREATE TABLE alert_steps (
    alert    TEXT NOT NULL REFERENCES alerts (id),
    number   BIGINT NOT NULL,
    at       BIGINT NOT NULL,
    action   TEXT NOT NULL,
    actor    TEXT NOT NULL, -- a name; empty for the node
    assignee TEXT NOT NULL, -- a name
    remark   TEXT NOT NULL, -- a note's digest
    PRIMARY KEY (alert, number)
);

CREATE TABLE monitor_thresholds (
    name  TEXT PRIMARY KEY,
    value BIGINT NOT NULL
);

-- The last hours' calls, to which every gateway adds its own.
CREATE TABLE call_minutes (
    minute   BIGINT NOT NULL, -- since 1970
    about    TEXT NOT NULL,
    outcome  TEXT NOT NULL,
    calls    BIGINT NOT NULL,
    code     TEXT NOT NULL,   -- of the last fault
    PRIMARY KEY (minute, about, outcome)
);

-- The most calls that a grant has had within five minutes, on each day.
CREATE TABLE call_peaks (
    about TEXT NOT NULL,
    day   BIGINT NOT NULL,
    calls BIGINT NOT NULL,
    PRIMARY KEY (about, day)
);

-- Each compliance report, and each risk assessment of one, is a document under an anchor.
CREATE TABLE compliance_documents (
    id       TEXT PRIMARY KEY, -- also the anchor's id on the ledger
    report   TEXT NOT NULL,    -- its own id, for a report
    month    TEXT UNIQUE,      -- of a scheduled report
    made_at  BIGINT NOT NULL,
    note     TEXT NOT NULL,    -- which holds the document
    summary  TEXT NOT NULL,    -- JSON, for lists
    anchored BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX compliance_documents_of_report ON compliance_documents (report, made_at);
