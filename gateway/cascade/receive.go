package cascade

import (
	"context"
	"io"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/wait"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/proto/nodepb"
)

// A broken stream is taken up again, at the byte where it broke, until it has made no progress for
// as long as patience. After that the file starts afresh with the next attempt.
const (
	patience = time.Minute
	pause    = 250 * time.Millisecond
)

// ErrOffer refuses a transfer other than the one that was asked for.
var ErrOffer = fault.Define(fault.Conflict, "transfer.unfit",
	"the node %q offered a transfer that the ledger does not have for this grant and its present data", "节点 %q 提供的传输与链上该授权及其现有数据不符")

// pull has the provider's node record a transfer, stores what it carries, and acknowledges it.
func (s *Service) pull(ctx context.Context, permit *sharing.Permit, folder *lake.Lake, held string) (*ledgerpb.Transfer, error) {
	height, err := s.platform.Ledger.Conn().Height(ctx)
	if err != nil {
		return nil, err
	}
	var offer *nodepb.OfferReply
	err = s.peers.Ask(ctx, permit.Entry.Node, func(c nodepb.Client) (err error) {
		offer, err = c.Offer(ctx, &nodepb.OfferRequest{Grant: permit.Grant.Id, Held: held, Height: height})
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := s.platform.Ledger.Reach(ctx, offer.Height); err != nil {
		return nil, err
	}
	t, err := s.recorded(ctx, offer.Transfer)
	if err != nil {
		return nil, err
	} else if !current(t, permit) || t.Since != "" && t.Since != held {
		return nil, ErrOffer.New(permit.Entry.Node)
	}
	batches, err := s.carried(ctx, t)
	if err != nil {
		return nil, err
	}
	earlier, err := s.superseded(ctx, t)
	if err != nil {
		return nil, err
	}
	for _, batch := range batches {
		err := folder.Receive(ctx, batch, earlier, func(names []string, to io.Writer) error {
			return s.fetch(ctx, t.Sender, &nodepb.FetchRequest{Transfer: t.Id, Batch: batch.Number, Files: names}, to)
		})
		if err != nil {
			return nil, err
		}
	}
	receipt := &ledgerpb.ReceiveTransfer{Id: t.Id, Digest: digestOf(batches...)}
	if err := s.write(ctx, &ledgerpb.Command{Body: &ledgerpb.Command_ReceiveTransfer{ReceiveTransfer: receipt}}); err != nil && !rules.ErrAcknowledged.Is(err) {
		return nil, err
	}
	return t, nil
}

// carried gives the ledger's records of the batches in a transfer.
func (s *Service) carried(ctx context.Context, t *ledgerpb.Transfer) ([]*ledgerpb.Batch, error) {
	if t.Extract != nil {
		return []*ledgerpb.Batch{sharing.ExtractOf(t, 0)}, nil
	}
	return s.sharing.BatchesOf(ctx, t.Entry, sharing.MarkOfTransfer(t))
}

// superseded gives the extracts of the copy that a transfer of all rows takes the place of.
func (s *Service) superseded(ctx context.Context, t *ledgerpb.Transfer) ([]*ledgerpb.Batch, error) {
	h, err := s.findHeld(ctx, t.Grant, "")
	if err != nil || h.transfer == "" || t.Since != "" {
		return nil, err
	}
	batches, err := s.extracts(ctx, t.Grant, h)
	if sharing.ErrNoCopy.Is(err) { // it is of stored files
		return nil, nil
	}
	return batches, err
}

func (s *Service) fetch(ctx context.Context, node string, in *nodepb.FetchRequest, to io.Writer) error {
	for progress := time.Now(); ; {
		arrived := counter{to: to}
		err := s.peers.Ask(ctx, node, func(c nodepb.Client) error { return c.Fetch(ctx, in, &arrived) })
		if in.Offset += arrived.bytes; arrived.bytes > 0 {
			progress = time.Now()
		}
		if err == nil || !passing(err) || time.Since(progress) > patience || !wait.For(ctx, pause) {
			return err
		}
	}
}

// passing reports trouble that waiting may mend.
func passing(err error) bool { return fault.From(err).Kind == fault.Unavailable }

type counter struct {
	to    io.Writer
	bytes int64
}

func (c *counter) Write(p []byte) (int, error) {
	n, err := c.to.Write(p)
	c.bytes += int64(n)
	return n, err
}
