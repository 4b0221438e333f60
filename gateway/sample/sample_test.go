package sample

import (
	"context"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
)

func TestALoadThatIsCutOffEndsLikeAWholeOne(t *testing.T) {
	whole := gatewaytest.Start(t)
	_, err := Load(t.Context(), whole.Gateway)
	whole.Must(err)
	height := whole.Index.Head().Height

	states := map[string]bool{}
	whole.Must(whole.Catalog.Each(t.Context(), gatewaytest.Reviewer, catalog.Query{}, func(s catalog.Summary) error {
		states[s.State] = true
		return nil
	}))
	if want := len(rules.States) - 1; len(states) != want { // all but discarded
		t.Errorf("entries are in the states %v", states)
	}

	cut := gatewaytest.Start(t)
	for _, at := range []uint64{5, height / 2, height - 18, height - 6} {
		ctx, cancel := context.WithCancel(t.Context())
		stopped := make(chan struct{})
		go func() {
			defer close(stopped)
			for ctx.Err() == nil && cut.Index.Head().Height < at {
				time.Sleep(time.Millisecond)
			}
			cancel()
		}()
		_, _ = Load(ctx, cut.Gateway) // on a fast machine the last cut may come too late
		cancel()
		<-stopped
		cut.Restart()
	}
	made, err := Load(t.Context(), cut.Gateway)
	cut.Must(err)

	// Each write is a block of its own, so one that was repeated or lost would show.
	if got := cut.Index.Head().Height; got != height {
		t.Errorf("%d blocks, want %d", got, height)
	}
	for _, account := range made {
		if p, err := cut.Accounts.Authenticate(t.Context(), account.Token); err != nil || p.Role != account.Role {
			t.Errorf("%s: %v, %v", account.Username, p, err)
		}
	}
	if all, err := cut.Accounts.List(t.Context(), gatewaytest.SysAdmin, accounts.Filter{}); all.Total != len(made) {
		t.Errorf("%d accounts, want %d: %v", all.Total, len(made), err)
	}
}
