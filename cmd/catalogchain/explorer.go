package main

import "net/url"

func recordColumns() []string {
	return []string{"key", "revision", "time", "action", "role=actor.role", "block", "name", wordsColumn("summary")}
}

func init() {
	parent := group("ledger", "Look at blocks, transactions and records")

	paged(remote(parent, "blocks", "List blocks, the latest first", func(c *call) error {
		return c.list(c.path("/ledger/blocks"), "number", "time", "transactions", "invalid", "bytes", "hash")
	}))
	paged(remote(parent, "block NUMBER", "Show a block and its transactions", func(c *call) error {
		return answer(c, "GET", c.path("/ledger/blocks/{}"), nil, func(found map[string]any) {
			c.facts(found["block"], "number", "time", "hash", "previous_hash", "data_hash", "bytes")
			c.innerList(found["transactions"], "index", "node", "code", "id", wordsColumn("reason"))
		})
	}))
	paged(remote(parent, "transaction ID", "Show a transaction and the records that it wrote", func(c *call) error {
		return answer(c, "GET", c.path("/ledger/transactions/{}"), nil, func(found map[string]any) {
			c.facts(found, "transaction.id", "transaction.block", "transaction.time", "transaction.node", "endorsers")
			c.innerList(found["records"], recordColumns()...)
		})
	}))
	paged(remote(parent, "record KEY", "List a record's revisions; with --json, their content too", func(c *call) error {
		return c.list(c.path("/ledger/records?key="+url.QueryEscape(c.args[0])), recordColumns()...)
	}))
	remote(parent, "search TEXT", "Find a block's number, a transaction's id, a record's key or id, or an entry's code", func(c *call) error {
		return c.list(c.path("/ledger/search?q="+url.QueryEscape(c.args[0])), "type", "id", "name")
	})
}

// innerList prints a page that is a part of an answer.
func (c *call) innerList(list any, columns ...string) {
	fields, _ := list.(map[string]any)
	items, _ := fields["items"].([]any)
	c.table(items, columns...)
	c.say("%d of %v", len(items), fields["total"])
}
