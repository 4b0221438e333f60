package sharing

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/quality"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Consult opens an entry for another agency's quality rules, under a grant that gives it the items
// in clear. The rules see only the rows in that grant's scope.
func (s *Service) Consult(ctx context.Context, agency, code string, items []string) (*quality.Source, error) {
	var ids []string
	err := s.platform.Index.Since(index.GrantsOf(code), 0, func(item index.Item) error {
		if grant := item.GetGrant(); grant.Consumer == agency && grant.State == rules.GrantActive && rules.GivesRows(grant.Mode) {
			ids = append(ids, grant.Id)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(ids) // so that the same grant serves from one batch to the next
	for _, id := range ids {
		p, err := s.Permit(ctx, Use{Grant: id, Who: access.Node})
		if err != nil && fault.From(err).Kind >= fault.Overloaded {
			return nil, err
		}
		hidden := func(item string) bool {
			return !slices.Contains(p.Spec.Items, item) || p.Spec.Masks[item] != "" || slices.Contains(p.Spec.Marked, item)
		}
		if err != nil || slices.ContainsFunc(items, hidden) || !consultable(p.Grant.Terms) {
			continue
		}
		revision := fmt.Sprint(p.Revision, " ", p.ResourceRevision)
		return &quality.Source{Grant: id, Revision: revision, Open: func(ctx context.Context) (quality.Data, error) {
			r, err := s.Read(ctx, p, Reading{})
			if err != nil {
				return quality.Data{}, err
			}
			return quality.Data{Columns: r.Columns, LastBatch: r.Mark.Last, Rows: r.Rows(ctx)}, nil
		}}, nil
	}
	return nil, quality.ErrNotGranted.New(code, strings.Join(items, ", "))
}

// consultable is false for terms that checking rows would be a way round: a cataloger can check any
// number of them, from any address, and learn the other entry's values from which pass.
func consultable(terms *ledgerpb.Terms) bool {
	return terms.GetDailyRows() == 0 && terms.GetDailyCalls() == 0 && terms.GetAddresses() == "" &&
		slices.Contains(terms.GetRoles(), string(access.Cataloger))
}

// Showed reports whether a grant, under any terms that it has had, let through one of some items in
// one of some rows, which have the structure of a batch. No items stands for any, and so does no rows.
func (s *Service) Showed(ctx context.Context, id string, batch uint64, items []string, rows [][]lake.Value) (bool, error) {
	revisions, err := s.platform.Index.History(ledgerpb.GrantKey(id))
	if err != nil {
		return false, err
	}
	x := s.platform.Index.Reader()
	for _, revision := range revisions {
		grant := revision.GetGrant()
		if grant.State != rules.GrantActive || len(items) > 0 && !slices.ContainsFunc(items, func(item string) bool { return slices.Contains(grant.Items, item) }) {
			continue
		}
		private, err := s.private(ctx, grant.Terms)
		version := x.Record(ledgerpb.BatchKey(grant.Entry, batch)).GetBatch().GetVersion()
		content := x.Record(ledgerpb.VersionKey(grant.Entry, version)).GetVersion().GetContent()
		if err := cmp.Or(err, x.Err); err != nil {
			return false, err
		}
		// A filter that no longer fits leaves it open which rows passed.
		scope, unfit := view.Compile(view.Columns(content.GetItems()), view.Spec{Filter: slices.Concat(private.filter, private.imposed)}, nil)
		if len(rows) == 0 || unfit != nil || slices.ContainsFunc(rows, scope.Keep) {
			return true, nil //nolint:nilerr // see above
		}
	}
	return false, nil
}
