package sample

import (
	"context"
	"fmt"
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/ledger"
	"github.com/catalogchain/catalogchain/gateway/sharing"
)

type grant struct {
	Consumer string        `json:"consumer"`
	Entry    string        `json:"entry"`
	Mode     string        `json:"mode"`
	Items    []string      `json:"items"`
	Basis    string        `json:"basis"`
	Scenario string        `json:"scenario"`
	State    string        `json:"state"`
	Terms    sharing.Terms `json:"terms"`
	// Reason is why the application was refused.
	Reason   string `json:"reason"`
	Download bool   `json:"download"`
}

// answers gives the steps from an application to each state.
var answers = map[string][]string{
	rules.GrantSigned:  {rules.Sign},
	rules.GrantActive:  {rules.Sign, rules.Approve},
	rules.GrantRefused: {rules.Sign, rules.Refuse},
}

func (l *loader) share(ctx context.Context) error {
	for _, g := range l.Grants {
		if err := l.grant(ledger.Part(ctx, g.Consumer+" "+g.Entry+g.Mode), g); err != nil {
			return fmt.Errorf("%s's application for %s: %w", g.Consumer, g.Entry, err)
		}
	}
	return nil
}

func (l *loader) grant(ctx context.Context, g grant) error {
	entry := l.Entries[slices.IndexFunc(l.Entries, func(e entry) bool { return e.Content.Name == g.Entry })]
	consumer, provider := l.staff[g.Consumer], l.staff[entry.Agency]
	applied, err := l.Sharing.Apply(ctx, consumer.cataloger, sharing.Application{
		Entry: l.codes[g.Entry], Mode: g.Mode, Items: g.Items, Purpose: sharing.Purpose{Basis: g.Basis, Scenario: g.Scenario}, Terms: g.Terms,
	})
	if err != nil {
		return err
	}
	for _, action := range answers[g.State] {
		who, step := consumer.approver, sharing.Step{Action: action}
		if action != rules.Sign {
			who, step.Reason = provider.approver, g.Reason
		}
		if action == rules.Approve && g.Terms.Onward != nil {
			step.Terms = &sharing.Terms{Onward: g.Terms.Onward}
		}
		if _, err := l.Sharing.Step(ledger.Part(ctx, action), who, applied.ID, step); err != nil {
			return err
		}
	}
	if !g.Download {
		return nil
	}
	delivery, err := l.Sharing.Request(ledger.Part(ctx, "delivery"), consumer.cataloger, applied.ID, sharing.Order{})
	for err == nil && delivery.State == sharing.Preparing {
		delivery, err = l.Sharing.Await(ctx, consumer.cataloger, delivery.ID, sharing.MaxWait)
	}
	if err != nil {
		return err
	} else if delivery.Problem != nil {
		return delivery.Problem
	}
	_, err = l.Sharing.Check(ledger.Part(ctx, "receipt"), consumer.cataloger, sharing.Claim{Delivery: delivery.ID, Digest: delivery.File, Confirm: true})
	return err
}
