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
