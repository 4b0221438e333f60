package cascade

import (
	"cmp"
	"context"
	"io"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/proto/nodepb"
)

// ErrNoGrant refuses a node that asks for what none of its agencies was granted.
var ErrNoGrant = fault.Define(fault.Forbidden, "transfer.no_grant",
	"no agency of the node %q has such a grant for this node's data", "节点 %q 的部门对本节点的数据没有该项授权")

// exchange answers other nodes.
type exchange struct{ *Service }

func (e exchange) Status(ctx context.Context, _ *nodepb.StatusRequest) (*nodepb.StatusReply, error) {
	_, err := e.peers.Caller(ctx)
	return &nodepb.StatusReply{Height: e.platform.Index.Head().Height}, err
}

// admit refuses a caller that is not the node of a grant's consumer.
func (e exchange) admit(ctx context.Context, id string, height uint64) error {
	caller, err := e.peers.Caller(ctx)
	if err != nil {
		return err
	}
	if err := e.platform.Ledger.Reach(ctx, height); err != nil {
		return err
	}
	x := e.platform.Index.Reader()
	grant := x.Record(ledgerpb.GrantKey(id)).GetGrant()
	if e.nodeOf(grant.GetConsumer()) != caller || x.Record(ledgerpb.EntryKey(grant.Entry)).GetEntry().GetNode() != e.platform.NodeID {
		return cmp.Or[error](x.Err, ErrNoGrant.New(caller))
	}
	return nil
}

// permit reads a grant from the ledger. One that gives only answers never gives all rows at once.
func (s *Service) permit(ctx context.Context, grant string) (*sharing.Permit, error) {
	p, err := s.sharing.Permit(ctx, sharing.Use{Grant: grant, Who: access.Node})
	if err != nil {
		return nil, err
	} else if !rules.Copied(p.Grant.Mode) {
		return nil, sharing.ErrMode.New(grant, rules.SharingModes.Label(p.Grant.Mode))
	}
	return p, p.CheckAttached()
}

func (e exchange) Call(ctx context.Context, in *nodepb.CallRequest) (*nodepb.CallReply, error) {
	if err := e.admit(ctx, in.Grant, in.Height); err != nil {
		return nil, err
	}
	return e.serving.Relayed(ctx, in)
}

func (e exchange) Offer(ctx context.Context, in *nodepb.OfferRequest) (*nodepb.OfferReply, error) {
	if err := e.admit(ctx, in.Grant, in.Height); err != nil {
		return nil, err
	}
	id, err := e.offer(ctx, in.Grant, in.Held)
	return &nodepb.OfferReply{Transfer: id, Height: e.platform.Index.Head().Height}, err
}

// Fetch checks the grant again for each stream, and stops when the grant does.
func (e exchange) Fetch(ctx context.Context, in *nodepb.FetchRequest, to io.Writer) error {
	t, err := e.recorded(ctx, in.Transfer)
	if err := cmp.Or(err, e.admit(ctx, t.GetGrant(), 0)); err != nil {
		return err
	}
	permit, err := e.permit(ctx, t.Grant)
	if err != nil {
		return err
	} else if permit.Scope() != t.Scope {
		return sharing.ErrChanged.New(t.Grant)
	}
	ctx, stop := e.sharing.Watch(ctx, permit)
	defer stop()
	from, batch, err := e.part(ctx, permit, t, in.Batch)
	if err != nil {
		return err
	}
	err = from.Send(ctx, batch, in.Files, in.Offset, to)
	if lake.ErrDamaged.Is(err) && t.Extract != nil { // the next offer makes it again
		return cmp.Or(from.Remove(ctx, batch.LakeId), err)
	}
	return sharing.CauseOf(ctx, err)
}

// part finds one of the batches that a transfer carries, and the lake that has it.
func (e exchange) part(ctx context.Context, permit *sharing.Permit, t *ledgerpb.Transfer, number uint64) (*lake.Lake, *ledgerpb.Batch, error) {
	if t.Extract != nil {
		folder, err := e.platform.Lake.Transfers(t.Grant)
		return folder, sharing.ExtractOf(t, 0), err
	}
	if !permit.HidesNothing() || number == 0 || !sharing.MarkOfTransfer(t).Has(number) {
		return nil, nil, fault.ErrNotFound.New(rules.TransferNoun, t.Id)
	}
	batches, err := e.platform.Batches(ctx, t.Entry, number, number)
	if err != nil {
		return nil, nil, err
	} else if batches[0].WithdrawnAt != 0 {
		return nil, nil, rules.ErrWithdrawn.New(number)
	}
	return e.platform.Lake, batches[0], nil
}
