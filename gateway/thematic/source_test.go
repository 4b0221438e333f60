package thematic_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/norms"
	"github.com/catalogchain/catalogchain/gateway/objections"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/thematic"
)

func TestWithdrawingAnyBatchOfASourceHoldsItsRowsBack(t *testing.T) {
	c := newCity(t)
	c.upload(c.tax, c.payments, "流水,编号,金额\nmistake,2,100\n")
	c.upload(c.tax, c.payments, "流水,编号,金额\nlater,2,1\n")
	code := c.derive(c.tax, c.byDistrict())
	onward := c.grant(c.statistics, c.tax, code, nil, nil)
	c.shares(onward, "徐汇,2,101.30 长宁,1,9007199254740993.01")
	c.deliver(c.statistics, onward)

	const right = "徐汇,2,1.30 长宁,1,9007199254740993.01"
	_, err := c.Collection.Withdraw(t.Context(), c.tax.Cataloger, c.tasks[c.payments], collection.Withdrawal{Batch: 2, Reason: "误传"})
	c.Must(err)
	if got, err := c.shared(onward); got != right && !rules.ErrOutdated.Is(err) {
		t.Errorf("just after the withdrawal: %q, %v", got, err)
	}
	c.await(code, thematic.Current)
	c.shares(onward, right)
	c.awaitNotice(c.statistics, "batch.withdrawn")
}

func TestAPublishedMaskReachesDerivedData(t *testing.T) {
	c := newCity(t)
	onward := c.grant(c.statistics, c.tax, c.derive(c.tax, c.joined(thematic.Item{Name: "所在地", From: "区"})), nil, nil)
	c.shares(onward, "徐汇 徐汇 徐汇 长宁")
	guardian := access.Principal{Account: "secadmin", Role: access.SecAdmin}
	_, err := c.Norms.Publish(t.Context(), guardian, norms.Norm{Kind: norms.KindMask, Name: "区", Method: "hide"})
	c.Must(err)
	if got, err := c.shared(onward); strings.Contains(got, "徐汇") || err != nil && !rules.ErrOutdated.Is(err) {
		t.Errorf("after the mask was published: %q, %v", got, err)
	}
}

func TestAThematicEntryNeedsItsProvidersConsent(t *testing.T) {
	c := newCity(t)
	onward := c.grant(c.statistics, c.tax, c.derive(c.tax, c.byDistrict()), nil, nil)
	c.step(c.market, c.granted, sharing.Step{Action: rules.Restrict, Terms: &sharing.Terms{Onward: new(false)}})
	_, sharedErr := c.shared(onward)
	_, previewErr := c.Thematic.Preview(t.Context(), c.tax.Cataloger, c.byDistrict())
	_, saveErr := c.Thematic.Save(t.Context(), c.tax.Cataloger, c.byDistrict())
	for i, err := range []error{sharedErr, previewErr, saveErr} {
		if !rules.ErrSourceStopped.Is(err) {
			t.Errorf("%d: without consent: %v", i, err)
		}
	}
	if offers, err := c.Thematic.Offers(t.Context(), c.tax.Cataloger, page.Request{}); err != nil || len(offers.Items) != 0 {
		t.Errorf("offered %+v, %v", offers, err)
	}
	c.step(c.market, c.granted, sharing.Step{Action: rules.Restrict, Terms: &sharing.Terms{Onward: new(true)}})
	c.shares(onward, "徐汇,2,0.30 长宁,1,9007199254740993.01")
}

func TestACorrectionIsToldToThoseWhoGotDerivedData(t *testing.T) {
	c, ctx := newCity(t), t.Context()
	code := c.derive(c.tax, c.byDistrict())
	onward := c.grant(c.statistics, c.tax, code, nil, nil)
	c.grant(c.market, c.tax, code, nil, nil) // never used
	c.deliver(c.statistics, onward)

	toldOf := func(key, item, corrected string) (grants []string) {
		o, err := c.Objections.Raise(ctx, gatewaytest.Reviewer, objections.Request{Entry: c.firms, Rows: []string{key}, Items: []string{item}, Reason: "有误"})
		c.Must(err)
		c.upload(c.market, c.firms, "编号,区,姓名,住所\n"+corrected)
		o, err = c.Objections.Step(ctx, c.market.Cataloger, o.ID, objections.Step{Action: rules.CorrectObjection})
		c.Must(err)
		for _, told := range o.Told {
			grants = append(grants, told.Grant)
		}
		return grants
	}
	if told := toldOf("4", "区", "4,金山,钱六,丁路\n"); told != nil {
		t.Errorf("of a row outside the grant's filter, told %q", told)
	}
	if told := toldOf("2", "姓名", "2,徐汇,李肆,乙路\n"); told != nil {
		t.Errorf("of an item that is not used, told %q", told)
	}
	if told := toldOf("3", "区", "3,徐汇,赵五,丙路\n"); !slices.Equal(told, []string{c.granted, onward}) {
		t.Errorf("told %q", told)
	}
	c.awaitNotice(c.statistics, "objection.wrong_source")
}

func (c *city) deliver(a gatewaytest.Agency, grant string) {
	c.t.Helper()
	delivery, err := c.Sharing.Request(c.t.Context(), a.Cataloger, grant, sharing.Order{})
	for err == nil && delivery.State == sharing.Preparing {
		delivery, err = c.Sharing.Await(c.t.Context(), a.Cataloger, delivery.ID, sharing.MaxWait)
	}
	c.Must(err)
}

func (c *city) awaitNotice(a gatewaytest.Agency, kind string) {
	c.t.Helper()
	c.Eventually("the notice "+kind, func() bool {
		notices, err := c.Inbox.List(c.t.Context(), a.Cataloger, inbox.Filter{})
		return err == nil && slices.ContainsFunc(notices.Items, func(n inbox.Notice) bool { return n.Kind == kind })
	})
}
