package sharing

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Mark says exactly what a consumer was given: the data that some batches left behind, in one view.
type Mark struct {
	First uint64 `json:"first"`
	Last  uint64 `json:"last"`
	// Skipped are the batches between the two that had been withdrawn.
	Skipped []uint64 `json:"skipped,omitempty"`
	View    string   `json:"view"`
}

// MarkOf gives the mark of a delivery, and nil for none.
func MarkOf(d *ledgerpb.Delivery) *Mark {
	if d == nil {
		return nil
	}
	return &Mark{d.FirstBatch, d.LastBatch, d.Skipped, d.View}
}

// Has reports whether a batch is among those marked.
func (m *Mark) Has(batch uint64) bool {
	return m != nil && m.First <= batch && batch <= m.Last && !slices.Contains(m.Skipped, batch)
}

// Reading says which rows a Reader gives.
type Reading struct {
	// Since asks for only what has changed. All rows come if it is nil, or if changes cannot lead from it.
	Since *Mark
	// Until asks for the data as it was at an earlier mark.
	Until *Mark
	// Identify adds an opaque key where the consumer does not get the entry's own. Changes need a key.
	Identify bool
	// Watermark adds the declared column, unless the provider has waived it.
	Watermark bool

	onward      bool // for an extract, of which nothing leaves before all of it is written
	table       *tableReading
	attachments bool // a row whose files have changed counts as changed
}

// tableReading keeps a digest of all that a consumer's table holds.
type tableReading struct {
	sealed []string
	held   *ledgerpb.Delivery // the delivery that Since marks
}

// Reader is the only way from the lake to a consumer. It gives an entry's rows in their standard
// spelling, checked against the ledger's digests and cut down to what a grant lets through.
type Reader struct {
	Columns lake.Columns
	// Whole is true if all rows come, so that the consumer drops what it held before.
	Whole bool
	// Mark is what the consumer holds after these rows.
	Mark Mark
	// SetAside counts the rows that failed their checks, in the batches that are new to the consumer.
	SetAside uint64

	service  *Service
	permit   *Permit
	reading  Reading
	view     *view.View
	state    *lake.State
	changes  *lake.Changes
	transfer *ledgerpb.Transfer // that brought another node's data
	holding  *lake.Holding      // counts the changes already, if they have a key
}

// Read opens a grant's data. It checks all rows of the batches that are new to the consumer, so
// damage is found before the first row.
func (s *Service) Read(ctx context.Context, permit *Permit, reading Reading) (*Reader, error) {
	if rules.Tests(permit.Grant.Mode) {
		return nil, rules.ErrNoRows.New(permit.Grant.Id)
	} else if err := permit.CheckAttached(); err != nil {
		return nil, err
	}
	r := &Reader{service: s, permit: permit, reading: reading, Whole: true}
	columns, err := permit.heldColumns()
	if err != nil {
		return nil, err
	}
	if r.view, err = s.compile(permit, reading); err != nil {
		return nil, err
	}
	var records []*ledgerpb.Batch
	if permit.Elsewhere {
		records, err = r.openCopy(ctx)
	} else if r.state, err = r.open(ctx); err == nil {
		records = r.state.Records
	}
	if err != nil {
		return nil, err
	}
	if len(records) > 0 && !slices.EqualFunc(columns, r.state.Columns, func(a, b lake.Column) bool { return a.Name == b.Name }) {
		return nil, fmt.Errorf("the batches of %s do not have its items", permit.Entry.Code)
	}
	r.Columns, r.Mark = r.view.Columns, markOf(records, r.view.Digest)
	if reading.table != nil {
		r.holding = lake.NewHolding(s.secretsIn(permit).holding(), r.Columns)
	}
	switch {
	case reading.Since == nil && len(records) == 0:
		return nil, ErrNoData.New(permit.Entry.Code)
	case reading.Since != nil && reading.Since.View == r.Mark.View && r.Columns.Keyed() == columns.Keyed():
		if err := r.compare(ctx); err != nil {
			return nil, err
		}
	}
	if !r.Whole {
		records = slices.DeleteFunc(slices.Clone(records), func(b *ledgerpb.Batch) bool { return reading.Since.Has(b.Number) })
	}
	for _, batch := range records {
		r.SetAside += batch.SetAside
	}
	if permit.Elsewhere || reading.onward { // a copy was checked as it came, and every row is as it is read
		return r, nil
	}
	return r, s.checkFiles(ctx, records)
}

func (s *Service) compile(permit *Permit, reading Reading) (*view.View, error) {
	spec := permit.Spec
	spec.Watermark = s.watermark(permit, reading)
	if spec.Identify = reading.Identify; reading.table != nil {
		spec.Sealed = reading.table.sealed
	}
	if permit.Elsewhere {
		return s.compileCopy(permit, spec)
	}
	return s.View(permit, view.Columns(permit.Live.Items), spec)
}

func (r *Reader) open(ctx context.Context) (*lake.State, error) {
	first, last, until := r.permit.Resource.BaseBatch, r.permit.Resource.LastBatch, r.reading.Until
	if until != nil {
		first, last = until.First, until.Last
	}
	batches, err := r.service.batches(ctx, r.permit.Entry.Code, first, last)
	if err != nil {
		return nil, err
	}
	for _, batch := range batches {
		if batch.Epoch != r.permit.Entry.Epoch {
			return nil, rules.ErrReplaced.New(batch.Number, r.permit.Resource.BaseBatch)
		} else if batch.WithdrawnAt != 0 && until.Has(batch.Number) {
			return nil, rules.ErrWithdrawn.New(batch.Number)
		}
	}
	return r.service.platform.Lake.Common().State(ctx, batches)
}

func (s *Service) batches(ctx context.Context, code string, first, last uint64) ([]*ledgerpb.Batch, error) {
	if first == 0 {
		return nil, nil
	}
	return s.platform.Batches(ctx, code, first, last)
}

func markOf(records []*ledgerpb.Batch, view string) Mark {
	m := Mark{View: view}
	for _, batch := range records {
		if m.First == 0 {
			m.First, m.Last = batch.Number, batch.Number
		}
		for m.Last++; m.Last < batch.Number; m.Last++ {
			m.Skipped = append(m.Skipped, m.Last)
		}
		m.Last = batch.Number
	}
	return m
}

// compare finds the changes since the reading's mark, or leaves the reader whole.
func (r *Reader) compare(ctx context.Context) error {
	since := r.reading.Since
	batches, err := r.service.batches(ctx, r.permit.Entry.Code, since.First, since.Last)
	if err != nil {
		return err
	}
	var given []*ledgerpb.Batch
	for _, batch := range batches {
		if batch.Epoch != r.permit.Entry.Epoch || batch.DiscardedAt != 0 {
			return nil
		}
		if batch = proto.CloneOf(batch); since.Has(batch.Number) {
			batch.WithdrawnAt, given = 0, append(given, batch) // the consumer still has its rows
		}
	}
	earlier, err := r.earlierState(ctx, given)
	if earlier == nil {
		return err
	}
	holding := r.holding
	if holding != nil {
		holding = new(*r.holding)
		if err := holding.Resume(r.reading.table.held.Holding, r.reading.table.held.Held); err != nil {
			return err
		}
	}
	files := map[bool]*lake.Attachments{}
	for old, state := range map[bool]*lake.State{true: earlier, false: r.state} {
		if r.reading.attachments && err == nil {
			files[old], err = r.attachmentsOf(ctx, state)
		}
	}
	if err != nil {
		return err
	}
	var shown []lake.Value
	withFiles := append(slices.Clip(r.Columns), lake.Column{Type: lake.Text})
	r.changes, err = r.state.Since(ctx, earlier, lake.Sight{Columns: withFiles, Of: func(row *lake.Row, old bool) []lake.Value {
		if !r.view.Keep(row.Values) {
			return nil
		}
		if shown = r.view.Show(shown[:0], row.Values); holding != nil && old {
			holding.Remove(shown)
		} else if holding != nil {
			holding.Add(shown)
		}
		shown = append(shown, lake.Value{Text: describeFiles(files[old], row)})
		return shown
	}})
	if r.changes != nil {
		r.Whole, r.holding = false, holding
	}
	return err
}

// checkFiles checks every byte of some batches' rows, whether or not it would be read. An attachment
// is checked as it is copied.
func (s *Service) checkFiles(ctx context.Context, batches []*ledgerpb.Batch) error {
	for _, batch := range batches {
		stored, err := s.platform.Lake.Batch(ctx, batch)
		if err != nil {
			return err
		}
		if err := stored.CheckForRows(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Unchanged reports whether the consumer holds this very data already.
func (r *Reader) Unchanged() bool {
	since := r.reading.Since
	return !r.Whole && since.First == r.Mark.First && since.Last == r.Mark.Last && slices.Equal(since.Skipped, r.Mark.Skipped)
}

// Rows streams the rows, the same ones in the same order each time. Each is a Put, or a Delete that
// has only its key. A row and its Values are reused after the loop's turn; their text is not.
func (r *Reader) Rows(ctx context.Context) iter.Seq2[*lake.Row, error] {
	return func(yield func(*lake.Row, error) bool) {
		var shown lake.Row
		for row, err := range r.stored(ctx) {
			switch {
			case err != nil:
				yield(nil, err)
				return
			case row.Op == lake.Delete:
				shown.Op, shown.Values = lake.Delete, r.view.ShowKey(shown.Values[:0], row.Values)
			case r.view.Keep(row.Values):
				shown.Op, shown.Values = lake.Put, r.view.Show(shown.Values[:0], row.Values)
			default:
				continue
			}
			if !yield(&shown, nil) {
				return
			}
		}
	}
}

// Extract writes the rows as a batch for another node.
func (r *Reader) Extract(ctx context.Context, w *lake.Writer) error {
	if r.Whole {
		return w.Extract(ctx, r.state, r.view.Projection())
	}
	for row, err := range r.Rows(ctx) {
		if err == nil {
			err = w.Write(ctx, lake.Row{Values: row.Values, Op: row.Op})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// stored streams the rows as the lake has them, before the view.
func (r *Reader) stored(ctx context.Context) iter.Seq2[*lake.Row, error] {
	if r.Whole {
		return r.state.Rows(ctx)
	}
	return r.changes.Rows(ctx)
}
