package sharing

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/sink"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ErrUnknown answers a digest that no delivery has.
var ErrUnknown = fault.Define(fault.NotFound, "delivery.unknown",
	"no delivery on the ledger has this content: it was changed, or not delivered to you", "链上没有内容与之相同的交付记录：数据已被改动，或不是交付给贵部门的")

// Claim is what a consumer has worked out from the data that it holds.
type Claim struct {
	Delivery string `json:"delivery,omitempty" doc:"By default the newest that has the digest"`
	Digest   string `json:"digest" doc:"A file's digest, encrypted or not; a table's holding; or a row root"`
	Confirm  bool   `json:"confirm,omitempty" doc:"If it is right, also confirm receipt on the ledger"`
}

// Checked is the delivery that some data has been found to be.
type Checked struct {
	Delivery
	Withdrawn []uint64 `json:"withdrawn,omitempty" doc:"Its batches that have been withdrawn since"`
}

// Check compares a digest with the ledger itself, also after the grant has ended.
func (s *Service) Check(ctx context.Context, p access.Principal, in Claim) (Checked, error) {
	if err := mayRead(p); err != nil {
		return Checked{}, err
	} else if in.Digest == "" {
		return Checked{}, fault.ErrRequired.New().At("digest")
	}
	x := s.platform.Index.Reader()
	if in.Delivery == "" {
		found := errors.New("found")
		err := s.platform.Index.Since(index.DeliveriesAttesting(in.Digest), 0, func(item index.Item) error {
			if d := item.GetDelivery(); s.seesDelivery(p, x, d) {
				in.Delivery = d.Id
				return found
			}
			return nil
		})
		if !errors.Is(err, found) {
			return Checked{}, cmp.Or[error](err, ErrUnknown.New())
		}
	}
	view, err := s.Delivery(ctx, p, in.Delivery)
	if err := cmp.Or(err, view.unrecorded()); err != nil {
		return Checked{}, err
	}
	record, err := s.recorded(ctx, in.Delivery)
	if err != nil {
		return Checked{}, err
	} else if record == nil || !rules.Attests(record, in.Digest) {
		return Checked{}, rules.ErrNotAsDelivered.New(in.Delivery)
	}
	if in.Confirm {
		if err := s.checkConsumer(p, view.Grant); err != nil {
			return Checked{}, err
		}
		if view, err = s.confirm(ctx, p, view, in); err != nil {
			return Checked{}, err
		}
	}
	return Checked{view, withdrawn(x, record)}, x.Err
}

func (s *Service) confirm(ctx context.Context, p access.Principal, view Delivery, in Claim) (Delivery, error) {
	if !view.ReceivedAt.IsZero() {
		return view, nil
	}
	_, err := s.platform.Ledger.Do(ctx, p, in, func() (*ledgerpb.Command, error) {
		return &ledgerpb.Command{Body: &ledgerpb.Command_Acknowledge{Acknowledge: &ledgerpb.Acknowledgement{Delivery: in.Delivery, Digest: in.Digest}}}, nil
	})
	if err != nil && !rules.ErrAcknowledged.Is(err) {
		return Delivery{}, err
	}
	return s.Delivery(ctx, p, in.Delivery)
}

// CheckTable is Check for the table that a delivery went to, as the node reads it now. It may be as
// of a later delivery.
func (s *Service) CheckTable(ctx context.Context, p access.Principal, id string, confirm bool) (Checked, error) {
	view, err := s.Delivery(ctx, p, id)
	if err := cmp.Or(err, s.checkConsumer(p, view.Grant)); err != nil {
		return Checked{}, err
	} else if view.Table == "" {
		return Checked{}, ErrOption.New(rules.SharingModes.Label(view.Mode))
	}
	d, err := s.destinations.Get(ctx, p, view.Destination)
	if err != nil {
		return Checked{}, err
	}
	own, err := s.secretsOf(view.Grant)
	if err != nil {
		return Checked{}, err
	}
	claim := Claim{Confirm: confirm}
	err = s.destinations.WithDatabase(ctx, d, func(session *source.Session) error {
		return sink.ReadTable(ctx, session, view.Table, func(held *sink.Held) error {
			record, err := s.recorded(ctx, held.Delivery)
			if err != nil {
				return err
			} else if record.GetGrant() != view.Grant {
				return rules.ErrNotAsDelivered.New(id)
			}
			claim.Delivery = held.Delivery
			claim.Digest, err = held.Holding(ctx, own.holding(), sink.SealOf(own.data(record.Key)))
			return err
		})
	})
	if err != nil {
		return Checked{}, err
	}
	return s.Check(ctx, p, claim)
}

// Salts is what it takes, besides the rows, to work out a delivery's digests again.
type Salts struct {
	Seed       string `json:"seed" doc:"In hex. The salts are the AES-256-CTR key stream under it, from a zero counter: 16 bytes a row"`
	HoldingKey string `json:"holding_key,omitempty" doc:"In hex; for a table"`
	Rows       uint64 `json:"rows"`
	RowRoot    string `json:"row_root"`
}

// Salts gives a delivery's salts to its consumer or an auditor, also after the grant has ended.
func (s *Service) Salts(ctx context.Context, p access.Principal, id string) (Salts, error) {
	view, err := s.Delivery(ctx, p, id)
	if err := cmp.Or(err, p.Require(access.Cataloger, access.Approver, access.Auditor), view.unrecorded()); err != nil {
		return Salts{}, err
	}
	if p.Agency != view.Consumer && !p.Is(access.Auditor) {
		return Salts{}, rules.ErrOtherAgency.New()
	}
	if view.State == Recorded {
		return Salts{}, rules.ErrOtherNode.New()
	}
	own, err := s.secretsOf(view.Grant)
	if err != nil {
		return Salts{}, err
	}
	seed, key := own.seed(id), own.holding()
	salts := Salts{Seed: hex.EncodeToString(seed[:]), Rows: view.Rows, RowRoot: view.RowRoot}
	if view.Holding != "" {
		salts.HoldingKey = hex.EncodeToString(key[:])
	}
	return salts, nil
}
