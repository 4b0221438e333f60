package serving

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ErrBeforeGrant keeps a caller from learning the keys of rows that were gone before it could see them.
var ErrBeforeGrant = fault.Define(fault.Forbidden, "interface.since_before_grant",
	"batch %d was no longer the latest when the grant got its present items, filters and masks; read all rows, with since=0",
	"授权按当前的信息项、行范围和脱敏方式生效时，第 %d 批已不是最新数据；请用 since=0 全量读取")

// checkSince refuses a batch whose data the caller cannot have read under a permit's terms.
func (s *Service) checkSince(p *sharing.Permit, number uint64) error {
	began, err := s.viewBegan(p)
	if err != nil {
		return err
	}
	// Erased rows leave no change to list, and the number does not tell whether the caller has them.
	if held, err := s.platform.Index.Revision(ledgerpb.BatchKey(p.Entry.Code, number), 1); err != nil {
		return err
	} else if held.Found() && held.Stamp.GetTime() <= p.Resource.GetErasedAt() {
		return ErrStartOver.New().At("since")
	}
	reader := s.platform.Index.Reader()
	for next := number + 1; next <= p.Resource.LastBatch; next++ {
		key := ledgerpb.BatchKey(p.Entry.Code, next)
		written, err := s.platform.Index.Revision(key, 1)
		if err != nil || !written.Found() || !written.Time().Before(began) {
			return err
		}
		if reader.Record(key).GetBatch().GetWithdrawnAt() == 0 {
			return ErrBeforeGrant.New(number).At("since")
		}
	}
	return reader.Err
}

// viewBegan finds since when a grant has shown what it shows now.
func (s *Service) viewBegan(p *sharing.Permit) (time.Time, error) {
	began := time.Now() // if the index has yet to see the terms
	revisions, err := s.platform.Index.History(ledgerpb.GrantKey(p.Grant.Id))
	for _, revision := range slices.Backward(revisions) {
		grant := revision.GetGrant()
		if grant.State != rules.GrantActive && grant.State != rules.GrantSuspended || !proto.Equal(viewOf(grant), viewOf(p.Grant)) {
			break
		}
		began = revision.Time()
	}
	return began, err
}

func viewOf(g *ledgerpb.Grant) *ledgerpb.Grant {
	return &ledgerpb.Grant{Items: g.Items, Terms: &ledgerpb.Terms{
		Filter: g.Terms.GetFilter(), Imposed: g.Terms.GetImposed(), Masks: g.Terms.GetMasks(), HiddenMark: g.Terms.GetHiddenMark(),
	}}
}

// Purge deletes what an entry's index has of erased rows.
func (s *Service) Purge(_ context.Context, entry string) error { return s.index.Purge(entry) }
