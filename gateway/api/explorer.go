package api

import (
	"github.com/danielgtaylor/huma/v2"
)

// RegisterExplorer adds the ledger's blocks, transactions and records.
func (a *API) RegisterExplorer(h huma.API) {
	h = area(h, "Audit")
	op(h, "GET /ledger/blocks", "List blocks", query(a.Audit.Blocks))
	op(h, "GET /ledger/blocks/{id}", "Get a block", underID(a.Audit.Block))
	op(h, "GET /ledger/transactions/{id}", "Get a transaction", underID(a.Audit.Transaction))
	op(h, "GET /ledger/records", "List a record's revisions", query(a.Audit.Revisions))
	op(h, "GET /ledger/search", "Search the ledger", query(a.Audit.Search))
}
