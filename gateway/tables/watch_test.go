package tables_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/tables"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/databases"
)

// What the node does by the minute or the hour is called directly here.
func TestUpkeep(t *testing.T) {
	ctx, db, n := t.Context(), databases.PostgreSQL(t, "wal_level=logical"), gatewaytest.Start(t)
	agency := n.Agency("市场监管局")
	who := agency.Cataloger
	rule, err := n.Sources.Allow(ctx, gatewaytest.SysAdmin, source.Rule{Network: db.Host, Port: db.Port})
	n.Must(err)
	from, err := n.Sources.Create(ctx, who, "", source.Settings{Name: "前置库", Kind: db.Kind, Host: db.Host, Port: db.Port, Database: db.Database, CA: db.CA},
		source.Credentials{User: db.User, Password: db.Password})
	n.Must(err)
	start := func(method string) string {
		code := n.Publish(agency, gatewaytest.Content(method, &ledgerpb.Item{Name: "k", Key: true, Length: 9}, &ledgerpb.Item{Name: "v", Type: "text"}))
		request := tables.Request{Entry: code, Settings: tables.Settings{Source: from.ID, Table: method, Method: method, MaxLagMB: 1}}
		ddl, err := n.Tables.DDL(ctx, who, request)
		n.Must(err)
		db.Exec(t, ddl)
		task, err := n.Tables.Start(ctx, who, request)
		n.Must(err)
		_, err = n.Collection.Reschedule(ctx, who, task.ID, collection.Timing{})
		n.Must(err)
		return task.ID
	}
	run := func(task, trigger string) collection.Run {
		run, err := n.Collection.Trigger(ctx, who, task, collection.Order{Trigger: trigger})
		for err == nil && !run.Finished() {
			run, err = n.Collection.Wait(ctx, who, run.ID, time.Minute)
		}
		n.Must(err)
		return run
	}
	wantOpen := func(task string, want ...string) {
		t.Helper()
		n.Must(n.Collection.Watch(ctx))
		alerts, err := n.Collection.Alerts(ctx, who, task, page.Request{})
		n.Must(err)
		var got []string
		for _, alert := range alerts.Items {
			if alert.Firing {
				got = append(got, alert.Kind)
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("open alerts: %v, want %v", got, want)
		}
	}
	slots := func(condition string) int {
		count, err := store.Value[int](db.DB.QueryRowContext(ctx, "SELECT count(*) FROM pg_replication_slots WHERE "+condition))
		n.Must(err)
		return count
	}

	// A daily entry's provider is silent for two days, and then reports two periods without rows.
	task := start(tables.Shanghai)
	wantOpen(task)
	_, err = n.DB.ExecContext(ctx, "UPDATE pulls SET reported_at = $1", time.Now().Add(-48*time.Hour).UnixMilli())
	n.Must(err)
	wantOpen(task, "silence")
	wantOpen(task, "silence")
	for _, reader := range []access.Principal{who, gatewaytest.Reviewer} {
		notices, err := n.Inbox.List(ctx, reader, inbox.Filter{})
		if n.Must(err); notices.Total != 1 || notices.Items[0].Kind != "alert.silence" {
			t.Errorf("%s has %v", reader.Role, notices)
		}
	}
	db.Exec(t, `INSERT INTO jhpt_reconciliation (id, table_name, start_time, end_time, data_count)
		VALUES ('a', 'shanghai', '2024-01-05', '2024-01-05 23:59:59', 0), ('b', 'shanghai', '2024-01-06', '2024-01-06 23:59:59', 0)`)
	height := n.Index.Head().Height
	run(task, collection.Manual)
	wantOpen(task)
	n.Must(errors.Join(n.Collection.AnchorIdle(ctx), n.Collection.AnchorIdle(ctx)))
	periods, err := n.Collection.Periods(ctx, who, task, page.Request{})
	n.Must(err)
	anchor, err := n.Collection.Anchor(ctx, gatewaytest.Auditor, periods.Items[0].Anchor)
	if n.Must(err); anchor.Count != 2 || !anchor.Holds || n.Index.Head().Height != height+1 {
		t.Errorf("%+v, in %d blocks", anchor, n.Index.Head().Height-height)
	}
	_, err = n.DB.ExecContext(ctx, "DELETE FROM periods WHERE number = 1")
	n.Must(err)
	if anchor, err = n.Collection.Anchor(ctx, gatewaytest.Auditor, anchor.ID); err != nil || anchor.Holds {
		t.Errorf("without one of its periods: %+v, %v", anchor, err)
	}

	// The slot keeps what the ledger does not have, and an update leaves a long value whole.
	logged := start(tables.Log)
	run(logged, collection.Manual)
	db.Exec(t, "INSERT INTO log SELECT k, (SELECT string_agg(md5(k || '' || i), '') FROM generate_series(1, 4000) i) FROM generate_series(1, 20) k; UPDATE log SET k = 'x' WHERE k = '1'")
	wantOpen(logged, "lag")
	batches := filepath.Join(n.Dir, "lake", "batches")
	n.Must(errors.Join(os.Rename(batches, batches+".away"), os.WriteFile(batches, nil, 0o600)))
	if r := run(logged, collection.Manual); r.State != collection.Failed {
		t.Errorf("with nowhere to write: %+v", r)
	}
	wantOpen(logged, "lag")
	n.Must(errors.Join(os.Remove(batches), os.Rename(batches+".away", batches)))
	if r := run(logged, collection.Manual); r.State != collection.Succeeded || r.Batch.Received != 22 || run(logged, collection.Check).Report.Different != 0 {
		t.Errorf("%+v", r)
	}
	wantOpen(logged)
	_, err = n.Collection.Close(ctx, who, logged)
	if n.Must(errors.Join(err, n.Collection.Watch(ctx))); slots("true") != 0 {
		t.Error("a closed task has kept its slot")
	}

	// Failures in a row wait twice as long each, and the third raises an alert.
	n.Must(n.Sources.Disallow(ctx, gatewaytest.SysAdmin, rule.ID))
	for _, wait := range []time.Duration{5 * time.Second, 10 * time.Second, 20 * time.Second} {
		failed := run(task, collection.Manual)
		shown, err := n.Collection.Task(ctx, who, task)
		n.Must(err)
		if next := shown.Fetching.NextAt; !source.ErrNotAllowed.Is(failed.Report.Failure) || next.Before(failed.StartedAt.Add(wait)) {
			t.Errorf("after %v, the next try is at %v", failed.Report.Failure, next)
		}
	}
	wantOpen(task, "failing")
	_, err = n.Sources.Allow(ctx, gatewaytest.SysAdmin, source.Rule{Network: db.Host, Port: db.Port})
	n.Must(err)
	run(task, collection.Manual)
	wantOpen(task)
}
