package thematic_test

import (
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/erasure"
	"github.com/catalogchain/catalogchain/gateway/norms"
	"github.com/catalogchain/catalogchain/gateway/thematic"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func TestDerivedBatchesGoWithAnErasureAndWhenSuperseded(t *testing.T) {
	c, ctx := newCity(t), t.Context()
	code := c.derive(c.tax, c.byDistrict())
	c.grant(c.statistics, c.tax, code, nil, nil)
	total := c.derive(c.statistics, thematic.Draft{Name: "合计", Abstract: "说明", SecrecyAssessed: true, PrivacyAssessed: true, Definition: thematic.Definition{
		Sources: []thematic.Source{{Entry: code}}, Items: []thematic.Item{{Name: "户数", From: "户数", Function: rules.Sum}},
	}})
	back := c.grant(c.market, c.statistics, total, nil, nil)
	c.shares(back, "3")
	gone := func(code string, number uint64) bool {
		batch := c.Index.Reader().Record(ledgerpb.BatchKey(code, number)).GetBatch()
		held, err := c.Lake.Holds(ctx, batch)
		c.Must(err)
		return !held && batch.DiscardedAt != 0
	}

	e, err := c.Erasures.Request(ctx, c.market.Cataloger, erasure.Request{Entry: c.firms, Item: "编号", Values: []string{"1"}, Ground: "order", Reason: "决定书"})
	c.Must(err)
	_, err = c.Erasures.Step(ctx, c.market.Approver, e.ID, erasure.Step{Action: rules.ErasureApprove})
	c.Must(err)
	c.Eventually("the erasure ends", func() bool {
		e, err = c.Erasures.Get(ctx, c.market.Approver, e.ID)
		return err != nil || e.State == rules.ErasureDone
	})
	if c.Must(err); !gone(code, 1) || !gone(total, 1) {
		t.Fatal("a derived batch has outlasted the erasure")
	}
	before := c.await(code, thematic.Current).Batch.Number
	c.await(total, thematic.Current)
	c.shares(back, "2")
	c.awaitNotice(c.statistics, "erasure.received")

	c.upload(c.market, c.firms, "编号,区,姓名,住所\n5,长宁,孙七,戊路\n")
	current := c.await(code, thematic.Current).Batch.Number
	if gone(code, before) {
		t.Fatal("a batch went as soon as it was superseded")
	}
	c.Erasures.KeepSuperseded = 0
	_, err = c.Norms.Publish(ctx, access.Principal{Account: "security", Role: access.SecAdmin}, norms.Norm{Kind: norms.KindMask, Name: "电话", Method: "phone"}) // has every entry looked at
	c.Must(err)
	c.Eventually("the superseded batch goes", func() bool { return gone(code, before) })
	if gone(code, current) {
		t.Error("the current batch went too")
	}
}
