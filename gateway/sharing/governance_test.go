package sharing_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/source"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// waits wants the node's only open task to be this one, or for no kind none.
func (c *city) waits(who access.Principal, kind string, days int) {
	c.t.Helper()
	all, err := c.Inbox.Todos(c.t.Context(), gatewaytest.Auditor, inbox.TodoFilter{Node: true})
	c.Must(err)
	own, err := c.Inbox.Todos(c.t.Context(), who, inbox.TodoFilter{})
	c.Must(err)
	if kind == "" && all.Total > 0 || kind != "" && (all.Total != 1 || own.Total != 1 || own.Items[0].Kind != kind || own.Items[0].Days != days) {
		c.t.Fatalf("open: %+v; want %s for %s in %d days", all.Items, kind, who.Account, days)
	}
}

func (c *city) noticeKinds(who access.Principal) (kinds []string) {
	c.t.Helper()
	notices, err := c.Inbox.List(c.t.Context(), who, inbox.Filter{})
	c.Must(err)
	for _, notice := range notices.Items {
		kinds = append(kinds, notice.Kind)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

func TestEachStepHasItsDeadline(t *testing.T) {
	c := newCity(t)
	id := c.apply()
	take := func(who access.Principal, action string) {
		t.Helper()
		c.step(who, id, sharing.Step{Action: action, Reason: "理由"})
	}
	c.waits(c.consumer.Approver, "grant.sign", 3)
	take(c.consumer.Approver, rules.Sign)
	c.waits(c.provider.Approver, "grant.reply", 10)
	returned := c.step(c.provider.Approver, id, sharing.Step{Action: rules.Return, Missing: []string{"具体条款", "保存期限"}})
	same(t, returned.Missing, "具体条款", "保存期限")
	c.waits(c.consumer.Cataloger, "grant.complete", 10)
	again := c.step(c.consumer.Cataloger, id, sharing.Step{Action: rules.Resubmit, Purpose: sharing.Purpose{Basis: "第七十四条"}, Items: []string{"编号"}})
	same(t, append(again.Asked.Items, again.Basis, again.Scenario), "编号", "第七十四条", "核对参保资格")
	take(c.consumer.Approver, rules.Sign)
	take(c.provider.Approver, rules.ExtendReply)
	c.waits(c.provider.Approver, "grant.reply", 20)
	take(c.provider.Approver, rules.Refuse)
	c.waits(c.provider.Approver, "", 0)
	take(c.consumer.Approver, rules.DisputeGrant)
	c.waits(gatewaytest.Reviewer, "grant.dispute", 10)
	take(gatewaytest.Reviewer, rules.Remand)
	take(c.provider.Approver, rules.Approve)
	c.waits(c.provider.Cataloger, "grant.deliver", 20)
	c.collect(rules.ModeReplace, people)
	c.waits(c.provider.Cataloger, "", 0)

	date := calendar.Date(time.Now().AddDate(0, 0, 9))
	suspended := c.step(c.provider.Approver, id, sharing.Step{Action: rules.Suspend, Reason: "超范围使用", RectifyBy: date})
	same(t, []string{calendar.Date(suspended.Deadline.Due)}, date)
	c.waits(c.provider.Approver, "grant.rectify", 0)
	take(c.provider.Approver, rules.ResumeGrant)
	c.Alerts.Now = func() time.Time { return time.Now().AddDate(0, 11, 15) }
	c.Must(c.Monitor.Look(t.Context(), gatewaytest.Reviewer))
	same(t, c.noticeKinds(c.consumer.Cataloger),
		"alert.grant_expiring", "grant.approve", "grant.extend", "grant.refuse", "grant.remand", "grant.resume", "grant.return", "grant.suspend")
}

func TestAllThatIsWrongWithTermsIsToldAtOnce(t *testing.T) {
	c := newCity(t)
	in := c.application()
	in.Scenario, in.Terms = "", sharing.Terms{
		App: "不存在", Roles: []string{"auditor"}, Environment: "test", Addresses: []string{"10.1.2.3/8"}, Rate: new(uint64(1 << 62)),
		Filter: []view.Condition{{Item: "年龄", Op: ">", Values: []string{"六十"}}}, Masks: map[string]string{"编号": "year"},
	}
	_, err := c.Sharing.Apply(t.Context(), c.consumer.Cataloger, in)
	c.refused(err, source.ErrNetwork, "scenario", "app", "roles[0]", "environment", "addresses[0]", "rate", "filter[0]", "masks.编号")

	in = c.application()
	in.Filter = []view.Condition{{Item: "病史", Op: "filled"}}
	_, err = c.Sharing.Apply(t.Context(), c.consumer.Cataloger, in)
	c.refused(err, rules.ErrNotShared, "filter")
	same(t, c.listed(gatewaytest.Auditor, sharing.Filter{}))
}

func TestOnlyTheProviderUnmasksAndItsFilterGivesNothingAway(t *testing.T) {
	c := newCity(t)
	c.republish(namesArePersonal)
	inClear := map[string]string{"姓名": rules.Unmasked}
	id := c.grantWith(sharing.Terms{Masks: inClear})
	masks := func() map[string]string { return c.permitted(sharing.Use{Grant: id, Who: access.Node}).Spec.Masks }
	if !maps.Equal(masks(), map[string]string{"姓名": "name"}) {
		t.Fatalf("an applicant's wish gave the masks %v", masks())
	}
	hidden := []view.Condition{{Item: "病史", Op: "!=", Values: []string{"高血压"}}}
	own := c.step(c.provider.Approver, id, sharing.Step{Action: rules.Restrict, Reason: "同意明文", Terms: &sharing.Terms{Masks: inClear, Filter: hidden}})
	request, err := c.Sharing.Amend(t.Context(), c.consumer.Cataloger, id, sharing.Amendment{
		Kind: rules.Change, Reason: "不再需要年龄", Items: []string{"编号", "姓名"}, Terms: &sharing.Terms{Filter: []view.Condition{}},
	})
	c.Must(err)
	_, err = c.Sharing.Amend(t.Context(), c.consumer.Cataloger, id, sharing.Amendment{Kind: rules.Renew, Reason: "继续使用"})
	c.refused(err, sharing.ErrAmending)
	same(t, []string{c.approved(request.ID, nil).State}, rules.GrantEffected)

	seen, err := c.Sharing.Get(t.Context(), c.consumer.Cataloger, id)
	c.Must(err)
	for _, scope := range []sharing.Scope{request.Terms, request.Asked, seen.Terms, seen.Asked} {
		if scope.Imposed != nil || !scope.Withheld {
			t.Errorf("the consumer sees %+v", scope)
		}
	}
	if spec := c.permitted(sharing.Use{Grant: id, Who: access.Node}).Spec; len(own.Terms.Imposed) != 1 || len(spec.Filter) != 1 || len(spec.Masks) != 0 || len(spec.Items) != 2 {
		t.Fatalf("after the change: %+v", spec)
	}

	renewal, err := c.Sharing.Amend(t.Context(), c.consumer.Cataloger, id, sharing.Amendment{Kind: rules.Renew, Reason: "继续使用"})
	c.Must(err)
	c.approved(renewal.ID, nil)
	same(t, []int64{c.permitted(sharing.Use{Grant: id, Who: access.Node}).Grant.ExpiresAt}, seen.ExpiresAt.AddDate(1, 0, 0).UnixMilli())
}

func TestTheThreeLists(t *testing.T) {
	c := newCity(t)
	ctx, outsider := t.Context(), c.Agency("体育局").Cataloger
	demand, err := c.Sharing.FileDemand(ctx, c.consumer.Cataloger, sharing.DemandRequest{
		Need: sharing.Need{Name: "殡葬火化信息", Items: []string{"火化日期"}}, Purpose: c.application().Purpose, Provider: "民政局",
	})
	c.Must(err)
	_, err = c.Sharing.Demand(ctx, c.provider.Approver, demand.ID)
	c.refused(err, fault.ErrNotFound) // it is only suggested
	take := func(who access.Principal, step sharing.DemandStep) {
		t.Helper()
		_, err := c.Sharing.StepDemand(ctx, who, demand.ID, step)
		c.Must(err)
	}
	take(c.consumer.Approver, sharing.DemandStep{Action: rules.Sign})
	c.waits(gatewaytest.Reviewer, "demand.assign", 5)
	take(gatewaytest.Reviewer, sharing.DemandStep{Action: rules.AssignDemand})
	take(c.provider.Approver, sharing.DemandStep{Action: rules.AcceptDemand})
	c.waits(c.provider.Cataloger, "demand.meet", 15)
	bound := func(r page.Request) (lines []string) {
		list, err := c.Sharing.Responsibilities(ctx, outsider, sharing.ListFilter{Agency: "民政局", Request: r})
		c.Must(err)
		for _, line := range list.Items {
			lines = append(lines, strings.Join(line.Items, ","))
		}
		return lines
	}
	same(t, bound(page.Request{}), "火化日期", "编号,姓名,年龄")
	same(t, slices.Concat(bound(page.Request{Limit: 1}), bound(page.Request{Offset: 1, Limit: 1}), bound(page.Request{Offset: 2})), bound(page.Request{})...)
	take(c.provider.Cataloger, sharing.DemandStep{Action: rules.MeetDemand, Entry: c.code})

	id := c.grant()
	c.collect(rules.ModeReplace, people)
	list := func(who access.Principal, step sharing.ListingStep) sharing.Listing {
		t.Helper()
		listing, err := c.Sharing.StepListing(ctx, who, c.code, step)
		c.Must(err)
		return listing
	}
	barred := func() int {
		all, err := c.Sharing.NegativeList(ctx, outsider, sharing.ListFilter{})
		c.Must(err)
		return all.Total
	}
	same(t, list(c.provider.Cataloger, sharing.ListingStep{Action: rules.ProposeBar, Items: []string{"年龄"}, Basis: "统计法"}).Grants, id)
	list(c.provider.Approver, sharing.ListingStep{Action: rules.Sign})
	c.waits(gatewaytest.Reviewer, "negative.review", 5)
	before := barred()
	list(gatewaytest.Reviewer, sharing.ListingStep{Action: rules.ConfirmBar})
	same(t, []int{before, barred()}, 0, 1)
	same(t, bound(page.Request{}), "编号,姓名")
	grant, err := c.Sharing.Get(ctx, c.consumer.Cataloger, id)
	c.Must(err)
	c.refused(grant.Blocked, rules.ErrBarred)
	same(t, c.noticeKinds(c.consumer.Cataloger), "demand.accept", "demand.assign", "demand.meet", "grant.approve", "negative.listed")
	public, err := c.Sharing.Listing(ctx, outsider, c.code)
	if c.Must(err); public.Listed == nil || public.History != nil || public.Grants != nil || len(public.Actions) > 0 {
		t.Errorf("an outsider sees %+v", public)
	}
}

func TestSamplesHoldNoRealData(t *testing.T) {
	c := newCity(t)
	c.republish(namesArePersonal)
	sample := func(in sharing.SampleRequest) string {
		var text strings.Builder
		file, err := c.Sharing.SampleFile(t.Context(), c.consumer.Cataloger, in)
		c.Must(err)
		c.Must(file.Write(&text))
		return text.String()
	}
	before := sample(sharing.SampleRequest{Entry: c.code, Rows: 3})
	c.collect(rules.ModeReplace, people)
	if after := sample(sharing.SampleRequest{Grant: c.apply(), Rows: 3}); after != before || !strings.HasPrefix(after, "\uFEFF编号,姓名,年龄\r\n000001,样**,") {
		t.Fatalf("before collection %q, and after %q", before, after)
	}
}
