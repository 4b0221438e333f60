package main

import (
	"errors"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/api"
	"github.com/catalogchain/catalogchain/gateway/catalog"
)

func init() {
	entries := group("catalog", "")

	paged(remote(entries, "history CODE", "List an entry's versions", func(c *call) error {
		return c.list(c.path("/entries/{}/versions"), "number", "time", "published=published_at", "place.block", "content.name", "digest")
	}))

	diff := remote(entries, "diff CODE", "Compare two versions; by default the last two", func(c *call) error {
		return answer(c, "GET", c.path("/entries/{}/diff", "from", "to"), nil, func(diff catalog.Diff) {
			c.say("Version %d to %d: %d changes", diff.From.Number, diff.To.Number, len(diff.Changes))
			c.printChanges(diff.Changes)
		})
	})
	diff.Flags().Uint32("from", 0, "the earlier version")
	diff.Flags().Uint32("to", 0, "the later version")

	remote(entries, "verify CODE", "Check an entry and record the result on the ledger", verifyEntry)

	remote(entries, "impact CODE", "List the tasks and grants that a change to an entry would touch", func(c *call) error {
		return answer(c, "GET", c.path("/entries/{}/impact"), nil, func(impact struct {
			Structural    bool `json:"structural"`
			NeedsOffline  bool `json:"needs_offline"`
			Tasks, Grants []any
		}) {
			c.say("Structure changes: %t. Must go offline first: %t.", impact.Structural, impact.NeedsOffline)
			c.table(impact.Tasks, "task=id", "source", "mode", "last_batch")
			c.table(impact.Grants, "grant=id", "state", "consumer=consumer_name", "lost_items")
		})
	})

	remote(entries, "lineage CODE", "Show what leads to an entry and what comes of it", func(c *call) error {
		return answer(c, "GET", c.path("/entries/{}/lineage"), nil, c.printLineage)
	})
}

func verifyEntry(c *call) error {
	var result struct {
		catalog.Verification
		Findings []api.Problem `json:"findings,omitempty"`
	}
	if err := c.do("POST", c.path("/entries/{}/verify"), nil, &result); err != nil {
		return err
	}
	err := c.print(result, func() {
		printTable(c.OutOrStdout(), [][]string{{"metadata:", result.Metadata}, {"copy:", result.Copy}, {"resource:", result.Resource}})
		c.printProblems(result.Findings)
	})
	if err == nil && !result.Passed {
		return errors.New("the entry failed verification")
	}
	return err
}

func (c *call) printChanges(changes []catalog.Change) {
	var rows [][]string
	for _, change := range changes {
		text := change.Before + change.After
		if change.Kind == catalog.Changed {
			text = change.Before + " → " + change.After
		}
		rows = append(rows, []string{"", change.Kind, strings.Trim(change.Item+"."+change.Field, "."), text})
	}
	printTable(c.OutOrStdout(), rows)
}

func (c *call) printLineage(lineage catalog.Lineage) {
	ids, from := map[string]string{}, map[string][]string{}
	for _, node := range lineage.Nodes {
		ids[node.Key] = node.Kind + " " + node.ID
	}
	for _, edge := range lineage.Edges {
		from[edge.To] = append(from[edge.To], ids[edge.From])
	}
	rows := [][]string{{"KIND", "ID", "STATE", "NAME", "FROM"}}
	for _, kind := range []string{"duty", "system", "data", "batch", "grant", "delivery"} {
		for _, node := range lineage.Nodes {
			if node.Kind == kind {
				rows = append(rows, []string{kind, node.ID, node.State, node.Name, strings.Join(from[node.Key], ", ")})
			}
		}
	}
	printTable(c.OutOrStdout(), rows)
}
