package sharing

import (
	"context"
	"encoding/json"

	"github.com/riverqueue/river"
	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

const (
	queue    = "deliveries"
	workers  = 4
	attempts = 6 // over about a quarter of an hour
)

type prepareArgs struct {
	ID string `json:"id"`
}

func (prepareArgs) Kind() string { return "delivery.prepare" }

func (prepareArgs) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: queue, MaxAttempts: attempts}
}

// prepare takes a request to ready or failed. Trouble that may pass is left to a later attempt.
func (s *Service) prepare(ctx context.Context, job *river.Job[prepareArgs]) error {
	r, err := s.request(ctx, job.Args.ID)
	if err != nil || r.state != Preparing {
		return err
	}
	if err = s.deliver(ctx, r); err == nil {
		if err := s.settle(ctx, r.id, Ready, nil); err != nil {
			return err
		}
		return s.sweep(ctx, "WHERE grant_id = $1", r.grant)
	}
	problem := fault.From(err)
	if passing := problem.Kind == fault.Overloaded || problem.Kind >= fault.Internal; ctx.Err() != nil || passing && job.Attempt < job.MaxAttempts {
		return err
	}
	s.platform.Log.Warn("delivery failed", "delivery", r.id, "grant", r.grant, "error", err)
	if err := s.settle(ctx, r.id, Failed, problem); err != nil {
		return err
	}
	return s.platform.Lake.RemoveBlob(ctx, BlobName(r.id))
}

// deliver seals the file, stores its record, and only then sends that to the ledger. A crash before
// the record is stored starts afresh. After it, the first transaction may yet commit, so the file
// is never written again and the same record is sent under the same key.
func (s *Service) deliver(ctx context.Context, r request) error {
	if r.record == nil {
		record, err := s.writeFile(ctx, r)
		if err != nil {
			return err
		}
		if r.record, err = proto.Marshal(record); err != nil {
			return err
		}
		if _, err := s.platform.DB.ExecContext(ctx, "UPDATE delivery_requests SET record = $1 WHERE id = $2", r.record, r.id); err != nil {
			return err
		}
	}
	_, err := s.platform.Ledger.Do(ledger.WithKey(ctx, "\x00"+BlobName(r.id)), r.who, r.record, func() (*ledgerpb.Command, error) {
		record := new(ledgerpb.Delivery)
		return &ledgerpb.Command{Body: &ledgerpb.Command_RecordDelivery{RecordDelivery: record}}, proto.Unmarshal(r.record, record)
	})
	return err
}

func (s *Service) settle(ctx context.Context, id, state string, problem *fault.Error) error {
	encoded, err := json.Marshal(problem)
	if err != nil {
		return err
	}
	_, err = s.platform.DB.ExecContext(ctx, "UPDATE delivery_requests SET state = $1, problem = $2 WHERE id = $3", state, string(encoded), id)
	return err
}
