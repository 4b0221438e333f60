package agencies_test

import (
	"testing"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/proto/fault"
)

func TestANameMeansOneAgency(t *testing.T) {
	n := gatewaytest.Start(t)
	admin := access.Principal{Account: "admin", Role: access.SysAdmin}
	first, err := n.Agencies.Create(t.Context(), admin, agencies.Profile{Name: "人力资源和\r\n社会保障局"})
	if n.Must(err); first.Name != "人力资源和社会保障局" {
		t.Errorf("a wrapped name was kept as %q", first.Name)
	}
	for name, want := range map[string]*fault.Definition{
		"人力资源和 社会保障局": agencies.ErrNameTaken,
		first.ID:      agencies.ErrName,
		"*":           agencies.ErrName,
		"\u200b":      fault.ErrRequired,
	} {
		if _, err := n.Agencies.Create(t.Context(), admin, agencies.Profile{Name: name}); !want.Is(err) {
			t.Errorf("%q: got %v, want %s", name, err, want.Code)
		}
	}
}

func TestNamerFollowsARenaming(t *testing.T) {
	n := gatewaytest.Start(t)
	admin := access.Principal{Account: "admin", Role: access.SysAdmin}
	agency, err := n.Agencies.Create(t.Context(), admin, agencies.Profile{Name: "工商局"})
	n.Must(err)
	before, err := n.Agencies.Namer()
	n.Must(err)
	_, err = n.Agencies.Update(t.Context(), admin, agency.ID, agencies.Profile{Name: "市场监督管理局"})
	n.Must(err)
	after, err := n.Agencies.Namer()
	if n.Must(err); before(agency.ID) != "工商局" || after(agency.ID) != "市场监督管理局" || after("nobody") != "nobody" {
		t.Errorf("%q, then %q, and %q for an unknown id", before(agency.ID), after(agency.ID), after("nobody"))
	}
}
