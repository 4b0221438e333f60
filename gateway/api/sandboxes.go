package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/sandbox"
	"github.com/catalogchain/catalogchain/gateway/server"
)

// Sandbox is a sandbox with its trouble in the caller's language.
type Sandbox struct {
	sandbox.Sandbox
	Failure *Problem `json:"failure,omitempty" doc:"Why it is locked, or why its last load failed"`
}

// SandboxSession is a session with the reason for its end in the caller's language.
type SandboxSession struct {
	sandbox.Session
	Failure *Problem `json:"failure,omitempty" doc:"Why the node ended it"`
}

// RegisterSandboxes adds the databases in which granted data is used, and the results that leave them.
func (a *API) RegisterSandboxes(h huma.API) {
	h = area(h, "Sandboxes")
	show := func(ctx context.Context, s sandbox.Sandbox) Sandbox { return Sandbox{s, problem(ctx, s.Problem)} }
	later := func(o *huma.Operation) { o.DefaultStatus = http.StatusAccepted }
	op(h, "GET /sandboxes", "List sandboxes", wordedPage(show, query(a.Sandboxes.List)))
	op(h, "GET /grants/{id}/sandbox", "Get a grant's sandbox", worded(show, byID(a.Sandboxes.Get)))
	op(h, "POST /grants/{id}/sandbox", "Open a sandbox", worded(show, byID(a.Sandboxes.Open)), later)
	op(h, "DELETE /grants/{id}/sandbox", "Delete a sandbox", worded(show, byID(a.Sandboxes.Drop)), later)
	op(h, "POST /grants/{id}/sandbox/logins", "Get a new password for a sandbox", byID(a.Sandboxes.NewPassword))
	op(h, "GET /grants/{id}/sandbox/sessions", "List a sandbox's sessions", wordedPage(func(ctx context.Context, s sandbox.Session) SandboxSession {
		return SandboxSession{s, problem(ctx, s.Problem)}
	}, underID(a.Sandboxes.Sessions)))

	op(h, "POST /grants/{id}/results", "Submit a result for review", byIDAndBody(a.Sandboxes.Submit), created)
	op(h, "GET /grants/{id}/results", "List a sandbox's results", underID(a.Sandboxes.Results))
	op(h, "GET /results/{id}", "Get a result", byID(a.Sandboxes.Result))
	op(h, "GET /results/{id}/rows", "Read a result under review", underID(a.Sandboxes.Rows))
	op(h, "POST /results/{id}/steps", "Release, refuse or withdraw a result", byIDAndBody(a.Sandboxes.Step))
	op(h, "GET /results/{id}/file", "Download a result", func(ctx context.Context, p access.Principal, in *withID) (server.File, error) {
		file, err := a.Sandboxes.Download(ctx, p, in.ID)
		return server.File(file), err
	})

	op(h, "GET /sandbox-servers", "List sandbox servers", query(a.Sandboxes.Servers))
	op(h, "PUT /sandbox-servers/{id}", "Register an environment's sandbox server", byIDAndBody(a.Sandboxes.SetServer))
	op(h, "DELETE /sandbox-servers/{id}", "Forget a sandbox server", func(ctx context.Context, p access.Principal, in *struct {
		ID   string `path:"id" doc:"production or development"`
		Lost bool   `query:"lost" doc:"The server is gone for good: forget its sandboxes too"`
	}) (none, error) {
		return none{}, a.Sandboxes.RemoveServer(ctx, p, in.ID, in.Lost)
	})
}
