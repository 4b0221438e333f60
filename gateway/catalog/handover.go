package catalog

import (
	"cmp"
	"context"
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// HandOver gives entries to another agency of this node, with their drafts, tasks and grants.
// Their codes stay; requests under review go back to draft for the new owner to submit.
func (s *Service) HandOver(ctx context.Context, p access.Principal, refs []Ref, agency string) ([]Result, error) {
	if err := cmp.Or(p.Require(access.Reviewer), checkBulk("entries", len(refs))); err != nil {
		return nil, err
	}
	to, err := s.agencies.Active(ctx, agency)
	if err != nil {
		return nil, fault.From(err).At("agency")
	}
	return s.handOver(ctx, p, refs, to)
}

func (s *Service) handOver(ctx context.Context, p access.Principal, refs []Ref, to string) ([]Result, error) {
	b := bulk{service: s, who: p}
	for _, ref := range refs {
		b.add(ctx, ref.Code, []any{ref, to}, func() (*ledgerpb.Command, error) {
			item, err := s.findOwn(access.Node, ref.Code)
			if err != nil {
				return nil, err
			}
			entry := item.GetEntry()
			if entry.Agency == to {
				return nil, unchanged{Code: entry.Code, Outcome: Unchanged, Revision: item.Revision}
			}
			_, err = ref.revision(item)
			return &ledgerpb.Command{Body: &ledgerpb.Command_HandOver{HandOver: &ledgerpb.HandOver{Code: entry.Code, Agency: to}}}, err
		})
	}
	results, err := b.commit(ctx)
	var lists []index.List
	for _, result := range results {
		if result.Err == nil {
			lists = append(lists, index.TasksOf(result.Code), index.GrantsOf(result.Code))
		}
	}
	return results, cmp.Or(err, s.reassign(context.WithoutCancel(ctx), p, lists...))
}

// reassign brings up to date those tasks and grants of the lists that name an agency no longer theirs.
func (s *Service) reassign(ctx context.Context, p access.Principal, lists ...index.List) error {
	ctx = ledger.WithKey(ctx, "") // what is out of date is read afresh each time
	reader, b := s.platform.Index.Reader(), bulk{service: s, who: p}
	for _, list := range lists {
		err := s.platform.Index.Since(list, 0, func(item index.Item) error {
			entry, grant := reader.Record(ledgerpb.EntryKey(item.EntryCode())).GetEntry(), item.GetGrant()
			consumer := reader.Record(ledgerpb.AgencyKey(grant.GetConsumer())).GetAgency()
			moved := entry.GetNode() == s.platform.NodeID && cmp.Or(item.GetTask().GetAgency(), grant.GetProvider()) != entry.Agency
			if moved || consumer.GetMergedInto() != "" && consumer.Node == s.platform.NodeID {
				b.add(ctx, entry.GetCode(), nil, func() (*ledgerpb.Command, error) {
					return &ledgerpb.Command{Body: &ledgerpb.Command_Reassign{Reassign: &ledgerpb.Reassign{Key: item.Key}}}, nil
				})
			}
			return reader.Err
		})
		if err != nil {
			return err
		}
	}
	results, err := b.commit(ctx)
	return cmp.Or(err, firstErr(results))
}

// Merge makes one of this node's agencies part of another for good, and moves its entries, tasks and
// grants there. Its accounts stop working until an administrator moves them too.
func (s *Service) Merge(ctx context.Context, p access.Principal, id, into string) (agencies.Agency, error) {
	if err := p.Require(agencies.Managers...); err != nil {
		return agencies.Agency{}, err
	}
	into, err := s.agencies.Active(ctx, into)
	if err != nil {
		return agencies.Agency{}, fault.From(err).At("into")
	}
	agency, err := s.agencies.Find(id)
	if err == nil && agency.ID == into {
		err = rules.ErrSameAgency.New().At("into")
	}
	if err == nil && agency.MergedInto != into {
		agency, err = s.agencies.MarkMerged(ctx, p, agency.ID, into)
	}
	if err != nil {
		return agencies.Agency{}, err
	}
	return agency, s.moveAll(context.WithoutCancel(ctx), p, agency)
}

func (s *Service) moveAll(ctx context.Context, p access.Principal, from agencies.Agency) (err error) {
	to := from
	for to.MergedInto != "" {
		if to, err = s.agencies.Find(to.MergedInto); err != nil {
			return err
		}
	}
	codes, err := s.platform.Index.Owned(from.ID)
	if err != nil {
		return err
	}
	for chunk := range slices.Chunk(codes, MaxBulk) {
		refs := make([]Ref, len(chunk))
		for i, code := range chunk {
			refs[i].Code = code
		}
		if results, err := s.handOver(ledger.WithKey(ctx, ""), p, refs, to.ID); err != nil || firstErr(results) != nil {
			return cmp.Or(err, firstErr(results))
		}
	}
	return s.reassign(ctx, p, index.GrantsOf(from.ID))
}

// noticeHandOvers marks the only changes that can leave a task or a grant with the wrong agency.
func (s *Service) noticeHandOvers(changes []index.Change, _ uint64) {
	if slices.ContainsFunc(changes, func(c index.Change) bool {
		return c.Origin != nil || c.GetAgency().GetMergedInto() != "" || c.Before != nil && c.GetEntry().GetAgency() != c.Before.GetEntry().GetAgency()
	}) {
		s.settled.Store(false)
	}
}

// FinishHandOvers completes any merger or hand-over that a crash cut short. It reads every task and
// grant, so it does nothing if there has been none since it last succeeded.
func (s *Service) FinishHandOvers(ctx context.Context) error {
	if s.settled.Swap(true) {
		return nil
	}
	err := s.finishHandOvers(ctx)
	if err != nil {
		s.settled.Store(false)
	}
	return err
}

func (s *Service) finishHandOvers(ctx context.Context) error {
	all, err := s.agencies.All()
	if err != nil {
		return err
	}
	for _, agency := range all {
		if agency.Own && agency.State == agencies.Merged {
			if err := s.moveAll(ctx, access.Node, agency); err != nil {
				return err
			}
		}
	}
	return s.reassign(ctx, access.Node, index.Tasks, index.Grants)
}
