package alerts

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
)

const (
	// tellEvery is how often people hear of one alert, however its causes come and go.
	tellEvery = 24 * time.Hour
	// burst is how many alerts of a kind the same people hear of one by one within an hour.
	burst = 5
)

// What people were last told of an alert.
const (
	toldRaised = "raised"
	toldPassed = "passed"
	// toldInBulk is for one that a notice only counted, whose passing is then no news either.
	toldInBulk = "bulk"
)

func (a Alert) notice(kind, english, chinese string, now time.Time) inbox.Notice {
	return inbox.Notice{
		Kind: "alert." + kind, Time: now, Entry: a.Entry, Link: "/alerts/" + a.ID, Cause: fmt.Sprint(a.ID, " ", kind, " ", now.UnixMilli()),
		Text: fault.Textf(english, chinese, Kinds.Label(a.Kind), a.Text),
	}
}

// audience is who is told of an alert: the kind's desks, and its agencies in any role.
func (a Alert) audience() (all []access.Principal) {
	for _, role := range kindOf(a.Kind).desks {
		all = append(all, access.Principal{Role: role})
	}
	for _, agency := range a.Agencies {
		all = append(all, access.Principal{Role: access.Cataloger, Agency: agency})
	}
	return all
}

func (s *Service) tellRaised(ctx context.Context, tx *sql.Tx, id string, now time.Time) error {
	a, err := load(ctx, tx, id)
	// Those who have heard that it passed must hear that it is back.
	if err != nil || a.told != toldPassed && now.Sub(a.toldAt) < tellEvery {
		return err
	}
	told, notices := toldRaised, []inbox.Notice{}
	for _, reader := range a.audience() {
		others, err := store.Value[int](tx.QueryRowContext(ctx, "SELECT count(*) FROM alerts WHERE kind = $1 AND told_at > $2 AND id <> $3 AND $4 IN ('', agency, party)",
			a.Kind, now.Add(-time.Hour).UnixMilli(), id, reader.Agency))
		if err != nil {
			return err
		}
		n := a.notice(a.Kind, "%s: %s", "%s：%s", now)
		if others >= burst {
			told, n = toldInBulk, inbox.Notice{
				Kind: n.Kind, Time: now, Link: "/alerts?kind=" + a.Kind, Cause: fmt.Sprint("alerts ", a.Kind, " ", now.Unix()/3600),
				Text: fault.Textf("%s: more alerts of this kind are coming in. The list has them all.", "%s：此类告警正在集中出现，请查看告警列表。", Kinds.Label(a.Kind)),
			}
		}
		n.Agency = inbox.Box(reader)
		notices = append(notices, n)
	}
	if _, err := tx.ExecContext(ctx, "UPDATE alerts SET told = $2, told_at = $3 WHERE id = $1", id, told, now.UnixMilli()); err != nil {
		return err
	}
	return s.inbox.PostTx(ctx, tx, notices...)
}

// tellPassed speaks only of a critical alert's first passing, so a cause that flaps makes three notices.
func (s *Service) tellPassed(ctx context.Context, tx *sql.Tx, id string, now time.Time) error {
	a, err := load(ctx, tx, id)
	if err != nil || a.Firing || a.told != toldRaised || a.Times > 1 || a.Severity != Critical || a.State == Closed {
		return err
	}
	var notices []inbox.Notice
	for _, reader := range a.audience() {
		n := a.notice("passed", "Passed (%s): %s", "已恢复（%s）：%s", now)
		n.Agency = inbox.Box(reader)
		notices = append(notices, n)
	}
	if _, err := tx.ExecContext(ctx, "UPDATE alerts SET told = $2 WHERE id = $1", id, toldPassed); err != nil {
		return err
	}
	return s.inbox.PostTx(ctx, tx, notices...)
}
