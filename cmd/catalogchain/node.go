package main

import (
	"errors"
	"net/url"

	"github.com/catalogchain/catalogchain/gateway/cascade"
)

var (
	nodeFields = []string{"id", "name", "kind", "prefix", "division", "address", "state", "height", "lag", "failure=failure.message"}
	flowFields = []string{"grant", "entry_name", "sender", "backflow", "state", "last_batch", "failure=failure.message"}
)

func init() {
	node := group("node", "See the chain's nodes, and let a district join an embedded ledger")
	addJoining(node)
	paged(remote(node, "list", "List the nodes, with their height and lag", func(c *call) error { return c.list(c.path("/nodes"), nodeFields...) }))
	remote(node, "admit FILE", "Admit the district whose request is in a file", admitNode).
		Flags().String("fingerprint", "", "the request's fingerprint, as the district's operator tells it to you")
	remote(node, "invitation", "Print what an admitted district gives to `node join`", func(c *call) error {
		var invitation cascade.NodeInvitation
		if err := c.api.Call(c.Context(), "GET", "/node-invitation", nil, &invitation); err != nil {
			return err
		}
		return printJSON(c.OutOrStdout(), invitation)
	})
	update := remote(node, "update ID", "Rename a node or set its division code; for the founder", func(c *call) error {
		return c.show("PATCH", "/nodes/"+url.PathEscape(c.args[0]), c.fields("name", "division"), nodeFields[:5]...)
	})
	update.Flags().String("name", "", "the new name")
	update.Flags().String("division", "", "its six-digit division code")
	for use, about := range map[string]string{
		"retire": "Stop a node's writes, and all data to and from it; for the founder", "restore": "Put a retired node back in service; for the founder",
	} {
		remote(node, use+" ID", about, func(c *call) error {
			return c.show("PATCH", "/nodes/"+url.PathEscape(c.args[0]), map[string]any{"retired": use == "retire"}, "id", "name", "state")
		})
	}
	paged(remote(node, "traffic", "Sum up the transfers between each two nodes", func(c *call) error {
		return c.list(c.path("/traffic"), "sender", "receiver", "grants", "transfers", "open", "rows", "size", "last")
	}))

	flow := group("flow", "Keep other nodes' data up to date here, and return each district its own rows")
	paged(remote(flow, "list", "List the standing grants of this node", func(c *call) error {
		return c.list(c.path("/flows", "grant"), flowFields...)
	})).Flags().String("grant", "", "only this grant's")
	for usage, summary := range map[string]string{"start GRANT": "Keep a grant's data up to date in this node's lake", "stop GRANT": "Stop doing so"} {
		remote(flow, usage, summary, func(c *call) error {
			return c.show("PUT", c.path("/flows/{}"), cascade.FlowChange{Running: c.Name() == "start"}, flowFields[:6]...)
		})
	}
	paged(remote(flow, "transfers", "List transfers between nodes", func(c *call) error {
		return c.list(c.path("/transfers", "grant"), "id", "grant", "sender", "receiver", "form", "rows", "size", "time", "received_at")
	})).Flags().String("grant", "", "only this grant's")
	paged(remote(flow, "backflows", "List the entries that are returned by division code", func(c *call) error {
		return c.list(c.path("/backflows"), "entry", "entry_name", "item")
	}))
	mark := func(c *call, item string) error {
		return c.show("POST", "/backflows", cascade.BackflowChange{Entry: c.args[0], Item: item}, "entry", "entry_name", "item")
	}
	remote(flow, "return CODE ITEM", "Give each district only the rows whose ITEM starts with its division code", func(c *call) error { return mark(c, c.args[1]) })
	remote(flow, "lift CODE", "Let districts have whatever rows of an entry their grants give", func(c *call) error { return mark(c, "") })
}

func admitNode(c *call) error {
	var request cascade.JoinRequest
	if err := readJSONFile(c.args[0], &request); err != nil {
		return err
	}
	if c.flag("fingerprint") != organizationOf(request).Fingerprint() {
		return errors.New("--fingerprint is not that of this request; have the district's operator read you the one that `node init` printed")
	}
	return c.show("POST", "/nodes", request, nodeFields[:5]...)
}
