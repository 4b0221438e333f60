package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/audit"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/server"
)

// RegisterAudit adds provenance, receipts and the node's checks of itself.
func (a *API) RegisterAudit(h huma.API) {
	h = area(h, "Audit")
	op(h, "GET /entries/{id}/provenance", "List an entry's provenance", func(ctx context.Context, p access.Principal, in *struct {
		ID string `path:"id"`
		audit.ProvenanceRequest
	}) (page.Of[audit.Event], error) {
		return a.Audit.Provenance(ctx, p, in.ID, in.ProvenanceRequest)
	})
	op(h, "GET /entries/{id}/receipt", "Get a receipt", func(ctx context.Context, p access.Principal, in *struct {
		ID string `path:"id"`
		audit.ReceiptRequest
	}) (server.File, error) {
		receipt, err := a.Audit.Receipt(ctx, p, in.ID, in.ReceiptRequest)
		return server.File{Name: receipt.Filename(), Write: receipt.Write}, err
	})
	op(h, "GET /trust", "Get the trust file", func(ctx context.Context, p access.Principal, in *audit.TrustRequest) (server.File, error) {
		trust, err := a.Audit.Trust(ctx, p, *in)
		return server.File{Name: audit.TrustFilename, Write: trust.Write}, err
	})
	op(h, "POST /receipts/verify", "Verify a receipt", func(ctx context.Context, p access.Principal, in *struct{ Upload }) (audit.Proof, error) {
		return a.Audit.VerifyReceipt(ctx, p, in.File)
	})
	op(h, "GET /audit/status", "Get the chain's status", func(ctx context.Context, p access.Principal, _ *none) (audit.Status, error) {
		return a.Audit.Status(ctx, p)
	})
	op(h, "GET /audit/activity", "List the chain's latest events", query(a.Audit.Activity))
	op(h, "POST /audit/checks", "Start a check of the node", body(a.Audit.StartCheck), created)
	op(h, "GET /audit/checks", "List checks of the node", query(a.Audit.Checks))
	op(h, "GET /audit/checks/{id}", "Get a check of the node", byID(a.Audit.Check))
}
