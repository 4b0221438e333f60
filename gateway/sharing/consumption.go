package sharing

import (
	"cmp"
	"context"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Consumption is what has left under one grant.
type Consumption struct {
	Grant string `json:"grant"`
	Parties
	Mode       string    `json:"mode"`
	State      string    `json:"state"`
	Items      []string  `json:"items"`
	Deliveries uint64    `json:"deliveries"`
	Confirmed  uint64    `json:"confirmed" doc:"Deliveries whose receipt is confirmed"`
	Downloads  uint64    `json:"downloads"`
	Calls      uint64    `json:"calls" doc:"To the interface, as far as they are anchored"`
	Rows       uint64    `json:"rows"`
	LastAt     time.Time `json:"last_at,omitzero"`
}

// ConsumptionFilter narrows the account of who used what.
type ConsumptionFilter struct {
	Entry string `query:"entry" doc:"An entry's code"`
	Days  int    `query:"days" minimum:"0" doc:"Only the last so many days; all time by default"`
	page.Request
}

// Consumption pages the grants that have ever been approved on the caller's data, each with its use. A
// reviewer sees those of its node, and an auditor all.
func (s *Service) Consumption(ctx context.Context, p access.Principal, f ConsumptionFilter) (page.Of[Consumption], error) {
	if err := mayRead(p); err != nil {
		return page.Of[Consumption]{}, err
	}
	x, since := s.platform.Index.Viewer(), time.Time{}
	if f.Days > 0 {
		since = time.Now().AddDate(0, 0, -min(f.Days, 1<<16))
	}
	grants, err := s.everActive(p, x, f)
	if err := cmp.Or(err, x.Err); err != nil {
		return page.Of[Consumption]{}, err
	}
	return page.Map(grants, func(item index.Item) (u Consumption, err error) {
		grant := item.GetGrant()
		u = Consumption{
			Grant: grant.Id, Parties: parties(x, grant.Entry, grant.Provider, grant.Consumer),
			Mode: grant.Mode, State: rules.GrantState(grant, time.Now().UnixMilli()), Items: grant.Items,
		}
		counts := func(item index.Item, rows uint64) bool {
			if item.Time().Before(since) {
				return false
			}
			if u.Rows += rows; item.Time().After(u.LastAt) {
				u.LastAt = item.Time()
			}
			return true
		}
		u.Downloads, err = store.Value[uint64](s.platform.DB.QueryRowContext(ctx,
			"SELECT count(*) FROM downloads WHERE grant_id = $1 AND at >= $2", grant.Id, since.UnixMilli()))
		err = cmp.Or(err, s.platform.Index.Since(index.DeliveriesOf(grant.Id), 0, func(item index.Item) error {
			if d := item.GetDelivery(); counts(item, d.Rows) {
				if u.Deliveries++; x.Item(ledgerpb.AcknowledgementKey(d.Id)).Found() {
					u.Confirmed++
				}
			}
			return nil
		}), s.eachUse(grant.Id, func(item index.Item, use *ledgerpb.GrantUse) {
			if counts(item, use.Rows) {
				u.Calls += use.Calls
			}
		}))
		return u, cmp.Or(err, x.Err)
	})
}

func (s *Service) everActive(p access.Principal, x *index.Reader, f ConsumptionFilter) (page.Of[index.Item], error) {
	code := catalog.ParseCode(f.Entry)
	if code == "" {
		return s.platform.Index.Select(s.shelf(index.Grants, p), f.Request, func(g index.Group) bool { return g.Provides && g.Granted }, nil)
	}
	return s.platform.Index.Page(index.GrantsOf(code), f.Request, func(item index.Item) bool {
		grant := item.GetGrant()
		return s.sees(p, x, grant.Provider, grant.Provider) && x.Granted(grant.Id)
	})
}
