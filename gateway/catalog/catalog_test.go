package catalog_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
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
