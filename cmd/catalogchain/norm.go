package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/norms"
)

func init() {
	norm := group("norm", "Publish tags, quality rules, masks and services for nodes to follow")
	list := paged(remote(norm, "list [TEXT]", "List what all nodes have published", func(c *call) error {
		return c.list(c.path("/norms"+c.textQuery(), "kind", "entry"), "kind", "name", "node", "common", "synonyms", "expression", "method", "address", "value")
	}))
	list.Flags().String("kind", "", strings.Join(norms.Kinds.Values(), ", "))
	list.Flags().String("entry", "", "only the services of this entry")
	remote(norm, "withdraw KIND NAME", "Take back one of this node's norms", func(c *call) error {
		return c.show("POST", "/norms/withdrawals", norms.Name{Kind: c.args[0], Name: c.args[1]})
	})
	publishing(norm, norms.KindTag, "tag NAME", "Publish a tag").StringSlice("synonyms", nil, "other tags that mean the same")
	publishing(norm, norms.KindMask, "mask WORD", "Mask the items whose names end with a word").String("method", "", "such as hide, phone or keep:3,4")

	rule := publishing(norm, norms.KindRule, "rule NAME", "Publish a quality rule")
	rule.String("expression", "", "the condition that rows must meet")
	rule.StringSlice("items", nil, "the items that it reads, as NAME or NAME:TYPE; it binds every entry that has them")
	rule.String("tag", "", "only entries with this tag")
	rule.String("dimension", "", strings.Join(rules.Dimensions.Values(), ", "))
	rule.Bool("warn", false, "report a row that fails, and accept it")

	service := publishing(norm, norms.KindService, "service NAME", "Register a service")
	service.String("address", "", "its own URL, without a query; needed only without an entry")
	service.String("entry", "", "the entry whose data every node serves under this name")
	service.String("description", "", "what it does")

	addPolicyCommands(group("policy", "Keep the security policy: modes, masking, encryption and approvals by grade"))
}

func addPolicyCommands(policy *cobra.Command) {
	remote(policy, "show", "Show the policy in force on this node", func(c *call) error {
		return c.list("/policy", "grade", "modes", "mask", "encrypt", "countersign")
	})
	set := publishing(policy, norms.KindPolicy, "set GRADE", "Replace this node's line for a grade and those above it")
	set.StringSlice("barred-modes", nil, "any of "+strings.Join(rules.SharingModes.Values(), ", "))
	set.Bool("mask", false, "items leave only masked")
	set.Bool("encrypt", false, "items are stored encrypted, and delivered encrypted to the consumer's key")
	set.Bool("countersign", false, "a grant needs a reviewer's approval too")
	publishing(policy, norms.KindSignIn, "tighten SETTING", "Tighten a rule of signing in: "+strings.Join(rules.SignInSettings.Values(), ", ")).
		Int("value", 0, "the setting's new value")
	remote(policy, "sign-in", "Show the rules of signing in that are in force on this node", func(c *call) error {
		return c.show("GET", "/policy/sign-in", nil, rules.SignInSettings.Values()...)
	})
	paged(remote(policy, "held", "List the grants that the policy holds up", func(c *call) error {
		return c.list(c.path("/policy/held-grants"), "grant", "entry=entry_name", "consumer", "grade", "signable", "why=why.en")
	}))
	remote(policy, "countersign GRANT", "As a reviewer, add the approval that the policy asks for", func(c *call) error {
		return c.show("POST", c.path("/grants/{}/countersignature"), norms.Countersignature{})
	})
}

// publishing adds a command that publishes one kind of norm, and returns its flags.
func publishing(parent *cobra.Command, kind, usage, summary string) *pflag.FlagSet {
	return remote(parent, usage, summary, func(c *call) error {
		norm := c.fields("synonyms", "method", "expression", "items", "tag", "dimension", "warn", "address", "entry", "description",
			"barred-modes", "mask", "encrypt", "countersign", "value")
		norm["kind"], norm["name"] = kind, c.args[0]
		return c.show("POST", "/norms", norm, "kind", "name", "node", "binds every node=common")
	}).Flags()
}
