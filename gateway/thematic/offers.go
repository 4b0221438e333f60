package thematic

import (
	"cmp"
	"context"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Offer is an entry that an agency can derive from.
type Offer struct {
	Entry string `json:"entry"`
	Name  string `json:"name"`
	Grant string `json:"grant,omitempty"`
}

// Offers lists the entries on which the caller's agency has a grant that a thematic entry can use.
// Its own entries need none.
func (s *Service) Offers(_ context.Context, who access.Principal, r page.Request) (page.Of[Offer], error) {
	if err := who.Require(access.Cataloger, access.Approver); err != nil {
		return page.Of[Offer]{}, err
	}
	grants, err := s.Index.Page(index.OnwardGrantsTo(who.Agency), r, func(item index.Item) bool {
		return s.usable(item.GetGrant(), who.Agency)
	})
	x := s.Index.Reader()
	offers, readErr := page.Map(grants, func(item index.Item) (Offer, error) {
		grant := item.GetGrant()
		return Offer{grant.Entry, x.Record(ledgerpb.EntryKey(grant.Entry)).GetEntry().GetLive().GetName(), grant.Id}, x.Err
	})
	return offers, cmp.Or(err, readErr)
}

// Columns names the items that the caller's agency gets of a source.
func (s *Service) Columns(ctx context.Context, who access.Principal, source Source) (names []string, err error) {
	if err := who.Require(access.Cataloger, access.Approver); err != nil {
		return nil, err
	}
	in, err := s.openOne(ctx, who.Agency, &source)
	if err != nil {
		return nil, err
	}
	for _, column := range in.columns {
		names = append(names, column.Name)
	}
	return names, nil
}
