package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
)

// RegisterInbox adds the caller's notices.
func (a *API) RegisterInbox(h huma.API) {
	h = area(h, "Inbox")
	op(h, "GET /notices", "List my notices", query(a.Inbox.List))
	op(h, "POST /notices/read", "Mark all my notices read", func(ctx context.Context, p access.Principal, _ *none) (none, error) {
		return none{}, a.Inbox.MarkRead(ctx, p, "")
	})
	op(h, "POST /notices/{id}/read", "Mark a notice read", func(ctx context.Context, p access.Principal, in *withID) (none, error) {
		return none{}, a.Inbox.MarkRead(ctx, p, in.ID)
	})
}
