package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/page"
)

// RegisterExplorer adds the ledger's blocks, transactions and records.
func (a *API) RegisterExplorer(h huma.API) {
	type pageOfID struct {
		ID string `path:"id"`
		page.Request
	}
	h = area(h, "Audit")
	op(h, "GET /ledger/blocks", "List blocks", query(a.Audit.Blocks))
	op(h, "GET /ledger/blocks/{id}", "Get a block", func(ctx context.Context, p access.Principal, in *pageOfID) (audit.BlockContents, error) {
		return a.Audit.Block(ctx, p, in.ID, in.Request)
	})
	op(h, "GET /ledger/transactions/{id}", "Get a transaction", func(ctx context.Context, p access.Principal, in *pageOfID) (audit.TransactionContents, error) {
		return a.Audit.Transaction(ctx, p, in.ID, in.Request)
	})
	op(h, "GET /ledger/records", "List a record's revisions", query(a.Audit.Revisions))
	op(h, "GET /ledger/search", "Search the ledger", query(a.Audit.Search))
}
