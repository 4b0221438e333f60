package api

import (
	"github.com/danielgtaylor/huma/v2"
)

// RegisterApplications adds agencies' applications, their credentials, and agencies' public keys.
func (a *API) RegisterApplications(h huma.API) {
	h = area(h, "Applications")
	op(h, "GET /applications", "List applications", query(a.Apps.List))
	op(h, "POST /applications", "Register an application", body(a.Apps.Create), created)
	op(h, "GET /applications/{id}", "Get an application", byID(a.Apps.Get))
	op(h, "PUT /applications/{id}", "Change an application", byIDAndBody(a.Apps.Update))
	op(h, "POST /applications/{id}/disable", "Disable an application", byID(a.Apps.Disable))
	op(h, "POST /applications/{id}/enable", "Enable an application", byID(a.Apps.Enable))
	op(h, "GET /applications/{id}/credentials", "List an application's credentials", underID(a.Apps.Credentials))
	op(h, "POST /applications/{id}/credentials", "Issue a credential", byIDAndBody(a.Apps.Issue), created)
	op(h, "POST /credentials/{id}/rotate", "Rotate a credential", byIDAndBody(a.Apps.Rotate), created)
	op(h, "POST /credentials/{id}/revoke", "Revoke a credential", byID(a.Apps.Revoke))
	op(h, "GET /keys", "List public keys", query(a.Apps.Keys))
	op(h, "POST /keys", "Lodge a public key", body(a.Apps.Lodge), created)
	op(h, "POST /keys/{id}/retire", "Retire a public key", byID(a.Apps.Retire))
}
