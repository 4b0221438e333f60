package api

import (
	"context"
	"io"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/activity"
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
	op(h, "POST /entries/{id}/row-proofs", "Prove a row", byIDAndBody(func(ctx context.Context, p access.Principal, code string, in audit.RowRequest) (server.File, error) {
		proof, err := a.Audit.ProveRow(ctx, p, code, in)
		return server.File{Name: proof.Filename(), Write: proof.Write}, err
	}))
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
	op(h, "GET /audit/settings", "Get the audit settings", func(ctx context.Context, p access.Principal, _ *none) (audit.Settings, error) {
		return a.Audit.Settings(ctx, p)
	})
	op(h, "PATCH /audit/settings", "Change the audit settings", body(a.Audit.ChangeSettings))
}

// RegisterActivityLog adds the log of requests.
func (a *API) RegisterActivityLog(h huma.API) {
	h = area(h, "Audit")
	op(h, "GET /audit/log", "Search the activity log", query(a.Activity.Lines))
	op(h, "GET /audit/log/export", "Export the activity log", func(ctx context.Context, p access.Principal, in *activity.ExportRequest) (server.File, error) {
		return server.File{Name: in.Filename(), Write: func(w io.Writer) error { return a.Activity.Export(ctx, p, *in, w) }}, nil
	})
	op(h, "GET /audit/log/{id}/proof", "Prove a line of the activity log", byID(func(ctx context.Context, p access.Principal, id string) (server.File, error) {
		proof, err := a.Audit.ProveActivity(ctx, p, id)
		return server.File{Name: proof.Filename(), Write: proof.Write}, err
	}))
}

type ticket struct {
	Ticket string `json:"ticket" required:"true"`
}

// RegisterFindings adds what auditors ask of a node and hold against it.
func (a *API) RegisterFindings(h huma.API) {
	h = area(h, "Audit")
	op(h, "GET /findings", "List audit findings", query(a.Audit.Findings))
	op(h, "POST /findings", "File an audit finding", body(a.Audit.File), created)
	op(h, "GET /findings/{id}", "Get an audit finding", byID(a.Audit.Finding))
	op(h, "POST /findings/{id}/steps", "Take a step on an audit finding", byIDAndBody(a.Audit.StepFinding))
	op(h, "GET /inquiries", "List inquiries", quoting(withoutTickets, query(a.Audit.Inquiries)))
	op(h, "POST /inquiries", "Ask a node for evidence", quoting(withoutTicket, body(a.Audit.Inquire)), created)
	op(h, "GET /inquiries/{id}", "Get an inquiry", quoting(withoutTicket, byID(a.Audit.Inquiry)))
	op(h, "POST /evidence", "Collect evidence with a ticket", func(ctx context.Context, _ access.Principal, in *withBody[ticket]) (server.File, error) {
		bundle, err := a.Audit.Collect(ctx, in.Body.Ticket)
		return server.File{Name: bundle.Filename, Write: bundle.Write}, err
	}, public)
}
