package collection

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/gateway/quality"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Part describes the rows of one period.
type Part struct {
	Period string
	// Declared is the provider's count, if it gave one. Expected is a guess, for showing progress.
	Declared *uint64
	Expected uint64
	Replace  bool // the rows are all the data, whatever the task's mode
	Late     bool
	Distinct bool // no two rows can share a key
	// Earlier counts the rows of the period that earlier batches hold.
	Earlier uint64
	// Lineage says what a derived entry's rows were made from.
	Lineage *ledgerpb.Lineage
}

// Load is one period's rows on their way into the lake. A row with a problem is set aside and listed,
// and still counts as read.
type Load struct {
	// Place is what the last Checkpoint of this period was given, if the load goes on from there.
	Place [][]byte

	pull       *Pull
	part       Part
	draft      *draft
	writer     *lake.Writer
	checker    *quality.Checker
	row        lake.Row // being checked
	read       uint64
	compaction *ledgerpb.Compaction
	compacted  uint64 // the attachments in the batches that it compacts
}

func (p *Pull) lakeID(name string) string {
	return strings.ReplaceAll(p.Task.Entry, "/", "-") + "/" + name
}

func (p *Pull) spec(id string, replace bool) lake.Spec {
	spec := lake.Spec{
		ID: p.lakeID(id), Entry: p.Task.Entry, Mode: p.Task.Mode,
		Columns: columnsOf(p.Items), Plain: p.plan.plain, Algorithm: p.service.Lake.Algorithm(),
	}
	if replace {
		spec.Mode = lake.Replace
	}
	return spec
}

// Begin starts a period, or goes on with it from its checkpoint. Callers defer Close.
func (p *Pull) Begin(ctx context.Context, part Part) (l *Load, err error) {
	s := p.service
	l = &Load{pull: p, part: part}
	if l.checker, err = s.checker(ctx, p.plan); err != nil {
		return nil, err
	}
	if d := p.memory.Saved; d != nil && d.Progress != nil && d.Period == part.Period && d.Version == p.plan.version {
		if l.writer, err = s.Lake.Resume(ctx, d.Progress); err == nil {
			l.writer.Quick, l.writer.Barred = true, p.barred
			l.draft, l.Place, l.read, l.checker.Tally = d, d.Place, d.Progress.Manifest.Received, d.Tally.Clone()
			return l, nil
		} else if !lake.ErrDamaged.Is(err) {
			return nil, err
		}
	}
	if err := p.drop(ctx, &p.memory.Writing); err != nil {
		return nil, err
	}
	spec := p.spec(newID(), part.Replace)
	spec.Distinct = part.Distinct
	l.draft = &draft{LakeID: spec.ID, Height: s.Index.Head().Height, Period: part.Period, Version: p.plan.version}
	p.memory.Writing = l.draft
	if err := p.remember(ctx, s.DB); err != nil {
		return nil, err
	}
	if l.writer, err = s.Lake.Create(ctx, spec); err != nil {
		return nil, err
	}
	if p.Trigger != Compact { // no source waits for a compaction, and it must hold just what its batches do
		l.writer.Quick, l.writer.Barred = true, p.barred
	}
	return l, nil
}

// Close ends the work on a load, committed or not.
func (l *Load) Close() { l.writer.Close() }

// Line is the number that the next row will have.
func (l *Load) Line() int64 { return int64(l.read) + 1 }

// Write checks a row and adds it. problem is what the source itself found wrong with it, or nil.
// The caller may reuse row.Values, but not their text.
func (l *Load) Write(ctx context.Context, row lake.Row, problem *fault.Error) error {
	if row.Line = l.Line(); l.pull.Attacher != nil {
		return l.writeAttached(ctx, row, problem)
	}
	return l.write(ctx, row, problem)
}

func (l *Load) write(ctx context.Context, row lake.Row, problem *fault.Error) error {
	l.row = row
	if problems := l.checker.Check(&l.row, problem); problems != nil {
		report := &l.pull.run.Report
		if report.BadRows++; len(report.Problems) < MaxProblems {
			report.add(problems[0].Fault.At(l.pull.keyOf(&l.row)))
		}
	}
	return l.add(ctx, l.row)
}

func (l *Load) add(ctx context.Context, row lake.Row) error {
	l.read++
	if err := l.writer.Write(ctx, row); err != nil {
		return err
	}
	return l.pull.count(ctx, l.read, l.part.Expected)
}

func (p *Pull) keyOf(row *lake.Row) string { return quality.KeyOf(columnsOf(p.Items), row) }

// Checkpoint makes the rows so far outlast a crash, a failure or a pause. place says where the
// source has come to.
func (l *Load) Checkpoint(ctx context.Context, place [][]byte) error {
	p := l.pull
	progress, err := l.writer.Checkpoint(ctx)
	if err != nil {
		return err
	}
	if p.memory.Saved != l.draft {
		if err := p.drop(ctx, &p.memory.Saved); err != nil {
			return err
		}
	}
	l.draft.Progress, l.draft.Place, l.draft.Tally = progress, place, l.checker.Clone()
	p.memory.Writing, p.memory.Saved = nil, l.draft
	return cmp.Or(p.remember(ctx, p.service.DB), p.service.saveProgress(ctx, p.run))
}

// Commit reconciles the period and records it, in place of an earlier mismatch of it, and then moves
// the cursor. Only once it has returned may the provider be told.
func (l *Load) Commit(ctx context.Context, cursor any) (matched bool, err error) {
	p, s := l.pull, l.pull.service
	next, err := json.Marshal(cursor)
	if err != nil {
		return false, err
	}
	earlier, err := p.Reconciled(ctx, l.part.Period)
	if err != nil {
		return false, err
	}
	var mends uint64
	if earlier != nil && earlier.Result == rules.Mismatched {
		mends = earlier.Batch
	}
	counts := &ledgerpb.Reconciliation{
		Database: p.Place.Database, Table: p.Place.Table, Kind: p.Place.Kind, Period: l.part.Period,
		Declared: l.part.Declared, Read: l.read + l.part.Earlier, Held: l.part.Earlier, Earlier: l.part.Earlier, Late: l.part.Late,
	}
	if counts.Result = rules.Reconcile(counts); counts.Read == 0 && counts.Result == rules.Matched && mends == 0 && !l.part.Replace {
		return true, p.advance(ctx, next, counts, nil)
	}
	if counts.Declared != nil && l.part.Earlier == 0 {
		l.writer.Declare(*counts.Declared)
	}
	batch, err := l.writer.Commit(ctx)
	if err != nil {
		return false, err
	}
	p.run.Report.Repeated += batch.Repeated
	counts.Held += batch.Stored()
	counts.Result = rules.Reconcile(counts)
	record := batch.Record()
	record.Task, record.Version, record.Mends, record.Compaction = p.Task.Id, p.plan.version, mends, l.compaction
	if record.Attachments += l.compacted; l.compaction == nil {
		if record.Lineage = l.part.Lineage; record.Lineage == nil { // derived rows have no provider to reconcile with
			record.Reconciliation = counts
		}
		repeated := &batch.Repeated
		if record.Mode == lake.Merge {
			repeated = nil // a stream of changes may rightly have a key twice
		}
		if err := s.assess(ctx, record, l.checker, repeated, time.Now()); ErrAllBad.Is(err) {
			return false, cmp.Or(p.drop(ctx, &p.memory.Saved), err)
		} else if err != nil {
			return false, err
		}
	}
	if l.draft.Record, err = proto.Marshal(record); err != nil {
		return false, err
	}
	if l.draft.Cursor, p.memory.Writing = next, l.draft; p.memory.Saved == l.draft {
		p.memory.Saved = nil
	}
	if err := p.remember(ctx, s.DB); err != nil {
		return false, err
	}
	return counts.Result == rules.Matched, p.settle(ctx)
}

// settle takes the finished draft to the ledger. After a crash it is called again.
func (p *Pull) settle(ctx context.Context) error {
	d, record := p.memory.Writing, new(ledgerpb.Batch)
	if err := proto.Unmarshal(d.Record, record); err != nil {
		return err
	}
	number, err := p.service.record(ctx, access.Node, d.LakeID, record)
	if err != nil && lasting(err) && p.goesOn() == nil { // a paused task keeps its draft
		return cmp.Or(p.drop(ctx, &p.memory.Writing), err)
	} else if err != nil {
		return err
	}
	record.Number = number
	return p.advance(ctx, d.Cursor, record.Reconciliation, record)
}

// advance moves the task past a period, which has no batch if it had no rows.
func (p *Pull) advance(ctx context.Context, cursor json.RawMessage, counts *ledgerpb.Reconciliation, batch *ledgerpb.Batch) error {
	s, r := p.service, p.run
	if err := p.announce(ctx, counts, batch.GetNumber()); err != nil {
		return err
	}
	p.memory.Writing = nil
	if batch.GetCompaction() == nil {
		p.memory.Cursor = cursor
	}
	err := store.Tx(ctx, s.DB, func(tx *sql.Tx) error {
		if counts != nil && (batch != nil || counts.Declared != nil) {
			if err := addPeriod(ctx, tx, p.Task.Id, counts, batch.GetNumber()); err != nil {
				return err
			}
		}
		return p.remember(ctx, tx)
	})
	if err != nil || batch == nil {
		return err
	}
	r.batch = batch.Number
	r.Report.Batches++
	return s.save(ctx, r, Reading)
}

func (p *Pull) announce(ctx context.Context, c *ledgerpb.Reconciliation, batch uint64) error {
	switch report := &p.run.Report; {
	case c == nil:
		return nil
	case c.Result == rules.Mismatched:
		report.Mismatched++
		return cmp.Or(p.Clear(ctx, alerts.Silence, ""), p.Raise(ctx, alerts.Mismatch, c.Period, fault.Textf(
			"%s does not reconcile: %d rows declared, %d read, %d in the lake. Sharing stops before it until it is repaired or withdrawn",
			"%s 对账不一致：申报 %d 行，读取 %d 行，入湖 %d 行。修复或撤回之前，该批次及其后的数据不会共享", c.Period, c.GetDeclared(), c.Read, c.Held)))
	case c.Late && c.Read > 0:
		report.Late += c.Read
		// A provider whose rows are often late is told once a day.
		return p.Tell(ctx, alerts.Late, time.Now().In(platform.Zone).Format(time.DateOnly), fault.Textf(
			"rows that appeared after their period was closed: %d, collected as batch %d", "有 %d 行在所属周期结束后才提交，已补采为第 %d 批次", c.Read, batch))
	case c.Declared != nil:
		return cmp.Or(p.Clear(ctx, alerts.Silence, ""), p.Clear(ctx, alerts.Mismatch, c.Period))
	}
	return nil
}
