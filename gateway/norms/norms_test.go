package norms_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/apps"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/formula"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/norms"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

var secAdmin = access.Principal{Account: "secadmin", Role: access.SecAdmin}

func content(grade string) *ledgerpb.Content {
	c := gatewaytest.Content("商户名录", &ledgerpb.Item{Name: "编号", Key: true, Grade: rules.GradeGeneral1},
		&ledgerpb.Item{Name: "联系电话", Grade: grade}, &ledgerpb.Item{Name: "人数", Type: "integer", Grade: rules.GradeGeneral1})
	c.Tags = []string{"企业"}
	return c
}

func TestNormsTakeEffect(t *testing.T) {
	t.Parallel()
	n, ctx := gatewaytest.Start(t), t.Context()
	provider, consumer := n.Agency("市场监管局"), n.Agency("商务委")
	code := n.Publish(provider, content(rules.GradeGeneral1))
	publish := func(norm norms.Norm) error {
		who := secAdmin
		who.Role = norms.Keeper(norm.Kind)
		_, err := n.Norms.Publish(ctx, who, norm)
		return err
	}
	refused := func(err error, want *fault.Definition) {
		t.Helper()
		if !want.Is(err) {
			t.Fatalf("got %v, want %s", err, want.Code)
		}
	}
	_, err := n.Norms.Publish(ctx, gatewaytest.Reviewer, norms.Norm{Kind: norms.KindPolicy, Name: "core"})
	refused(err, fault.ErrRole)
	refused(publish(norms.Norm{Kind: norms.KindMask, Name: "电话", Method: "blur"}), view.ErrMask)
	refused(publish(norms.Norm{Kind: norms.KindRule, Name: "残缺", Items: []string{"人数:integer"}, Expression: "人数 >"}), formula.ErrSyntax)
	refused(publish(norms.Norm{Kind: norms.KindService, Name: "查询", Address: "https://example.test/q?key=1"}), rules.ErrForm)

	n.Must(publish(norms.Norm{Kind: norms.KindTag, Name: "法人", Synonyms: []string{"企业"}}))
	if found, err := n.Catalog.Count(consumer.Cataloger, catalog.Query{Tag: "法人"}); err != nil || found != 1 {
		t.Fatalf("the tag finds %d entries: %v", found, err)
	}
	n.Must(publish(norms.Norm{Kind: norms.KindRule, Name: "人数非负", Items: []string{"人数:integer"}, Expression: "人数 >= 0", Tag: "法人"}))
	task, err := n.Collection.Start(ctx, provider.Cataloger, collection.TaskRequest{Entry: code, Mode: rules.ModeReplace})
	n.Must(err)
	var batches int
	// collect reports whether the lake has the new batch encrypted.
	collect := func() bool {
		t.Helper()
		rows := strings.NewReader("编号,联系电话,人数\nA,13812345678,3\nB,13812345679,-1\n" + strings.Repeat("C,,-1\n", batches))
		run, err := n.Collection.Upload(ctx, provider.Cataloger, task.ID, "rows.csv", rows, collection.Options{SetAside: true})
		n.Must(err)
		_, err = n.Collection.Wait(ctx, provider.Cataloger, run.ID, collection.MaxWait)
		n.Must(err)
		batches++
		batch := n.Index.Reader().Record(ledgerpb.BatchKey(code, uint64(batches))).GetBatch()
		_, err = n.Lake.Batch(ctx, batch)
		n.Must(err)
		return batch.Encrypted
	}
	if collect() {
		t.Error("a batch of the lowest grade is encrypted without a policy")
	}

	application := sharing.Application{Entry: code, Purpose: sharing.Purpose{Basis: "统计法", Scenario: "商业普查"}}
	grant, err := n.Sharing.Apply(ctx, consumer.Cataloger, application)
	n.Must(err)
	_, err = n.Sharing.Step(ctx, consumer.Approver, grant.ID, sharing.Step{Action: rules.Sign})
	n.Must(err)
	_, err = n.Sharing.Step(ctx, provider.Approver, grant.ID, sharing.Step{Action: rules.Approve})
	n.Must(err)
	order := func() (sharing.Delivery, error) {
		return n.Sharing.Request(ctx, consumer.Cataloger, grant.ID, sharing.Order{Format: "csv"})
	}
	delivers := func(want string) string {
		t.Helper()
		delivery, err := order()
		n.Must(err)
		file, err := n.Sharing.Open(ctx, consumer.Cataloger, delivery.ID)
		n.Must(err)
		var got bytes.Buffer
		if n.Must(file.Write(&got)); !strings.Contains(got.String(), "\r\n"+want) || strings.Contains(got.String(), "\r\nB,") {
			t.Fatalf("delivered %q, want just the row %s", got.String(), want)
		}
		return delivery.ID
	}
	earlier := delivers("A,13812345678,3")
	n.Must(publish(norms.Norm{Kind: norms.KindMask, Name: "电话", Method: "keep:2,2"}))
	delivers("A,13*******78,3")
	_, err = n.Sharing.Open(ctx, consumer.Cataloger, earlier)
	refused(err, sharing.ErrExpired)
	unmasked := &sharing.Terms{Masks: map[string]string{"联系电话": rules.Unmasked}}
	_, err = n.Sharing.Step(ctx, provider.Approver, grant.ID, sharing.Step{Action: rules.Restrict, Reason: "需要联系商户", Terms: unmasked})
	n.Must(err)
	n.Must(publish(norms.Norm{Kind: norms.KindPolicy, Name: rules.GradeGeneral2, Mask: true, Countersign: true}))
	delivers("A,13812345678,3")
	holds := func(want int) []norms.Held {
		t.Helper()
		held, err := n.Norms.HeldGrants(ctx, secAdmin, page.Request{})
		if err != nil || held.Total != want {
			t.Fatalf("held: %+v, %v", held, err)
		}
		return held.Items
	}
	holds(0)

	entry, err := n.Catalog.Get(ctx, provider.Cataloger, code)
	n.Must(err)
	_, err = n.Catalog.Save(ctx, provider.Cataloger, catalog.Draft{Code: code, Revision: entry.Revision, Content: content(rules.GradeGeneral2)})
	n.Must(err)
	n.Review(provider, code, rules.Submit)
	_, err = order()
	refused(err, rules.ErrCountersign)
	for told, deadline := false, time.Now().Add(2*time.Minute); !told; time.Sleep(10 * time.Millisecond) {
		notices, err := n.Inbox.List(ctx, gatewaytest.Reviewer, inbox.Filter{})
		if n.Must(err); time.Now().After(deadline) {
			t.Fatal("the reviewer was not told")
		}
		for _, notice := range notices.Items {
			told = told || notice.Kind == "grant.held"
		}
	}
	if !holds(1)[0].Signable {
		t.Fatal("a countersignature would not free the grant")
	}
	n.Must(n.Norms.Countersign(ctx, gatewaytest.Reviewer, grant.ID, norms.Countersignature{}))
	holds(0)
	delivers("A,13*******78,3")

	n.Must(publish(norms.Norm{Kind: norms.KindPolicy, Name: rules.GradeGeneral1, Encrypt: true}))
	_, err = order()
	if refused(err, apps.ErrNoKey); !collect() {
		t.Error("the policy did not have a new batch encrypted")
	}
	n.Must(publish(norms.Norm{Kind: norms.KindPolicy, Name: rules.GradeGeneral1, BarredModes: []string{rules.DeliverFile}}))
	_, err = order()
	refused(err, rules.ErrModeBarred)
	holds(1)
	_, err = n.Sharing.Apply(ctx, consumer.Cataloger, application)
	refused(err, rules.ErrModeBarred)
	n.Must(n.Norms.Withdraw(ctx, secAdmin, norms.Name{Kind: norms.KindPolicy, Name: rules.GradeGeneral1}))
	holds(0)
	delivers("A,13*******78,3")

	weaker := &sharing.Terms{Masks: map[string]string{"联系电话": "keep:3,4"}}
	_, err = n.Sharing.Step(ctx, provider.Approver, grant.ID, sharing.Step{Action: rules.Restrict, Reason: "便于核对", Terms: weaker})
	n.Must(err)
	n.Must(n.Norms.Countersign(ctx, gatewaytest.Reviewer, grant.ID, norms.Countersignature{}))
	delivers("A,******,3")
}
