package thematic_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/thematic"
	"github.com/catalogchain/catalogchain/gateway/view"
	"github.com/catalogchain/catalogchain/proto/fault"
)

func TestDerivedDataFollowsItsSourcesAndTheirGrants(t *testing.T) {
	c := newCity(t)
	code := c.derive(c.tax, c.byDistrict())
	onward := c.grant(c.statistics, c.tax, code, nil, nil)
	c.shares(onward, "徐汇,2,0.30 长宁,1,9007199254740993.01")

	// The statistics agency builds on it in turn.
	total := c.derive(c.statistics, thematic.Draft{Name: "合计", Abstract: "说明", SecrecyAssessed: true, PrivacyAssessed: true, Definition: thematic.Definition{
		Sources: []thematic.Source{{Entry: code}}, Items: []thematic.Item{{Name: "户数", From: "户数", Function: rules.Sum}},
	}})
	back := c.grant(c.market, c.statistics, total, nil, nil)
	c.shares(back, "3")

	c.upload(c.market, c.firms, "编号,区,姓名,住所\n5,长宁,孙七,戊路\n")
	entry := c.await(code, thematic.Current)
	c.await(total, thematic.Current)
	c.shares(back, "4")
	if read := entry.Batch.Sources; entry.Batch.Number != 2 || read[0].Entry != c.firms || read[0].Grant != c.granted || read[0].FirstBatch != 1 ||
		read[0].LastBatch != 2 || read[0].Rows != 4 || read[1].Grant != "" || read[1].Rows != 5 {
		t.Errorf("the lineage is %+v", entry.Batch)
	}
	from, err := c.Thematic.BatchesFrom(t.Context(), c.market.Cataloger, c.firms, thematic.BatchFilter{Batch: 2})
	if err != nil || from.Total != 1 || from.Items[0].Entry != code {
		t.Errorf("derived from batch 2: %+v, %v", from, err)
	}

	c.step(c.market, c.granted, sharing.Step{Action: rules.Restrict, Terms: within("长宁")})
	if got, err := c.shared(onward); strings.Contains(got, "徐汇") || err != nil && !rules.ErrOutdated.Is(err) {
		t.Errorf("just after the grant was narrowed: %q, %v", got, err)
	}
	c.await(code, thematic.Current)
	c.await(total, thematic.Current)
	c.shares(back, "2")

	permit, err := c.Sharing.Permit(t.Context(), sharing.Use{Grant: back, Who: access.Node})
	c.Must(err)
	running, stop := c.Sharing.Watch(t.Context(), permit)
	defer stop()
	c.step(c.market, c.granted, sharing.Step{Action: rules.Revoke})
	c.Eventually("a running delivery ends", func() bool { return running.Err() != nil })
	_, refreshErr := c.Thematic.Refresh(t.Context(), c.tax.Cataloger, code)
	_, sharedErr := c.shared(onward)
	_, furtherErr := c.shared(back)
	_, lookErr := c.Collection.Preview(t.Context(), c.statistics.Cataloger, total, 0, page.Request{})
	for _, err := range []error{refreshErr, sharedErr, furtherErr, lookErr} {
		if !rules.ErrSourceStopped.Is(err) {
			t.Errorf("after the revocation: %v", err)
		}
	}
	for who, kind := range map[access.Principal]string{c.market.Approver: "thematic.derived", c.tax.Cataloger: "thematic.stopped", c.statistics.Cataloger: "thematic.stopped"} {
		c.Eventually(who.Name+" is told", func() bool {
			notices, err := c.Inbox.List(t.Context(), who, inbox.Filter{})
			return err == nil && slices.ContainsFunc(notices.Items, func(n inbox.Notice) bool { return n.Kind == kind && n.Entry == code })
		})
	}

	// A new grant brings it back, once a definition that cites it is published.
	c.grant(c.tax, c.market, c.firms, []string{"编号", "区"}, within("崇明"))
	again := c.byDistrict()
	again.Code = code
	c.derive(c.tax, again)
	c.shares(onward, "崇明,1,5.00")
}

func TestSharingEndsWhenASourceGrantExpires(t *testing.T) {
	c := newCity(t)
	onward := c.grant(c.statistics, c.tax, c.derive(c.tax, c.byDistrict()), nil, nil)
	end := time.Now().Add(3 * time.Second)
	c.step(c.market, c.granted, sharing.Step{Action: rules.Restrict, ExpiresAt: end.Format(time.RFC3339Nano)})
	if permit, err := c.Sharing.Permit(t.Context(), sharing.Use{Grant: onward, Who: access.Node}); err == nil {
		running, stop := c.Sharing.Watch(t.Context(), permit)
		defer stop()
		c.Eventually("a running delivery ends, though no block says so", func() bool { return running.Err() != nil })
	}
	if _, err := c.shared(onward); !rules.ErrSourceStopped.Is(err) || time.Now().Before(end.Truncate(time.Millisecond)) {
		t.Errorf("got %v", err)
	}
}

func TestItemsKeepTheirMasksAndGradesAndGetAKeyOnlyIfItHolds(t *testing.T) {
	c := newCity(t)
	inner := c.joined(thematic.Item{From: "A.编号"}, thematic.Item{From: "流水"}, thematic.Item{Name: "负责人", From: "姓名"})
	inner.Sources[1].Join, inner.Sources[1].Where, inner.Having = thematic.Inner, []string{"金额 < 1"}, []string{"流水 != b"}
	code := c.derive(c.tax, inner)
	c.shares(c.grant(c.statistics, c.tax, code, nil, &sharing.Terms{Masks: map[string]string{"负责人": rules.Unmasked}}), "1,a,王**")
	entry, err := c.Catalog.Get(t.Context(), c.tax.Cataloger, code)
	c.Must(err)
	content := entry.Live.Content
	if owner := content.Items[2]; content.Grade != "general-3" || owner.Grade != "general-3" || owner.Personal != rules.PersonalOrdinary ||
		content.Derivation.Items[2].Mask != "name" || !content.Items[0].Key || !content.Items[1].Key || owner.Key {
		t.Errorf("got %v", content)
	}

	// The ordinary form knows nothing of derivations, and can neither drop nor outgrow one.
	content.Derivation, content.Abstract = nil, "新的说明"
	if entry, err = c.Catalog.Save(t.Context(), c.tax.Cataloger, catalog.Draft{Code: code, Revision: entry.Revision, Content: content}); err != nil || entry.Proposed.Content.Derivation == nil {
		t.Fatalf("editing the description: %v", err)
	}
	content.Items = content.Items[:2]
	if _, err := c.Catalog.Save(t.Context(), c.tax.Cataloger, catalog.Draft{Code: code, Revision: entry.Revision, Content: content}); !catalog.ErrDerivedItems.Is(err) {
		t.Errorf("dropping an item: %v", err)
	}
	if seen, err := c.Thematic.Get(t.Context(), c.market.Cataloger, code, thematic.Query{}); err != nil || seen.Definition != nil || seen.Version != 1 {
		t.Errorf("an outsider sees %+v, %v", seen, err)
	}
	down, err := c.Thematic.Derivatives(t.Context(), c.market.Cataloger, c.firms, page.Request{})
	if err != nil || down.Total != 1 || len(down.Items[0].Items) != 2 || down.Items[0].Items[1].Item != "姓名" {
		t.Errorf("the provider sees %+v, %v", down, err)
	}

	for name, draft := range map[string]thematic.Draft{
		"a firm may have several payments": c.joined(thematic.Item{From: "A.编号"}),
		"a firm may have no payment":       c.joined(thematic.Item{From: "A.编号"}, thematic.Item{From: "流水"}),
		"a group may have no name":         c.joined(thematic.Item{From: "姓名"}, thematic.Item{Name: "笔数", Function: rules.Count}),
	} {
		preview, err := c.Thematic.Preview(t.Context(), c.tax.Approver, draft)
		if err != nil || preview.Items[0].Key || len(preview.Rows) < 3 {
			t.Errorf("%s: %+v, %v", name, preview, err)
		}
	}
}

func TestADefinitionIsRefusedWithCauseAndPlace(t *testing.T) {
	c := newCity(t)
	for place, test := range map[string]struct {
		change func(*thematic.Draft)
		want   *fault.Definition
	}{
		"sources[0].entry":        {func(d *thematic.Draft) { d.Sources[0].Grant = "310-99" }, rules.ErrNoGrant},
		"sources[1].entry":        {func(d *thematic.Draft) { d.Sources[1].Entry = "1" }, rules.ErrNotLive},
		"sources[0].where[0]":     {func(d *thematic.Draft) { d.Sources[0].Where = []string{"住所 starts 甲"} }, view.ErrItem},
		"sources[1].on[0].item":   {func(d *thematic.Draft) { d.Sources[1].On = nil }, fault.ErrRequired},
		"sources[1].on[0].equals": {func(d *thematic.Draft) { d.Sources[1].On[0] = thematic.Match{Item: "流水", Equals: "姓名"} }, thematic.ErrJoinMasked},
		"sources[1].on[1].equals": {func(d *thematic.Draft) {
			d.Sources[1].On = append(d.Sources[1].On, thematic.Match{Item: "流水", Equals: "编号"})
		}, thematic.ErrJoinTypes},
		"items[0].from":     {func(d *thematic.Draft) { d.Items[0].From = "住所" }, rules.ErrNotGranted},
		"items[1].from":     {func(d *thematic.Draft) { d.Items[1].From = "编号" }, thematic.ErrAmbiguous},
		"items[2].function": {func(d *thematic.Draft) { d.Items[2].From = "姓名" }, thematic.ErrNotNumeric},
		"items[2].name":     {func(d *thematic.Draft) { d.Items[2].Name = "户数" }, fault.ErrRepeated},
		"having[0]":         {func(d *thematic.Draft) { d.Having = []string{"户数 > 很多"} }, view.ErrValue},
	} {
		draft := c.byDistrict()
		test.change(&draft)
		if _, err := c.Thematic.Save(t.Context(), c.tax.Cataloger, draft); !test.want.Is(err) || fault.From(err).Field != place {
			t.Errorf("%s: got %v, want %s", place, err, test.want.Code)
		}
	}
	if _, err := c.Thematic.Preview(t.Context(), c.statistics.Cataloger, c.byDistrict()); !rules.ErrNoGrant.Is(err) {
		t.Errorf("a preview by an agency without grants: %v", err)
	}
	c.step(c.market, c.granted, sharing.Step{Action: rules.Restrict, Terms: &sharing.Terms{Roles: []string{"approver"}, DailyRows: new(uint64(2))}})
	if _, err := c.Thematic.Preview(t.Context(), c.tax.Cataloger, c.byDistrict()); !sharing.ErrUserRole.Is(err) {
		t.Errorf("a preview by a role that the grant leaves out: %v", err)
	}
	entry, err := c.Thematic.Save(t.Context(), c.tax.Cataloger, c.byDistrict())
	c.Must(err)
	c.Review(c.tax, entry.Code, rules.Submit)
	run, err := c.Thematic.Refresh(t.Context(), c.tax.Cataloger, entry.Code)
	c.Must(err)
	if run = c.finished(c.tax, run); run.Report.Failure == nil || !sharing.ErrQuota.Is(run.Report.Failure) {
		t.Errorf("a refresh past the grant's quota: %+v", run)
	}
}

func TestABusySourceCausesOnlySoManyRefreshes(t *testing.T) {
	c := newCity(t)
	code := c.derive(c.tax, c.byDistrict())
	for i := range thematic.PerHour - 1 {
		c.upload(c.tax, c.payments, fmt.Sprintf("流水,编号,金额\nn%d,2,1\n", i))
		c.await(code, thematic.Current)
	}
	c.upload(c.tax, c.payments, "流水,编号,金额\nlast,2,1\n")
	c.Restart() // a start looks at every entry
	run, err := c.Thematic.Refresh(t.Context(), c.tax.Cataloger, code)
	c.Must(err)
	if run = c.finished(c.tax, run); run.Batch == nil || run.Batch.Number != thematic.PerHour+1 {
		t.Errorf("the refresh by hand: %+v", run)
	}
	c.shares(c.grant(c.statistics, c.tax, code, nil, nil), "徐汇,2,6.30 长宁,1,9007199254740993.01")
}
