package sharing

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/destinations"
	"github.com/catalogchain/catalogchain/gateway/sink"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Faults in an order.
var (
	ErrOption = fault.Define(fault.Invalid, "delivery.option",
		"this does not go with a grant whose mode is %s", "该选项不适用于共享方式为“%s”的授权")
	ErrAttachments = fault.Define(fault.Forbidden, "delivery.attachments",
		"attachments cannot be masked, so they leave only under a grant of all the entry's items, unmasked",
		"附件无法脱敏，只有授权包含目录的全部信息项且均不脱敏时才能交付")
)

// Formats lists what a file can be delivered as.
var Formats = sink.Formats

// Order says how a grant's data is wanted.
type Order struct {
	Destination string `json:"destination,omitempty" doc:"Its id or name. A file without one is for download"`
	Table       string `json:"table,omitempty" doc:"For a table: its name; grant_ and the grant's id by default"`
	Format      string `json:"format,omitempty" enum:"csv,xlsx,txt,jsonl,parquet" doc:"For a file; csv by default"`
	Attachments bool   `json:"attachments,omitempty" doc:"For a file: a ZIP that also holds the rows' attachments"`
	Since       string `json:"since,omitempty" doc:"For a file: only what has changed since this delivery"`
}

// admit checks a person's call for a file, a table or a topic.
func (s *Service) admit(ctx context.Context, p access.Principal, grant string, calls uint64) (*Permit, error) {
	item, err := s.find(p, grant)
	if err != nil {
		return nil, err
	}
	if item.GetGrant().Mode == rules.DeliverQueue {
		return s.admitToTopic(ctx, p, grant, calls)
	}
	use := Use{Grant: grant, Mode: rules.DeliverFile, Who: p, Address: access.Address(ctx), Calls: calls}
	if item.GetGrant().Mode == rules.DeliverTable {
		use.Mode = rules.DeliverTable
	}
	return s.Permit(ctx, use)
}

// settleOrder fills in an order's defaults, and refuses what its job would be sure to.
func (s *Service) settleOrder(ctx context.Context, permit *Permit, o *Order) error {
	if permit.Grant.Mode == rules.DeliverQueue {
		return s.settleTopicOrder(permit, o)
	}
	var problems fault.List
	table := permit.Grant.Mode == rules.DeliverTable
	unfit := func(field string, is bool) {
		if is {
			problems.Add(ErrOption.New(rules.SharingModes.Label(permit.Grant.Mode)).At(field))
		}
	}
	unfit("table", !table && o.Table != "")
	unfit("format", table && o.Format != "")
	unfit("attachments", table && o.Attachments)
	unfit("since", table && o.Since != "")
	if o.Destination != "" {
		d, err := s.destination(ctx, permit.Grant, o.Destination)
		if err != nil {
			return fault.From(err).At("destination")
		}
		if unfit("destination", d.Database() != table); table {
			o.Format = source.Protocol(d.Kind)
		}
		o.Destination = d.ID
	} else if table {
		problems.Add(fault.ErrRequired.New().At("destination"))
	}
	if table {
		o.Table = cmp.Or(strings.ToLower(strings.TrimSpace(o.Table)), "grant_"+strings.ReplaceAll(permit.Grant.Id, "-", "_"))
		if problem := sink.CheckTableName(o.Table); problem != nil {
			problems.Add(problem.At("table"))
		}
	} else if o.Format = cmp.Or(o.Format, string(tabular.CSV)); !slices.Contains(Formats, o.Format) {
		problems.Add(fault.ErrChoice.New(o.Format, strings.Join(Formats, ", ")).At("format"))
	}
	since, err := s.recorded(ctx, o.Since)
	if err != nil {
		return err
	} else if o.Since != "" && since.GetGrant() != permit.Grant.Id {
		problems.Add(fault.ErrNotFound.New(rules.DeliveryNoun, o.Since).At("since"))
	}
	if err := problems.Err(); err != nil {
		return err
	}
	if o.Attachments && !permit.showsAll() {
		return ErrAttachments.New().At("attachments")
	}
	_, err = s.keyFor(ctx, permit)
	return err
}

// destination returns one of the consumer's destinations.
func (s *Service) destination(ctx context.Context, grant *ledgerpb.Grant, idOrName string) (destinations.Destination, error) {
	node := access.Node
	node.Agency = grant.Consumer
	return s.destinations.Get(ctx, node, idOrName)
}

func (p *Permit) showsAll() bool {
	return len(p.Spec.Masks) == 0 && !slices.ContainsFunc(p.Live.Items, func(item *ledgerpb.Item) bool { return !slices.Contains(p.Spec.Items, item.Name) })
}

// exposed names the items that leave unmasked and are sensitive, or that the policy wants encrypted.
func (p *Permit) exposed() (items []string) {
	for _, item := range p.Live.Items {
		if slices.Contains(p.Spec.Items, item.Name) && p.Spec.Masks[item.Name] == "" && (!p.inside && rules.SensitiveItem(p.Live, item) || p.Norms.ItemPolicy(p.Live, item).Encrypt) {
			items = append(items, item.Name)
		}
	}
	return items
}

// keyFor gives the consumer's key if anything must be encrypted to it, and otherwise the zero key.
func (s *Service) keyFor(ctx context.Context, permit *Permit) (apps.Key, error) {
	if len(permit.exposed()) == 0 {
		return apps.Key{}, nil
	}
	return s.apps.Key(ctx, permit.Grant.Consumer)
}
