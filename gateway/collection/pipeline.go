package collection

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/quality"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// source is one kind of place that rows come from. All kinds share what follows: checking, the
// lake, the ledger and recovery.
type source interface {
	// open starts reading a run's rows. After a crash it is called again, and starts over.
	open(ctx context.Context, r *run, p *plan) (feed, error)
	// release acknowledges a run that has ended, well or badly. It may be called more than once.
	release(ctx context.Context, r *run) error
}

// feed is the rows of one run.
type feed interface {
	// next returns a row with a value for each item, or io.EOF. It may reuse the row's Values.
	next() (lake.Row, error)
	// flaw is what the feed itself found wrong with that row, or nil.
	flaw() *fault.Error
	// place says where the provider finds a value, such as "Sheet1!C7", or for -1 the row.
	place(line int64, item int) string
	percent() int
	// remarks lists what was skipped or assumed so far.
	remarks() []tabular.Note
	// complete adds what else the batch should hold, once every row has passed.
	complete(ctx context.Context, batch *lake.Writer) error
	close()
}

// plan is what a run's rows are checked against: the entry as it is published when the run begins.
type plan struct {
	task    *ledgerpb.Task
	agency  string
	version uint32
	content *ledgerpb.Content
	typed   []bool
	plain   bool // its files need no encryption
}

func (s *Service) planFor(r *run) (*plan, error) {
	x := s.Index.Reader()
	task, entry := x.Record(ledgerpb.TaskKey(r.Task)).GetTask(), x.Record(ledgerpb.EntryKey(r.Entry)).GetEntry()
	content := x.Content(r.Entry, entry.GetLive())
	p := &plan{task, entry.GetAgency(), entry.GetLive().GetNumber(), content, typedItems(content.GetItems()), false}
	p.plain = !rules.NormsOf(s.NodeID, x.Record).MustEncrypt(content)
	switch {
	case x.Err != nil:
		return nil, x.Err
	case task == nil || content == nil:
		return nil, fault.ErrNotFound.New(rules.TaskNoun, r.Task)
	}
	return p, rules.CheckCollectable(task, entry)
}

// collect reads, checks and stores a run's rows, and returns the record for the ledger. It fills
// in the run's report whether or not it succeeds.
func (s *Service) collect(ctx context.Context, r *run) (*ledgerpb.Batch, error) {
	p, err := s.planFor(r)
	if err != nil {
		return nil, err
	}
	checker, err := s.checker(ctx, p)
	if err != nil {
		return nil, err
	}
	barred, err := s.Barred(ctx, r.Entry)
	if err != nil {
		return nil, err
	}
	rows, err := s.sources[r.source].open(ctx, r, p)
	if err != nil {
		return nil, err
	}
	defer rows.close()
	defer func() { r.Report.Notes = rows.remarks() }()

	w, err := s.Lake.Create(ctx, lake.Spec{
		ID: r.lakeID(), Entry: r.Entry, Mode: p.task.Mode, Columns: columnsOf(p.content.Items), Plain: p.plain, Algorithm: s.Lake.Algorithm(),
	})
	if err != nil {
		return nil, err
	}
	defer w.Close()
	w.Quick, w.Barred = true, barred.In(columnsOf(p.content.Items))
	if err := s.pass(ctx, r, checker, rows, w); err != nil {
		return nil, err
	}
	if err := rows.complete(ctx, w); err != nil {
		return nil, err
	}
	batch, err := w.Commit(ctx)
	if err != nil {
		return nil, err
	}
	r.Report.Repeated = batch.Repeated
	if p.task.Mode == rules.ModeAppend && batch.Columns.Keyed() {
		if err := s.refuseExistingKeys(ctx, r, rows, batch); err != nil {
			return nil, err
		}
	}
	record := batch.Record()
	record.Task, record.Version = r.Task, p.version
	if declared := r.Input.declared(); declared != nil {
		record.Reconciliation = &ledgerpb.Reconciliation{Kind: r.source, Period: r.ID, Declared: declared, Read: uint64(r.Rows), Held: batch.Stored()}
		record.Reconciliation.Result = rules.Reconcile(record.Reconciliation)
	}
	return record, s.assess(ctx, record, checker, &batch.Repeated, r.StartedAt)
}

const (
	progressRows  = 4096
	progressEvery = 500 * time.Millisecond
)

// pass moves rows from the feed to the lake. Unless the run sets bad rows aside, it only checks after
// the first of them, so that the provider learns of the other problems too.
func (s *Service) pass(ctx context.Context, r *run, checker *quality.Checker, rows feed, w *lake.Writer) error {
	saved := time.Now()
	var row lake.Row
	for {
		var err error
		if row, err = rows.next(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		r.Rows++
		if problems := checker.Check(&row, rows.flaw()); problems != nil {
			r.Report.BadRows++
			for i := 0; i < len(problems) && len(r.Report.Problems) < MaxProblems; i++ {
				// An expression may use an item for which the file has no cell.
				if p := problems[i]; p.Item >= 0 && (p.Rule.Kind != quality.Expression || !row.Values[p.Item].Null) {
					p.Fault.Field = rows.place(row.Line, p.Item)
				}
				r.Report.add(problems[i].Fault)
			}
		}
		if r.Report.BadRows == 0 || r.Input.SetAside {
			if err := w.Write(ctx, row); err != nil {
				return err
			}
		}
		if r.Rows%progressRows == 0 && time.Since(saved) > progressEvery {
			r.Percent, saved = rows.percent(), time.Now()
			if err := s.saveProgress(ctx, r); err != nil {
				return err
			}
		}
	}
	if r.Input.SetAside {
		return nil
	}
	return r.Report.refusal()
}

func (s *Service) refuseExistingKeys(ctx context.Context, r *run, rows feed, batch *lake.Batch) error {
	records, err := s.CurrentBatches(ctx, r.Entry)
	if err != nil {
		return err
	}
	state, err := s.Lake.State(ctx, records)
	if err != nil {
		return err
	}
	// These rows are in the files already and cannot be set aside, so any of them refuses the batch.
	var refuse bool
	for row, err := range state.Collisions(ctx, batch) {
		if err != nil {
			return err
		}
		var place string
		var names, values []string
		for i, column := range batch.Columns {
			if column.Key {
				place = cmp.Or(place, rows.place(row.Line, i))
				names, values = append(names, column.Name), append(values, quality.Excerpt(row.Values[i].Text))
			}
		}
		refuse = true
		r.Report.BadRows++
		r.Report.add(ErrKeyExists.New(row.Line, strings.Join(names, ", "), strings.Join(values, ", ")).At(place))
	}
	if !refuse {
		return nil
	}
	return r.Report.refusal()
}
