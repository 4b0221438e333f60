package serving_test

import (
	"bytes"
	"strings"
	"sync"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/serving"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/trail"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestEveryCallIsLoggedAnchoredAndProvable(t *testing.T) {
	city, ctx := newCity(t), t.Context()
	city.collect(rules.ModeMerge, people)
	city.collect("", "5,钱八,310104,,,0\n")
	c, stranger := city.grant(inXuhui), city.Agency("教育局").Approver
	found := c.get("row?key=1")
	c.get("rows")
	caller{city, c.grant, "cca_guess"}.expect("credential.refused", "rows", "")
	caller{city, "13800001111", ""}.expect("credential.refused", "row", "")
	city.step(city.provider.Approver, c.grant, sharing.Step{Action: rules.Revoke, Reason: "用途已变"})
	refused := c.expect("grant.not_active", "row?key=1", "")
	city.Restart() // which anchors them

	var calls, refusals, rows, first, last uint64
	city.Must(city.Index.Since(index.AnchorsOf(c.grant), 0, func(item index.Item) error {
		use := item.GetAnchor().Uses[0]
		calls, refusals, rows = calls+use.Calls, refusals+use.Refused, rows+use.Rows
		first, last = max(first, use.FirstBatch), max(last, use.LastBatch)
		return nil
	}))
	same(t, []uint64{calls, refusals, rows, first, last}, []int{4, 2, 5, 1, 2})

	for want, use := range map[*fault.Definition]*ledgerpb.GrantUse{fault.ErrNotFound: {Grant: "310-99"}, rules.ErrAnchorCounts: {Grant: c.grant, Calls: 2}} {
		err := trail.Record(ctx, city.Platform, "310-900", func() (*ledgerpb.Anchor, error) {
			return &ledgerpb.Anchor{Id: "310-900", Kind: "calls", Count: 1, Root: lake.Digest(nil), Uses: []*ledgerpb.GrantUse{use}}, nil
		})
		same(t, want.Is(err), true)
	}

	for who, total := range map[access.Principal]int{city.provider.Cataloger: 4, city.consumer.Approver: 4, gatewaytest.Auditor: 5, stranger: 0} {
		list, err := city.Serving.Calls(ctx, who, serving.Filter{})
		city.Must(err)
		if same(t, list.Total, total); total > 0 {
			newest := list.Items[0]
			same(t, []string{newest.ID, newest.Refusal, newest.ApplicationName, newest.Address}, []string{refused.call, "grant.not_active", "结算系统", "127.0.0.1"})
		}
	}
	usage, err := city.Serving.Usage(ctx, city.provider.Approver, serving.UsageRequest{UsageFilter: serving.UsageFilter{Entry: city.code}})
	city.Must(err)
	same(t, usage.Items[0].ConsumerName, "医保局")
	_, err = city.Serving.Calls(ctx, gatewaytest.SysAdmin, serving.Filter{})
	same(t, fault.ErrRole.Is(err), true)
	_, err = city.Serving.Usage(ctx, stranger, serving.UsageRequest{UsageFilter: serving.UsageFilter{Grant: c.grant}})
	same(t, fault.ErrNotFound.Is(err), true)
	_, err = city.Serving.Prove(ctx, stranger, found.call)
	same(t, fault.ErrNotFound.Is(err), true)

	trust, err := city.Audit.Trust(ctx, stranger, audit.TrustRequest{})
	city.Must(err)
	receipt, err := city.Serving.Prove(ctx, city.consumer.Cataloger, found.call)
	city.Must(err)
	var file bytes.Buffer
	city.Must(receipt.Write(&file))
	verify := func(file string) (audit.ProvedLine, error) {
		read, err := audit.ReadLineReceipt(strings.NewReader(file))
		city.Must(err)
		return read.Verify(trust)
	}
	proved, err := verify(file.String())
	city.Must(err)
	same(t, []string{proved.ID, proved.Values["grant"], proved.Values["last_batch"], proved.Values[serving.AnswerColumn]},
		[]string{found.call, c.grant, "2", lake.Digest([]byte(found.body))})
	_, err = verify(strings.Replace(file.String(), "127.0.0.1", "127.0.0.2", 1))
	same(t, audit.ErrReceipt.Is(err), true)
}

func TestAFloodWithoutACredentialIsCountedInFewLines(t *testing.T) {
	city := newCity(t)
	c := city.grant(inXuhui)
	const flood = 3000
	var callers sync.WaitGroup
	for range flood {
		callers.Go(func() {
			if _, err := city.Serving.Call(t.Context(), serving.Request{Grant: c.grant, Operation: serving.Rows}, nil); !apps.ErrCredential.Is(err) {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	c.get("openapi.json")
	counted := uint64(0)
	for f := (serving.Filter{}); ; f.Offset += f.Limit {
		f.Limit = 1000
		list, err := city.Serving.Calls(t.Context(), gatewaytest.Auditor, f)
		city.Must(err)
		for _, call := range list.Items {
			counted += 1 + call.Unlogged
		}
		if len(list.Items) < f.Limit {
			same(t, []any{counted, list.Total < flood}, []any{flood + 1, true})
			return
		}
	}
}

func TestUsageIsSortedByUse(t *testing.T) {
	city, ctx := newCity(t), t.Context()
	city.collect(rules.ModeMerge, people)
	often, much, refused := city.grant(inXuhui), city.grant(inXuhui), city.grant(inXuhui)
	for range 4 {
		often.get("row?key=1")
	}
	for range 3 {
		much.get("rows")
	}
	caller{city, refused.grant, "cca_guess"}.expect("credential.refused", "rows", "")
	for sort, want := range map[string]string{"calls": often.grant, "rows": much.grant, "refused": refused.grant} {
		usage, err := city.Serving.Usage(ctx, gatewaytest.Auditor, serving.UsageRequest{Sort: sort})
		city.Must(err)
		same(t, []string{sort, usage.Items[0].Grant}, []string{sort, want})
	}
	_, err := city.Serving.Usage(ctx, gatewaytest.Auditor, serving.UsageRequest{Sort: "name"})
	same(t, fault.ErrChoice.Is(err), true)
}
