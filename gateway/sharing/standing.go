package sharing

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Why a grant in force may still deliver nothing.
var (
	ErrNoData = fault.Define(fault.Conflict, "delivery.no_data",
		"the entry %s has no data yet in its present structure", "目录 %s 尚未按当前结构挂接数据")
	ErrElsewhere = fault.Define(fault.Conflict, "delivery.other_node",
		"the data is held by the node %q, and the grant is not for an agency of this one", "数据存放于节点 %q，且该授权不属于本节点的部门")
	// ErrTermsUnfit stands for the view's own fault, which could quote the provider's filter.
	ErrTermsUnfit = fault.Define(fault.Conflict, "grant.terms_unfit",
		"the entry's items have changed, and the grant's row filter or masks no longer fit them; have the grant changed",
		"目录的信息项已变更，授权的行范围条件或脱敏方式不再适用，请变更授权")
	ErrNoteMissing = fault.Define(fault.Conflict, "grant.note_missing",
		"this node does not hold the row filter or the address list that the grant cites; if another node wrote it, that node must be reachable",
		"本节点没有该授权所引用的行范围条件或 IP 白名单；若由其他节点填写，需能连通该节点")
)

// Permit is a grant with all that decides what may leave under it. It is shared, and never changed.
type Permit struct {
	Grant            *ledgerpb.Grant
	Revision         uint64
	Consumer         *ledgerpb.Agency
	Entry            *ledgerpb.Entry
	Live             *ledgerpb.Content
	Resource         *ledgerpb.Resource
	ResourceRevision uint64
	Norms            rules.Norms
	// Applied is when the grant was applied for, which says under which root its secrets are.
	Applied time.Time
	// Spec has the items, both row filters, and every mask, those by default included.
	Spec view.Spec
	// Elsewhere is true on the consumer's node for data that another holds. That one applies the Spec.
	Elsewhere bool

	revisions map[string]uint64 // of the records that it was made from
	inside    bool              // the rows go to a sandbox, where only the policy has them encrypted
	networks  []netip.Prefix
	// backflow is the condition that keeps a district to its own rows, if there is one.
	backflow         []view.Condition
	backflowRevision uint64
	// refusal is why nothing may leave, and holds until one of those records changes.
	refusal error
	// lapsing is the first to expire of the grants that a thematic entry rests on.
	lapsing *ledgerpb.Grant
	meter   *meter
}

// readRecords returns the record, or nil, of each key.
type readRecords func(keys ...string) ([]*ledgerpb.Record, error)

// readStanding gathers a grant's records, and works out whether it is in force.
func readStanding(id string, read readRecords) (*Permit, error) {
	p := &Permit{revisions: map[string]uint64{}}
	var failure error
	all := func(keys ...string) []*ledgerpb.Record {
		records, err := read(keys...)
		if err != nil {
			failure, records = cmp.Or(failure, err), make([]*ledgerpb.Record, len(keys))
		}
		for i, key := range keys {
			p.revisions[key] = records[i].GetRevision()
		}
		return records
	}
	one := func(key string) *ledgerpb.Record { return all(key)[0] }
	record := one(ledgerpb.GrantKey(id))
	if p.Grant, p.Revision = record.GetGrant(), record.GetRevision(); p.Grant == nil {
		return nil, cmp.Or[error](failure, fault.ErrNotFound.New(rules.GrantNoun, id))
	}
	if p.Revision == 1 { // the index may not have it yet
		p.Applied = time.UnixMilli(record.Stamp.GetTime())
	}
	code := p.Grant.Entry
	records := all(ledgerpb.AgencyKey(p.Grant.Consumer), ledgerpb.EntryKey(code), ledgerpb.ResourceKey(code), ledgerpb.NegativeKey(code), ledgerpb.BackflowKey(code))
	p.Consumer, p.Entry = records[0].GetAgency(), records[1].GetEntry()
	p.Resource, p.ResourceRevision = records[2].GetResource(), records[2].GetRevision()
	if p.Live = one(ledgerpb.VersionKey(code, p.Entry.GetLive().GetNumber())).GetVersion().GetContent(); p.Live == nil {
		return nil, cmp.Or[error](failure, fault.ErrNotFound.New(rules.EntryNoun, code))
	}
	norms := all(ledgerpb.CommonNormsKey, ledgerpb.NormsKey(p.Entry.Node))
	p.Norms = rules.Norms{norms[0].GetNorms(), norms[1].GetNorms()}
	now := time.Now().UnixMilli()
	if p.refusal = rules.CheckDeliverable(p.Grant, p.Entry, p.Live, records[3].GetNegative(), now); p.Consumer.GetDisabled() {
		p.refusal = rules.ErrDisabled.New(p.Consumer.Name)
	}
	p.refusal = cmp.Or(p.refusal, p.checkNodes(all), p.readBackflow(records[len(records)-1], one), p.Norms.CheckGrant(p.Grant, p.Live), rules.CheckSources(p.Entry, p.Live, func(key string) *ledgerpb.Record {
		record := one(key)
		if grant := record.GetGrant(); grant != nil && (p.lapsing == nil || grant.ExpiresAt < p.lapsing.ExpiresAt) {
			p.lapsing = grant
		}
		return record
	}, now))
	return p, failure
}

// fromLedger reads a permit from the ledger itself, at a confirmed height.
func (s *Service) fromLedger(ctx context.Context, id string) (*Permit, error) {
	p, err := readStanding(id, func(keys ...string) ([]*ledgerpb.Record, error) { return s.platform.Ledger.Read(ctx, keys...) })
	if err != nil {
		return nil, err
	}
	if p.Revision > 1 {
		own, err := s.secretsOf(id)
		if err != nil {
			return nil, err
		}
		p.Applied = own.applied
	}
	if p.refusal = cmp.Or(p.refusal, p.checkHeldBy(s.platform.NodeID)); p.refusal != nil {
		return p, nil //nolint:nilerr // the permit carries its refusal
	}
	private, err := s.private(ctx, p.Grant.Terms)
	if err != nil {
		return nil, err
	}
	if p.Elsewhere = p.Entry.Node != s.platform.NodeID; private.missing || private.withheld && !p.Elsewhere {
		p.refusal = ErrNoteMissing.New()
	}
	p.Spec, p.networks, p.meter = specOf(p.Grant, p.Live, p.Norms, private), private.networks, s.meters.of(id)
	p.Spec.Filter = append(p.Spec.Filter, p.backflow...)
	if p.refusal == nil && view.Check(p.Live.Items, p.Spec) != nil {
		p.refusal = ErrTermsUnfit.New()
	}
	return p, nil
}

// fromIndex is good enough to say what to expect of a grant. Data itself goes by the ledger.
func (s *Service) fromIndex(id string) (*Permit, error) {
	reader := s.platform.Index.Viewer()
	return readStanding(id, func(keys ...string) (records []*ledgerpb.Record, err error) {
		for _, key := range keys {
			records = append(records, reader.Record(key))
		}
		return records, reader.Err
	})
}

// privateTerms are what a grant's terms keep off chain.
type privateTerms struct {
	filter, imposed []view.Condition
	networks        []netip.Prefix
	// missing says that this node lacks one of the notes, and so cannot enforce the terms.
	missing bool
	// withheld says that of the provider's filter, which the consumer's node can do without.
	withheld bool
}

func (s *Service) private(ctx context.Context, terms *ledgerpb.Terms) (private privateTerms, err error) {
	get := func(digest string, into any) {
		found, failure := s.platform.Notes.Get(ctx, digest, into)
		private.missing, err = private.missing || digest != "" && !found, cmp.Or(err, failure)
	}
	get(terms.GetImposed().GetNote(), &private.imposed)
	private.withheld, private.missing = private.missing, false
	get(terms.GetFilter().GetNote(), &private.filter)
	get(terms.GetAddresses(), &private.networks)
	return private, err
}

// specOf goes by the entry as it is published now, so an item that has become sensitive since the
// approval is masked from then on.
func specOf(grant *ledgerpb.Grant, live *ledgerpb.Content, norms rules.Norms, private privateTerms) view.Spec {
	spec := view.Spec{Items: grant.Items, Filter: slices.Concat(private.filter, private.imposed), Masks: map[string]string{}}
	for _, item := range live.GetItems() {
		if slices.Contains(grant.Items, item.Name) && norms.Hides(grant.Terms, live, item) {
			spec.Masks[item.Name] = view.MaskFor(grant.Terms, norms, live, item)
		}
	}
	spec.Marked = markedItems(grant, live, spec.Masks)
	return spec
}

func (p *Permit) checkInForce(now time.Time) error {
	if state := rules.GrantState(p.Grant, now.UnixMilli()); state != rules.GrantActive {
		return rules.ErrNotActive.New(p.Grant.Id, rules.GrantStates.Label(state))
	}
	if p.refusal != nil {
		return new(*fault.From(p.refusal)) // a copy, since callers may name a place in it
	}
	if g := p.lapsing; g != nil && now.UnixMilli() >= g.ExpiresAt {
		return rules.ErrSourceStopped.New(g.Entry, rules.ErrNotActive.New(g.Id, rules.GrantStates.Label(rules.GrantExpired)).Text)
	}
	return nil
}

func (p *Permit) checkHeldBy(node string) error {
	if p.Entry.Node != node && p.Consumer.GetNode() != node {
		return ErrElsewhere.New(p.Entry.Node)
	}
	return nil
}

// CheckAttached refuses an entry that has no data in the lake.
func (p *Permit) CheckAttached() error {
	if !rules.Attached(p.Entry, p.Resource) {
		return ErrNoData.New(p.Entry.Code)
	}
	return nil
}
