package catalog_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func wantFound(t *testing.T, n *gatewaytest.Node, who access.Principal, q catalog.Query, want int) {
	t.Helper()
	found, err := n.Catalog.Search(t.Context(), who, q)
	n.Must(err)
	if found.Total != want || len(found.Entries) != want {
		t.Fatalf("%s searching %+v found %d (%d listed), want %d", who.Name, q, found.Total, len(found.Entries), want)
	}
}

func TestSearchSurvivesRestartsAndLostFiles(t *testing.T) {
	n := gatewaytest.Start(t)
	owner, other := n.Agency("市场监管局"), n.Agency("民政局")
	n.Publish(owner, gatewaytest.Content("企业法人登记信息", &ledgerpb.Item{Name: "统一社会信用代码"}))
	n.Restart()
	snapshot := filepath.Join(n.Dir, "index", "search.snapshot")
	old, err := os.ReadFile(snapshot)
	n.Must(err)
	_, err = n.Catalog.Save(t.Context(), owner.Cataloger, catalog.Draft{Content: &ledgerpb.Content{Name: "企业年报"}})
	n.Must(err)
	_, err = n.Agencies.Update(t.Context(), gatewaytest.SysAdmin, owner.ID, agencies.Profile{Name: "市场监督管理局"})
	n.Must(err)

	for name, damage := range map[string]func() error{
		"nothing":           func() error { return nil },
		"an older snapshot": func() error { return os.WriteFile(snapshot, old, 0o600) },
		"a torn snapshot":   func() error { return os.WriteFile(snapshot, old[:len(old)/2], 0o600) },
		"no index":          func() error { return os.RemoveAll(filepath.Dir(snapshot)) },
	} {
		t.Log("restarting with", name)
		n.Stop()
		n.Must(damage())
		n.Resume()
		wantFound(t, n, owner.Cataloger, catalog.Query{Text: "企业"}, 2)
		wantFound(t, n, owner.Cataloger, catalog.Query{Text: "监督管理"}, 2)
		wantFound(t, n, other.Cataloger, catalog.Query{Text: "企业"}, 1)
		wantFound(t, n, other.Cataloger, catalog.Query{State: rules.StateDraft}, 0)
	}
}

func TestNamesFollowChanges(t *testing.T) {
	n, ctx := gatewaytest.Start(t), t.Context()
	owner := n.Agency("工商局")
	wantFound(t, n, owner.Cataloger, catalog.Query{Agency: "工商局"}, 0)
	code := n.Publish(owner, gatewaytest.Content("原名", &ledgerpb.Item{Name: "编号"}))
	_, err := n.Agencies.Update(ctx, gatewaytest.SysAdmin, owner.ID, agencies.Profile{Name: "市场监管局"})
	n.Must(err)
	wantFound(t, n, owner.Cataloger, catalog.Query{Agency: "市场 监管局"}, 1)
	if _, err := n.Agencies.Find("工商局"); !fault.ErrNotFound.Is(err) {
		t.Errorf("the agency's former name: %v", err)
	}

	// Imports and probes find entries by name, and would otherwise make this one again.
	entry, err := n.Catalog.Get(ctx, owner.Cataloger, code)
	n.Must(err)
	_, err = n.Catalog.Save(ctx, owner.Cataloger, catalog.Draft{Code: code, Revision: entry.Revision, Content: &ledgerpb.Content{Name: "弃用名"}})
	n.Must(err)
	_, err = n.Catalog.Step(ctx, owner.Cataloger, catalog.Ref{Code: code}, catalog.Step{Action: rules.Discard})
	n.Must(err)
	for name, want := range map[string][]string{"原名": {code}, "弃用名": nil} {
		if got, err := n.Index.Named(owner.ID, rules.LevelData, name); err != nil || !slices.Equal(got, want) {
			t.Errorf("after a discarded renaming, %s names %v, %v", name, got, err)
		}
	}
}

func TestAPastCatalogIsCountedBeyondItsPage(t *testing.T) {
	n := gatewaytest.Start(t)
	owner := n.Agency("工商局")
	var codes []string
	for _, name := range []string{"甲", "乙", "丙", "丁"} {
		codes = append(codes, n.Publish(owner, gatewaytest.Content(name, &ledgerpb.Item{Name: "编号"})))
	}
	n.Review(owner, codes[0], rules.RequestOffline)
	for date, want := range map[string]int{"2020-01-01": 0, "2099-01-01": 3, "2099-01-01T12:00:00Z": 3} {
		past, err := n.Catalog.AsOf(t.Context(), owner.Cataloger, catalog.PastQuery{Date: date, Request: page.Request{Offset: 1, Limit: 1}})
		if n.Must(err); past.Total != want || want > 0 && (len(past.Items) != 1 || past.Items[0].Code != codes[2]) {
			t.Errorf("as of %s: %+v", date, past)
		}
	}
}

func TestBulkEditFitsEachEntry(t *testing.T) {
	n, ctx := gatewaytest.Start(t), t.Context()
	clerk := n.Agency("民政局").Cataloger
	saved, err := n.Catalog.SaveAll(ctx, clerk, []catalog.Draft{
		{Level: rules.LevelDuty, Content: &ledgerpb.Content{Name: "养老服务"}},
		{Content: &ledgerpb.Content{Name: "名册", Cycle: "yearly", Items: []*ledgerpb.Item{{Name: "证件号", Personal: rules.PersonalSensitive}}}},
	})
	n.Must(err)
	patch := catalog.Patch{
		Entries:      []catalog.Ref{{Code: saved[0].Code}, {Code: saved[1].Code}},
		Set:          &ledgerpb.Content{Cycle: "sometimes", Grade: rules.GradeGeneral1},
		ItemDefaults: catalog.ItemDefaults{Grade: rules.GradeGeneral1},
	}
	if _, err := n.Catalog.EditAll(ctx, clerk, patch); err == nil || fault.From(err).Field != "cycle" {
		t.Errorf("an unknown cycle: %v", err)
	}
	patch.Set.Cycle = "daily"
	results, err := n.Catalog.EditAll(ctx, clerk, patch)
	n.Must(err)
	data, err := n.Catalog.Get(ctx, clerk, saved[1].Code)
	n.Must(err)
	if c := data.Content; results[0].Outcome != catalog.Unchanged || c.Cycle != "daily" || c.Grade != rules.GradeGeneral4 || c.Items[0].Grade != c.Grade {
		t.Errorf("the duty is %s, and the data %v", results[0].Outcome, c)
	}
}
