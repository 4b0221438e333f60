package gateway

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/jobs"
)

type unusedAccounts struct{}

func (unusedAccounts) Kind() string { return "unused_accounts" }

// guardAccounts gives accounts what they need of services that are made after them.
func (g *Gateway) guardAccounts(config accounts.Config) {
	g.Accounts.Config, g.Accounts.Keys, g.Accounts.Dial = config, g.Keys, g.Sources.Dial
	g.Accounts.Norms = func() (rules.Norms, error) { return g.Norms.Binding(g.NodeID) }
	g.Accounts.Share(g.Cluster)
	jobs.Handle(g.Jobs, func(ctx context.Context, _ *river.Job[unusedAccounts]) error {
		disabled, err := g.Accounts.DisableUnused(ctx)
		for _, id := range disabled {
			err = errors.Join(err, g.Activity.Note(ctx, "unused account disabled", "account/"+id, ""))
		}
		return err
	})
	g.Jobs.Every(time.Hour, unusedAccounts{})
}
