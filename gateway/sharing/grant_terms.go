package sharing

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// MaxAddresses is the longest allow-list of a grant.
const MaxAddresses = 100

// DefaultMask is the rule that takes an item's own mask away again.
const DefaultMask = "default"

// Terms asks for the conditions of a grant's use. What it leaves out stays as it is.
type Terms struct {
	App         string            `json:"app,omitempty" doc:"The id or name of the calling application. The interface and queue modes need one"`
	Roles       []string          `json:"roles,omitzero" doc:"Who may use the grant: cataloger, approver, application. All by default"`
	Environment string            `json:"environment,omitempty" doc:"production, the default, or development, which gets sensitive items only masked"`
	Filter      []view.Condition  `json:"filter,omitzero" doc:"The rows. The applicant and the provider each have a filter, and a row must pass both. Kept off chain"`
	Masks       map[string]string `json:"masks,omitzero" doc:"By item: a mask, none, or default. For a sensitive item, only the provider's word counts"`
	Addresses   []string          `json:"addresses,omitzero" doc:"The IP addresses and networks that may have the data; any if empty. Kept off chain"`
	DailyCalls  *uint64           `json:"daily_calls,omitempty" doc:"0 for no limit"`
	DailyRows   *uint64           `json:"daily_rows,omitempty" doc:"0 for no limit"`
	Rate        *uint64           `json:"rate,omitempty" doc:"Calls a second; 0 for no limit"`
	Onward      *bool             `json:"onward,omitempty" doc:"Whether the data may go into thematic entries, and so on to third parties. Only the provider's word counts"`
	Unmarked    *bool             `json:"unmarked,omitempty" doc:"Whether files and tables go without the watermark column. Only the provider's word counts"`
	HiddenMark  []string          `json:"hidden_mark,omitzero" doc:"The items whose values a hidden watermark alters; none by default. Only the provider's word counts"`
}

// draft is a grant as a request or a step would leave it, with what it keeps off chain.
type draft struct {
	*form
	grant   *ledgerpb.Grant
	live    *ledgerpb.Content
	private privateTerms
	// provider says whose terms are being written.
	provider bool
}

// newDraft takes a grant that the caller may change. Terms cannot be worked on without their notes.
func (s *Service) newDraft(ctx context.Context, f *form, grant *ledgerpb.Grant, live *ledgerpb.Content, provider bool) (*draft, error) {
	if !provider { // the chaincode puts it back
		grant.Terms.Imposed = nil
	}
	private, err := s.private(ctx, grant.Terms)
	if err == nil && (private.missing || private.withheld) {
		err = ErrNoteMissing.New()
	}
	return &draft{f, grant, live, private, provider}, err
}

// revise gives a draft the items, expiry and terms that were asked for, and checks that they fit the entry.
func (s *Service) revise(ctx context.Context, d *draft, items []string, expiresAt string, in Terms) {
	d.some("items", items)
	d.some("roles", in.Roles)
	if len(items) > 0 {
		d.grant.Items = items
	}
	d.grant.ExpiresAt = cmp.Or(d.lastDay("expires_at", expiresAt), d.grant.ExpiresAt)
	terms := d.grant.Terms
	if name := strings.TrimSpace(in.App); name != "" && name != terms.App {
		app, err := s.apps.Active(ctx, d.grant.Consumer, name)
		if err != nil {
			d.Add(fault.From(err).At("app"))
		} else if terms.App == "" && len(terms.Roles) > 0 && !d.provider {
			terms.Roles = append(terms.Roles, rules.RoleApplication)
		}
		terms.App = app.ID
	}
	if len(in.Roles) > 0 {
		terms.Roles = in.Roles
	}
	terms.Environment = cmp.Or(in.Environment, terms.Environment)
	terms.Onward = *cmp.Or(in.Onward, &terms.Onward)
	for limit, asked := range map[*uint64]*uint64{&terms.DailyCalls: in.DailyCalls, &terms.DailyRows: in.DailyRows, &terms.Rate: in.Rate} {
		*limit = *cmp.Or(asked, limit)
	}
	d.grant.Terms = rules.WithDefaults(terms)
	d.setMasks(d.questionDefaults(in.Masks))
	d.setWatermarks(in)
	d.setFilter(in.Filter)
	d.setAddresses(in.Addresses)
	d.checkFit()
}

// setMasks also drops the masks of items that the grant no longer has.
func (d *draft) setMasks(asked map[string]string) {
	terms := d.grant.Terms
	var masks []*ledgerpb.Mask
	for _, item := range d.grant.Items {
		if rule := cmp.Or(asked[item], rules.MaskRule(terms, item)); rule != "" && rule != DefaultMask {
			masks = append(masks, &ledgerpb.Mask{Item: item, Rule: rule})
		}
	}
	for _, item := range slices.Sorted(maps.Keys(asked)) {
		if !slices.Contains(d.grant.Items, item) {
			d.Add(rules.ErrMaskItem.New(fmt.Sprintf("%.40s", item)).At("masks"))
			break
		}
	}
	terms.Masks = masks
}

func (d *draft) setFilter(conditions []view.Condition) {
	cited, kept := &d.grant.Terms.Filter, &d.private.filter
	if d.provider {
		cited, kept = &d.grant.Terms.Imposed, &d.private.imposed
	}
	same := func(a, b view.Condition) bool {
		return a.Item == b.Item && a.Op == b.Op && slices.Equal(a.Values, b.Values)
	}
	if conditions == nil || slices.EqualFunc(conditions, *kept, same) {
		return
	}
	if *cited, *kept = nil, conditions; len(conditions) == 0 {
		return
	}
	var items []string
	for _, condition := range conditions {
		items = append(items, condition.Item)
	}
	slices.Sort(items)
	*cited = &ledgerpb.RowFilter{Note: d.note(conditions), Items: slices.Compact(items)}
}

// setAddresses holds a provider to the networks that were asked for, which the chaincode cannot see.
func (d *draft) setAddresses(addresses []string) {
	if addresses == nil {
		return
	} else if len(addresses) > MaxAddresses {
		d.Add(fault.ErrTooMany.New(MaxAddresses).At("addresses"))
		return
	}
	var networks []netip.Prefix
	for i, address := range addresses {
		network, ok := source.ParseNetwork(strings.TrimSpace(address))
		within := func(asked netip.Prefix) bool { return asked.Bits() <= network.Bits() && asked.Contains(network.Addr()) }
		if place := fmt.Sprintf("addresses[%d]", i); !ok {
			d.Add(source.ErrNetwork.New().At(place))
		} else if d.provider && len(d.private.networks) > 0 && !slices.ContainsFunc(d.private.networks, within) {
			d.Add(rules.ErrWider.New().At(place))
		}
		networks = append(networks, network)
	}
	if slices.Equal(networks, d.private.networks) {
		return
	}
	if d.private.networks, d.grant.Terms.Addresses = networks, ""; len(networks) > 0 {
		d.grant.Terms.Addresses = d.note(networks)
	}
}

// checkFit puts the caller's own filter first, so that a problem's place is its place there. It
// leaves an unknown item to the rules.
func (d *draft) checkFit() {
	spec := specOf(d.grant, d.live, rules.Norms{}, d.private)
	spec.Filter = slices.Concat(d.private.imposed, d.private.filter)
	spec.Items = slices.DeleteFunc(slices.Clone(spec.Items), func(item string) bool { return !rules.HasItem(d.live, item) })
	d.include(view.Check(d.live.Items, spec))
}
