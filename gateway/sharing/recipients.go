package sharing

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Recipient is a grant under which some batch's data has left.
type Recipient struct {
	Agency string `json:"agency"`
	Grant  string `json:"grant"`
	// Deliveries has the first few that were made from the batch. The interface mode has none.
	Deliveries []string `json:"deliveries,omitempty"`
}

const namedDeliveries = 10

// Recipients finds who may hold rows of any of an entry's batches, from the ledger's deliveries and
// anchored calls. Calls are anchored a little later, so an open interface counts too.
func (s *Service) Recipients(entry string, batches ...uint64) (all []Recipient, err error) {
	x := s.platform.Index.Reader()
	from := func(mark *Mark) bool { return drawsOn(x, entry, mark, batches) }
	err = s.platform.Index.Since(index.GrantsOf(entry), 0, func(item index.Item) error {
		grant := item.GetGrant()
		r, called := Recipient{Agency: grant.Consumer, Grant: grant.Id}, rules.Called(grant.Mode) && grant.State == rules.GrantActive
		err := cmp.Or(s.platform.Index.Since(index.DeliveriesOf(grant.Id), 0, func(item index.Item) error {
			if d := item.GetDelivery(); from(MarkOf(d)) {
				r.Deliveries = append([]string{d.Id}, r.Deliveries[:min(len(r.Deliveries), namedDeliveries-1)]...)
			}
			return nil
		}), s.eachUse(grant.Id, func(_ index.Item, use *ledgerpb.GrantUse) {
			called = called || from(&Mark{First: use.FirstBatch, Last: use.LastBatch})
		}))
		if called || r.Deliveries != nil {
			all = append(all, r)
		}
		return err
	})
	return all, cmp.Or(err, x.Err)
}

// drawsOn reports whether the data at a mark may hold rows of any of some batches.
func drawsOn(x *index.Reader, entry string, mark *Mark, batches []uint64) bool {
	first := mark.First
	for { // a compaction holds the rows of the batches before it
		compaction := x.Record(ledgerpb.BatchKey(entry, first)).GetBatch().GetCompaction()
		if compaction.GetFirst() == 0 || compaction.First >= first {
			break
		}
		first = compaction.First
	}
	return slices.ContainsFunc(batches, (&Mark{First: first, Last: mark.Last, Skipped: mark.Skipped}).Has)
}

// derivedRecipients finds the grants under which an entry's batches went into thematic entries, and
// those under which what was made of them has left, to any depth.
func (s *Service) derivedRecipients(entry string, batches ...uint64) (all []Recipient, err error) {
	x, made := s.platform.Index.Reader(), map[string][]uint64{}
	err = s.platform.Index.Since(index.BatchesFrom(entry), 0, func(item index.Item) error {
		batch := item.GetBatch()
		for _, read := range batch.GetLineage().GetSources() {
			if read.Entry != entry || !drawsOn(x, entry, &Mark{First: read.FirstBatch, Last: read.LastBatch}, batches) {
				continue
			}
			made[batch.Entry] = append(made[batch.Entry], batch.Number)
			if read.Grant != "" && !slices.ContainsFunc(all, func(r Recipient) bool { return r.Grant == read.Grant }) {
				all = append(all, Recipient{Agency: x.Record(ledgerpb.GrantKey(read.Grant)).GetGrant().GetConsumer(), Grant: read.Grant})
			}
		}
		return x.Err
	})
	for derived, numbers := range made {
		direct, directErr := s.Recipients(derived, numbers...)
		further, furtherErr := s.derivedRecipients(derived, numbers...)
		all, err = slices.Concat(all, direct, further), cmp.Or(err, directErr, furtherErr)
	}
	return all, err
}

// eachUse visits the anchored sums of a grant's calls, newest first.
func (s *Service) eachUse(grant string, visit func(index.Item, *ledgerpb.GrantUse)) error {
	return s.platform.Index.Since(index.AnchorsOf(grant), 0, func(item index.Item) error {
		for _, use := range item.GetAnchor().GetUses() {
			if use.Grant == grant {
				visit(item, use)
			}
		}
		return nil
	})
}

// Tell posts a notice to those recipients that are this node's agencies. Without a link, it leads to
// the first delivery concerned.
func (s *Service) Tell(ctx context.Context, recipients []Recipient, notice inbox.Notice) error {
	x := s.platform.Index.Reader()
	var notices []inbox.Notice
	for _, r := range recipients {
		n, link := notice, "/grants/"+r.Grant
		if len(r.Deliveries) > 0 {
			link = "/deliveries/" + r.Deliveries[0]
		}
		if n.Agency, n.Cause, n.Link = r.Agency, n.Cause+" "+r.Grant, cmp.Or(n.Link, link); s.ours(x, r.Agency) {
			notices = append(notices, n)
		}
	}
	return cmp.Or(x.Err, s.inbox.Post(ctx, notices...))
}

// announceWithdrawals tells a withdrawn batch's recipients: those before the withdrawal, and one
// whose delivery was being prepared just then.
func (s *Service) announceWithdrawals(changes []index.Change) error {
	x := s.platform.Index.Reader()
	tell := func(change index.Change, entry string, number uint64, recipients []Recipient) error {
		name := x.Record(ledgerpb.EntryKey(entry)).GetEntry().GetLive().GetName()
		return s.Tell(context.Background(), recipients, inbox.Notice{
			Kind: "batch.withdrawn", Entry: entry, Time: change.Time(), Cause: ledgerpb.BatchKey(entry, number),
			Text: fault.Text{
				EN: fmt.Sprintf("Batch %d of “%s” was withdrawn, and you may hold its rows or data derived from them. Continuing deliveries correct themselves; fetch anything else again.", number, name),
				ZH: fmt.Sprintf("“%s”第 %d 批数据已被撤回，贵部门可能已收到其中的数据或由其加工的数据。持续交付将自动更正，其余请重新获取。", name, number),
			},
		})
	}
	for _, change := range changes {
		if change.Origin != nil { // told on the earlier chain
			continue
		}
		if batch := change.GetBatch(); batch.GetWithdrawnAt() != 0 && rules.Sound(change.Before.GetBatch()) {
			recipients, err := s.Recipients(batch.Entry, batch.Number)
			for _, other := range changes { // which the index does not show yet
				if d := other.GetDelivery(); d.GetEntry() == batch.Entry && MarkOf(d).Has(batch.Number) {
					recipients = append(recipients, Recipient{d.Consumer, d.Grant, []string{d.Id}})
				}
			}
			derived, derivedErr := s.derivedRecipients(batch.Entry, batch.Number)
			if err := cmp.Or(err, derivedErr, tell(change, batch.Entry, batch.Number, append(recipients, derived...))); err != nil {
				return err
			}
		}
		if d := change.GetDelivery(); d != nil && s.ours(x, d.Consumer) {
			for _, number := range withdrawn(x, d) {
				if err := tell(change, d.Entry, number, []Recipient{{d.Consumer, d.Grant, []string{d.Id}}}); err != nil {
					return err
				}
			}
		}
	}
	return x.Err
}

func withdrawn(x *index.Reader, d *ledgerpb.Delivery) (numbers []uint64) {
	for number, mark := max(d.FirstBatch, 1), MarkOf(d); number <= d.LastBatch; number++ {
		if x.Record(ledgerpb.BatchKey(d.Entry, number)).GetBatch().GetWithdrawnAt() != 0 && mark.Has(number) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// Withdrawn lists the batches of a delivery that have been withdrawn since it was made.
func (s *Service) Withdrawn(ctx context.Context, p access.Principal, id string) ([]uint64, error) {
	x := s.platform.Index.Reader()
	d := x.Record(ledgerpb.DeliveryKey(id)).GetDelivery()
	if _, err := s.Delivery(ctx, p, id); err != nil || d == nil {
		return nil, cmp.Or(err, x.Err)
	}
	return withdrawn(x, d), x.Err
}
