package audit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/network/blocks"
	"github.com/catalogchain/catalogchain/proto/fault"
)

func (c *city) events(who access.Principal, in audit.ProvenanceRequest) (events []audit.Event, actions string) {
	list, err := c.Audit.Provenance(c.t.Context(), who, c.code, in)
	c.Must(err)
	for _, e := range list.Items {
		actions += " " + e.Action
	}
	return list.Items, strings.TrimSpace(actions)
}

func TestProvenanceLeadsFromCreationToDelivery(t *testing.T) {
	c := newCity(t)
	events, actions := c.events(gatewaytest.Auditor, audit.ProvenanceRequest{})
	if want := "create submit sign publish verify start_task collect apply sign approve deliver edit"; actions != want {
		t.Fatalf("got %s, want %s", actions, want)
	}
	if e := events[2]; e.Actor.Account != c.provider.Approver.Account || e.Actor.AgencyName != "民政局" || e.Reason != "同意" {
		t.Errorf("the sign-off is %+v", e)
	}
	if e := events[10]; e.Delivery.Rows != 1 || !strings.Contains(e.Summary.ZH, "向卫健委交付") {
		t.Errorf("the delivery is %+v", e)
	}
	if want := (catalog.Change{Kind: catalog.Changed, Field: "name", Before: "养老机构", After: "养老机构名录"}); events[11].Changes[0] != want {
		t.Errorf("the edit changed %+v", events[11].Changes)
	}

	written := map[string]uint64{}
	for block, err := range c.subject().Chain {
		c.Must(err)
		transactions, err := blocks.Transactions(block)
		c.Must(err)
		for _, tx := range transactions {
			for _, write := range tx.Writes {
				written[tx.ID+write.Key] = block.Header.Number
			}
		}
	}
	for _, e := range events {
		if written[e.Transaction+e.Record] != e.Block || strings.Contains(e.Summary.EN+e.Summary.ZH, "%!") {
			t.Errorf("%+v is not in the block that it names, or is garbled", e)
		}
	}

	if _, actions := c.events(gatewaytest.Auditor, audit.ProvenanceRequest{Kind: "grant", Request: page.Request{Offset: 1, Limit: 1}}); actions != "sign" {
		t.Errorf("the second grant event is %q", actions)
	}
}

func TestOutsidersSeePublicationsAndTheirOwnGrants(t *testing.T) {
	c := newCity(t)
	for who, want := range map[access.Principal]string{
		c.consumer.Cataloger: "publish apply sign approve deliver",
		c.other.Approver:     "publish",
		gatewaytest.SysAdmin: "publish",
	} {
		events, actions := c.events(who, audit.ProvenanceRequest{})
		if actions != want || slices.ContainsFunc(events, func(e audit.Event) bool { return e.Reason != "" }) {
			t.Errorf("%s sees %+v, want %s and no reviewer's words", who.Name, events, want)
		}
	}
	draft, err := c.Catalog.Save(t.Context(), c.provider.Cataloger, catalog.Draft{Content: gatewaytest.Content("草稿")})
	c.Must(err)
	if _, err := c.Audit.Provenance(t.Context(), c.other.Cataloger, draft.Code, audit.ProvenanceRequest{}); !fault.ErrNotFound.Is(err) {
		t.Errorf("another agency's draft gave %v", err)
	}
}

func TestOnlyAuditorsSeeTheWholeChainsActivity(t *testing.T) {
	c := newCity(t)
	for kind, action := range map[string]string{"": "edit", "task": "collect", "grant": "approve", "delivery": "deliver"} {
		list, err := c.Audit.Activity(t.Context(), gatewaytest.Auditor, audit.ActivityRequest{Kind: kind})
		c.Must(err)
		if list.Total != 1 || list.Items[0].Action != action || list.Items[0].Entry != c.code {
			t.Errorf("the activity of kind %q is %+v", kind, list)
		}
	}
	if _, err := c.Audit.Activity(t.Context(), gatewaytest.SysAdmin, audit.ActivityRequest{}); !fault.ErrRole.Is(err) {
		t.Errorf("an administrator got %v", err)
	}
}
