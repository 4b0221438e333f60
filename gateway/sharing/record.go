package sharing

import (
	"context"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Send passes every row to write, and returns the delivery's record, to which the caller adds its
// format. If write cannot carry a value as it is, it changes the value to what it does carry, and
// the row root covers that. Nothing may reach the consumer until Record has succeeded.
func (r *Reader) Send(ctx context.Context, id string, write func(*lake.Row) error) (*ledgerpb.Delivery, error) {
	record := &ledgerpb.Delivery{
		Id: id, Grant: r.permit.Grant.Id, GrantRevision: r.permit.Revision, Changes: !r.Whole, SetAside: r.SetAside,
		FirstBatch: r.Mark.First, LastBatch: r.Mark.Last, Skipped: r.Mark.Skipped, View: r.Mark.View, Transfer: r.transfer.GetId(),
		Watermark: r.service.watermark(r.permit, r.reading).Digest(),
	}
	tree := lake.Tree{Algorithm: r.service.platform.Lake.Algorithm()}
	salts := lake.NewSalts(r.service.secretsIn(r.permit).seed(id))
	work := []func(*lake.Row){func(row *lake.Row) { tree.Add(&lake.Row{Values: row.Values, Op: row.Op, Salt: salts.Next()}) }}
	var holding lake.Holding
	if r.holding != nil {
		if holding = *r.holding; r.Whole || !r.Columns.Keyed() {
			work = append(work, func(row *lake.Row) { holding.Add(row.Values) })
		}
	}
	hashing := newSideline(work)
	defer hashing.wait()
	for row, err := range r.Rows(ctx) {
		if err == nil {
			err = write(row)
		}
		if err != nil {
			return nil, err
		}
		if hashing.add(row); row.Op == lake.Delete {
			record.Deleted++
		}
	}
	hashing.start()
	hashing.wait()
	if record.Rows, record.RowRoot = tree.Rows(), tree.Root(); r.holding != nil {
		record.Holding, record.Held = holding.Digest(), holding.Rows
	}
	return record, nil
}

// A sideline's block ends at so many rows, or bytes of text.
const (
	sidelineRows  = 2048
	sidelineBytes = 4 << 20
)

// sideline does work on one block of rows, each kind on its own goroutine, while the next block fills.
type sideline struct {
	work          []func(*lake.Row)
	filling, busy sidelineBlock
	running       sync.WaitGroup
}

type sidelineBlock struct {
	rows   []lake.Row
	values []lake.Value
	size   int
}

func newSideline(work []func(*lake.Row)) *sideline { return &sideline{work: work} }

func (s *sideline) add(row *lake.Row) {
	b := &s.filling
	b.values = append(b.values, row.Values...)
	b.rows = append(b.rows, lake.Row{Op: row.Op, Values: b.values[len(b.values)-len(row.Values):]})
	for i := range row.Values {
		b.size += len(row.Values[i].Text)
	}
	if len(b.rows) == sidelineRows || b.size >= sidelineBytes {
		s.start()
	}
}

func (s *sideline) start() {
	s.wait()
	s.busy, s.filling = s.filling, sidelineBlock{rows: s.busy.rows[:0], values: s.busy.values[:0]}
	for _, work := range s.work {
		s.running.Go(func() {
			for i := range s.busy.rows {
				work(&s.busy.rows[i])
			}
		})
	}
}

func (s *sideline) wait() { s.running.Wait() }

// Record puts a delivery on the ledger, whose rules check the grant once more. The same record may
// be given again.
func (s *Service) Record(ctx context.Context, who access.Principal, record *ledgerpb.Delivery) error {
	_, err := s.platform.Ledger.Do(ledger.WithKey(ctx, "\x00"+BlobName(record.Id)), who, record, func() (*ledgerpb.Command, error) {
		return &ledgerpb.Command{Body: &ledgerpb.Command_RecordDelivery{RecordDelivery: proto.CloneOf(record)}}, nil
	})
	return err
}

// recorded reads a delivery from the ledger itself, and gives nil if it has none.
func (s *Service) recorded(ctx context.Context, id string) (*ledgerpb.Delivery, error) {
	if id == "" {
		return nil, nil
	}
	records, err := s.platform.Ledger.Read(ctx, ledgerpb.DeliveryKey(id))
	if err != nil {
		return nil, err
	}
	return records[0].GetDelivery(), nil
}
