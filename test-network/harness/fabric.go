package harness

import (
	"context"
	"testing"

	"github.com/catalogchain/catalogchain/test-network/fabrictest"
	"github.com/catalogchain/catalogchain/test-network/need"
)

// With CATALOGCHAIN_HOST=fabric each server is the city's gateway on a new network.
func init() {
	hosts["fabric"] = func(t testing.TB) []string {
		return []string{"--fabric", Fabric(t, fabrictest.Options{NoGateways: true}).Node("city").Profile()}
	}
}

// Fabric starts a local Fabric network that lasts as long as the test. It fills in the options'
// Program and Dir, and skips the test where Fabric is absent.
func Fabric(t testing.TB, options fabrictest.Options) *fabrictest.Network {
	t.Helper()
	need.Fabric(t)
	options.Program, options.Dir = Program(t), t.TempDir()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	network, err := fabrictest.Start(ctx, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := network.Close(); err != nil {
			t.Error(err)
		}
	})
	return network
}
