package sharing

import (
	"cmp"
	"context"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Responsibility is one line of the responsibility list: data that an agency is bound to share.
type Responsibility struct {
	Agency     string   `json:"agency"`
	AgencyName string   `json:"agency_name"`
	Name       string   `json:"name"`
	Entry      string   `json:"entry,omitempty" doc:"The published entry"`
	Demand     string   `json:"demand,omitempty" doc:"The accepted demand, for data that is still to be cataloged"`
	Items      []string `json:"items" doc:"Those that can be granted; none if the negative list bars them all"`
	Sharing    string   `json:"sharing,omitempty"`
	Modes      []string `json:"modes,omitempty"`
	Cycle      string   `json:"cycle,omitempty"`
	Barred     bool     `json:"barred,omitempty" doc:"The entry, or some of its items, are on the negative list"`
	Attached   bool     `json:"attached" doc:"The data has been collected"`

	Deadline *calendar.Deadline `json:"deadline,omitempty" doc:"For cataloging it"`
}

// ListFilter narrows the responsibility list or the negative list.
type ListFilter struct {
	Agency string `query:"agency" doc:"The provider's id or name"`
	Text   string `query:"q" doc:"Words of the name"`
	page.Request
}

// Responsibilities pages the responsibility list: the demands that providers have accepted, then the
// published entries that they share. It is read from those records, and so cannot disagree with them.
func (s *Service) Responsibilities(ctx context.Context, p access.Principal, f ListFilter) (page.Of[Responsibility], error) {
	var problems form
	agency, reader, wanted := s.agencyID(&problems, "agency", f.Agency), s.platform.Index.Reader(), f.Clamp()
	accepted, err := s.platform.Index.Select(index.Shelf{Kind: index.Demands, Party: agency, Named: strings.TrimSpace(f.Text)}, wanted,
		func(g index.Group) bool { return g.State == rules.DemandAccepted && g.Provides }, nil)
	if err := cmp.Or(mayRead(p), problems.Err(), err); err != nil {
		return page.Of[Responsibility]{}, err
	}
	due := s.inbox.Deadlines(ctx)
	list, err := page.Map(accepted, func(item index.Item) (Responsibility, error) {
		d, err := s.demandLine(due, p, item)
		return Responsibility{
			Agency: d.Provider, AgencyName: d.ProviderName, Name: d.Name, Demand: d.ID, Items: d.Items,
			Modes: strings.Fields(d.Mode), Cycle: d.Cycle, Deadline: d.Deadline,
		}, err
	})
	for _, sharing := range []string{rules.ShareFreely, rules.ShareOnCondition} {
		found, searchErr := s.catalog.SearchCounting(p, catalog.Query{
			Text: f.Text, State: rules.StatePublished, Level: rules.LevelData, Agency: agency, Sharing: sharing, Sort: "code",
			Request: page.Request{Offset: wanted.Offset - list.Total, Limit: wanted.Limit},
		}, nil)
		for _, hit := range found.Entries[:min(len(found.Entries), wanted.Limit-len(list.Items))] {
			list.Items = append(list.Items, responsibilityFor(reader, hit.Code))
		}
		list.Total, err = list.Total+found.Total, cmp.Or(err, searchErr)
	}
	return list, cmp.Or(err, reader.Err)
}

func responsibilityFor(reader *index.Reader, code string) Responsibility {
	entry := cmp.Or(reader.Record(ledgerpb.EntryKey(code)).GetEntry(), new(ledgerpb.Entry))
	live, negative := liveOf(reader, code), negativeOf(reader, code)
	items, _ := rules.Grantable(entry, live, negative) // having none says it all
	return Responsibility{
		Agency: entry.Agency, AgencyName: reader.AgencyName(entry.Agency), Name: live.Name, Entry: code, Items: append([]string{}, items...),
		Sharing: live.Sharing, Modes: live.SharingModes, Cycle: live.Cycle, Barred: negative.GetListed() != nil,
		Attached: rules.Attached(entry, reader.Record(ledgerpb.ResourceKey(code)).GetResource()),
	}
}
