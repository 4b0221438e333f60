package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/gateway/sharing"
)

func TestALongWaitForADeliveryIsToldOnce(t *testing.T) {
	for preparing, want := range map[int64]int{1: 0, 4: 1} {
		var answers atomic.Int64
		node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			state := sharing.Sent
			if answers.Add(1) <= preparing {
				state = sharing.Preparing
			}
			_, _ = fmt.Fprintf(w, `{"id": "310-7", "state": %q}`, state)
		}))
		t.Cleanup(node.Close)
		t.Setenv("CATALOGCHAIN_URL", node.URL)
		t.Setenv("CATALOGCHAIN_CA", "")
		var told strings.Builder
		parent := new(cobra.Command)
		remote(parent, "send", "", func(c *call) error { return awaitDelivery(c, "/grants/310-1/deliveries", nil) })
		parent.SetArgs([]string{"send"})
		parent.SetOut(io.Discard)
		parent.SetErr(&told)
		if err := parent.ExecuteContext(t.Context()); err != nil || strings.Count(told.String(), "delivery show 310-7") != want {
			t.Errorf("after %d answers that it is preparing: %q, %v", preparing, &told, err)
		}
	}
}
