package alerts

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// patience is how long a warning stays open after its cause, and a critical alert unassigned without a reminder.
const patience = 24 * time.Hour

// Tend lets causes lapse, closes the warnings that need nobody any more, and reminds the reviewers
// of critical alerts that nobody has taken.
func (s *Service) Tend(ctx context.Context) error {
	now := s.Now()
	err := s.pass(ctx, func(firing) bool { return true }, "lapses_at BETWEEN 1 AND $1", now.UnixMilli())
	critical, before := kindsWhere(func(k kind) bool { return k.severity == Critical }), now.Add(-patience).UnixMilli()
	return errors.Join(err, store.Tx(ctx, s.db, func(tx *sql.Tx) error {
		quiet, err := store.All(ctx, tx, store.Value[string],
			"SELECT id FROM alerts WHERE closed_at = 0 AND assignee = '' AND changed_at <= $1 AND kind NOT IN "+critical+" AND NOT "+fires, before)
		if err != nil {
			return err
		}
		for _, id := range quiet {
			if err := record(ctx, tx, id, Step{Action: Close}, "", now); err != nil {
				return err
			}
		}
		left, err := store.All(ctx, tx, store.Value[string],
			"UPDATE alerts SET escalated = TRUE WHERE closed_at = 0 AND assignee = '' AND NOT escalated AND raised_at <= $1 AND kind IN "+critical+" RETURNING id", before)
		if err != nil || len(left) == 0 {
			return err
		}
		return s.inbox.PostTx(ctx, tx, inbox.Notice{
			Agency: inbox.Box(access.Principal{Role: access.Reviewer}), Kind: "alert.unassigned", Time: now,
			Link: "/alerts?state=unassigned&severity=critical", Cause: "unassigned alerts " + now.UTC().Format(time.DateOnly),
			Text: fault.Textf("Critical alerts have waited a day for somebody to take them.", "有严重告警超过一天无人承办。"),
		})
	}))
}
