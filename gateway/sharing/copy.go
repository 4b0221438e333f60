package sharing

import (
	"context"
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Why another node's data cannot be delivered here.
var (
	ErrNoCopy = fault.Define(fault.Conflict, "delivery.no_copy",
		"this node no longer holds that data under the grant's present terms; ask for a new delivery", "本节点已没有该授权现行条件下的这份数据，请重新发起交付")
	ErrNoDivision = fault.Define(fault.Conflict, "grant.no_division",
		"each district gets only its own rows of this entry, and the node %q has no division code yet", "该目录按行政区划回流，而节点 %q 尚未登记区划代码")
)

// Copy is what this node holds of another's data under a grant: rows that the sender has filtered
// and masked, and that an acknowledged transfer brought.
type Copy struct {
	Transfer *ledgerpb.Transfer
	State    *lake.State
}

// Copies keeps the copies.
type Copies interface {
	// Current fetches what the copy lacks of the data that a permit stands for.
	Current(ctx context.Context, p *Permit) (*Copy, error)
	// At gives the copy as it was at a mark, or nil if this node does not hold it.
	At(ctx context.Context, p *Permit, mark *Mark) (*Copy, error)
}

// UseCopies lets the reader give other nodes' data. Call it before the node starts.
func (s *Service) UseCopies(copies Copies) { s.copies = copies }

// MarkOfTransfer gives the batches that a transfer's data is from.
func MarkOfTransfer(t *ledgerpb.Transfer) *Mark {
	return &Mark{First: t.FirstBatch, Last: t.LastBatch, Skipped: t.Skipped}
}

// ExtractOf describes a transfer's extract as the lake wants a batch described.
func ExtractOf(t *ledgerpb.Transfer, number uint64) *ledgerpb.Batch {
	return &ledgerpb.Batch{
		Entry: t.Entry, Number: number, LakeId: t.Id, Mode: t.Extract.Mode, Manifest: t.Extract.Manifest,
		Received: t.Rows, Accepted: t.Rows, Encrypted: true,
	}
}

// Scope is the same on two nodes just when a permit lets through the same rows and values. It is
// made of what the ledger holds, and so gives no filter away.
func (p *Permit) Scope() string {
	terms := p.Grant.Terms
	return lake.Digest([]byte(store.JSON([]any{
		p.Entry.Epoch, view.Columns(p.Live.Items), p.Spec.Items, p.Spec.Masks, p.Spec.Marked, terms.GetFilter().GetNote(), terms.GetImposed().GetNote(), p.backflow,
		p.Resource.GetRewrites(),
	})))
}

// HidesNothing reports whether all rows and items leave, in clear and as they are.
func (p *Permit) HidesNothing() bool {
	return p.showsAll() && len(p.Spec.Filter)+len(p.Spec.Marked) == 0
}

// checkNodes stops a grant between two nodes once either is retired. A provider there could no longer end it.
func (p *Permit) checkNodes(read func(keys ...string) []*ledgerpb.Record) error {
	if p.Consumer.GetNode() == p.Entry.Node {
		return nil
	}
	for _, record := range read(ledgerpb.NodeKey(p.Entry.Node), ledgerpb.NodeKey(p.Consumer.GetNode())) {
		if node := record.GetNode(); node.GetRetired() {
			return rules.ErrNode.New(node.Id)
		}
	}
	return nil
}

// readBackflow keeps a district to its own rows of an entry that is returned by division code.
func (p *Permit) readBackflow(mark *ledgerpb.Record, read func(key string) *ledgerpb.Record) error {
	node := rules.ReturnedTo(mark.GetBackflow(), p.Entry, p.Consumer, read)
	if p.backflowRevision = mark.GetRevision() + p.revisions[ledgerpb.NodeKey(p.Consumer.GetNode())]; node == nil {
		return nil
	} else if node.Division == "" {
		return ErrNoDivision.New(node.Name)
	}
	p.backflow = []view.Condition{{Item: mark.GetBackflow().Item, Op: "starts", Values: []string{node.Division}}}
	return nil
}

// ReadOnward opens the rows for another node, which holds an earlier transfer of the same scope, or nil.
func (s *Service) ReadOnward(ctx context.Context, permit *Permit, held *ledgerpb.Transfer) (*Reader, error) {
	reading := Reading{Identify: true, onward: true, attachments: permit.Grant.Mode == rules.DeliverFile && permit.showsAll()}
	if held != nil {
		v, err := s.compile(permit, reading)
		if err != nil {
			return nil, err
		}
		reading.Since = MarkOfTransfer(held)
		reading.Since.View = v.Digest
	}
	return s.Read(ctx, permit, reading)
}

// Carries reports whether rows that were opened for another node have attachments that go with them.
func (r *Reader) Carries() bool {
	return r.reading.attachments && slices.ContainsFunc(r.state.Records, func(b *ledgerpb.Batch) bool { return b.Attachments > 0 })
}

// Pack writes those rows with their attachments.
func (r *Reader) Pack(ctx context.Context, to *lake.Writer) error {
	packer := to.Packer(r.permit.ResourceRevision)
	var shown lake.Row
	err := r.withFiles(ctx, func(row *lake.Row, files []lake.Attachment) error {
		if row.Op == lake.Delete {
			shown.Op, shown.Values = lake.Delete, r.view.ShowKey(shown.Values[:0], row.Values)
		} else {
			shown.Op, shown.Values = lake.Put, r.view.Show(shown.Values[:0], row.Values)
		}
		return packer.Write(ctx, shown, files)
	})
	if err != nil {
		return err
	}
	return packer.Flush(ctx)
}

// Stored opens the batches that make up an entry's data, and gives their mark.
func (s *Service) Stored(ctx context.Context, permit *Permit) ([]*ledgerpb.Batch, Mark, error) {
	state, err := (&Reader{service: s, permit: permit}).open(ctx)
	if err != nil {
		return nil, Mark{}, err
	}
	return state.Records, markOf(state.Records, ""), nil
}

// BatchesOf reads the records of a mark's batches from the ledger.
func (s *Service) BatchesOf(ctx context.Context, code string, mark *Mark) ([]*ledgerpb.Batch, error) {
	batches, err := s.batches(ctx, code, mark.First, mark.Last)
	return slices.DeleteFunc(batches, func(b *ledgerpb.Batch) bool { return !mark.Has(b.Number) }), err
}

// heldColumns are those of the rows as this node holds them. In a copy, masked items are text, and
// an opaque key stands for one that is not shown.
func (p *Permit) heldColumns() (lake.Columns, error) {
	columns := view.Columns(p.Live.Items)
	if !p.Elsewhere {
		return columns, nil
	}
	sent, err := view.Compile(columns, view.Spec{Items: p.Spec.Items, Masks: p.Spec.Masks, Identify: true}, nil)
	if err != nil {
		return nil, err
	}
	return sent.Columns, nil
}

// compileCopy leaves filters, masks and the hidden mark to the sender, but its digest changes when they do.
func (s *Service) compileCopy(permit *Permit, spec view.Spec) (*view.View, error) {
	columns, err := permit.heldColumns()
	if err != nil {
		return nil, err
	}
	spec.Filter, spec.Masks, spec.Marked = nil, nil, nil
	v, err := view.Compile(columns, spec, s.secretsIn(permit).view())
	if err == nil {
		v.Digest = lake.Digest([]byte(v.Digest + permit.Scope()))
	}
	return v, err
}

// openCopy returns the provider's batches that the copy is from.
func (r *Reader) openCopy(ctx context.Context) (batches []*ledgerpb.Batch, err error) {
	var held *Copy
	if until := r.reading.Until; until != nil {
		held, err = r.service.copies.At(ctx, r.permit, until)
	} else {
		held, err = r.service.copies.Current(ctx, r.permit)
	}
	if err != nil {
		return nil, err
	} else if held == nil {
		return nil, ErrNoCopy.New()
	}
	r.transfer, r.state = held.Transfer, held.State
	batches, err = r.service.BatchesOf(ctx, r.permit.Entry.Code, MarkOfTransfer(held.Transfer))
	for _, batch := range batches {
		if batch.WithdrawnAt != 0 {
			return nil, rules.ErrWithdrawn.New(batch.Number)
		}
	}
	return batches, err
}

// earlierState opens the data that the consumer was given, or nil if changes cannot lead from it.
func (r *Reader) earlierState(ctx context.Context, given []*ledgerpb.Batch) (*lake.State, error) {
	if !r.permit.Elsewhere {
		return r.service.platform.Lake.Common().State(ctx, given)
	}
	held, err := r.service.copies.At(ctx, r.permit, r.reading.Since)
	if held == nil || (held.Transfer.Extract == nil) != (r.transfer.Extract == nil) {
		return nil, err
	}
	return held.State, err
}
