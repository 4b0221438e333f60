package serving

import (
	"context"
	"encoding/json"
	"net/netip"
	"net/url"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/lookup"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/proto/nodepb"
)

// describeProxy is an operation between nodes only. It gives no data, and is not logged.
const (
	describeProxy = "proxy.json"
	describeWait  = 3 * time.Second
)

// proxyingAt asks the provider's node. A description does without the answer if that is slow or refuses.
func (s *Service) proxyingAt(ctx context.Context, node string, grant *ledgerpb.Grant) (p Proxying) {
	ctx, cancel := context.WithTimeout(ctx, describeWait)
	defer cancel()
	out, err := s.Relay(ctx, node, &nodepb.CallRequest{Grant: grant.Id, Operation: describeProxy})
	if err != nil || json.Unmarshal(out.Body, &p) != nil {
		return Proxying{}
	}
	return p
}

func (s *Service) describeProxy(ctx context.Context, grant string) (*nodepb.CallReply, error) {
	item, err := s.platform.Find(ledgerpb.GrantKey, rules.GrantNoun, grant)
	if err != nil {
		return nil, err
	} else if now := time.Now().UnixMilli(); !rules.GrantOpen(item.GetGrant(), now) {
		return nil, rules.ErrNotActive.New(grant, rules.GrantStates.Label(rules.GrantState(item.GetGrant(), now)))
	}
	described, err := s.interfaceOf(ctx, item.GetGrant())
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(described.Proxying)
	return &nodepb.CallReply{Body: body}, err
}

// relay has the node that holds the data answer a call, so that no more crosses than was asked for.
// Both nodes log the call with the answer's digest, and anchor their logs.
func (s *Service) relay(ctx context.Context, c *call) error {
	in := &nodepb.CallRequest{Grant: c.Grant, Operation: c.Operation, Query: url.Values(c.Parameters).Encode(), Application: c.caller.App}
	if in.Account, in.Role = c.who.Account, string(c.who.Role); c.Address.IsValid() {
		in.Address = c.Address.String()
	}
	out, err := s.Relay(ctx, c.permit.Entry.Node, in)
	if err != nil {
		return err
	}
	c.body, c.rows, c.rowID = append(c.body, out.Body...), out.Rows, clip(out.RowId)
	if 0 < out.FirstBatch && out.FirstBatch <= out.LastBatch {
		c.batches = lookup.Set{{First: out.FirstBatch, Last: out.LastBatch}}
	}
	return nil
}

// Relayed answers a call that the consumer's node has passed on. That node vouches for the
// application or the person, and the address; the grant is checked here as for any other call.
func (s *Service) Relayed(ctx context.Context, in *nodepb.CallRequest) (*nodepb.CallReply, error) {
	if in.Operation == describeProxy {
		return s.describeProxy(ctx, in.Grant)
	}
	began := time.Now()
	parameters, err := url.ParseQuery(in.Query)
	person := in.Application == "" && access.Role(in.Role).InAgency() && questions[in.Operation] != ""
	if err != nil || in.Application == "" && !person {
		return nil, fault.ErrRequired.New().At("application")
	}
	address, _ := netip.ParseAddr(in.Address) // without one, no allow-list admits it
	c := call{
		Request: Request{Grant: in.Grant, Operation: in.Operation, Address: address, Parameters: Parameters(parameters)},
		caller:  apps.Caller{App: clip(in.Application), Grant: in.Grant},
	}
	if person {
		consumer := s.platform.Index.Reader().Record(ledgerpb.GrantKey(in.Grant)).GetGrant().GetConsumer()
		c.who = access.Principal{Account: clip(in.Account), Role: access.Role(in.Role), Agency: consumer}
	}
	refusal := s.serve(ctx, &c)
	if _, err := s.record(ctx, &c, refusal, time.Since(began)); err != nil {
		return nil, err
	} else if refusal != nil {
		return nil, refusal
	}
	return &nodepb.CallReply{Body: c.body, Rows: c.rows, FirstBatch: c.batches.First(), LastBatch: c.batches.Last(), RowId: c.rowID}, nil
}
