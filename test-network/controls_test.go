package testnetwork

import (
	"maps"
	"slices"
	"testing"
)

// controlsParts run on the node of TestControls, before its folder is searched and verified.
var controlsParts = map[string]func(t *testing.T, c *sharingCity){}

func TestControls(t *testing.T) {
	t.Parallel()
	c := newSharingCity(t)
	for _, name := range slices.Sorted(maps.Keys(controlsParts)) {
		t.Run(name, func(t *testing.T) { controlsParts[name](t, c) })
	}
	if result := c.Verify(); result.Status != 0 {
		t.Fatalf("verify: %s", result)
	}
}
