package api

import (
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/payload"
	"github.com/catalogchain/catalogchain/gateway/push"
	"github.com/catalogchain/catalogchain/gateway/server"
)

// PushReport is a push with its refusal in the caller's language.
type PushReport struct {
	push.Push
	Refusal *Problem `json:"refusal,omitempty"`
}

func pushReport(ctx context.Context, p push.Push) PushReport {
	return PushReport{p, problem(ctx, p.Refusal)}
}

// RegisterPushes adds the operations of tasks that are pushed to. ServiceInterface has the rest.
func (a *API) RegisterPushes(h huma.API) {
	h = area(h, "Pushing")
	op(h, "POST /push-tasks", "Start a task that is pushed to", body(a.Pushes.Start), created)
	op(h, "POST /push", "Push rows to a topic", a.publish, a.forPushers)
	describePush(h.OpenAPI().Paths["/push"].Post)
	op(h, "GET /tasks/{id}/guide", "Get a task's addresses, schema and examples", byID(func(ctx context.Context, p access.Principal, id string) (push.Guide, error) {
		return a.Pushes.Guide(ctx, p, id, a.Accounts.PublicURL)
	}), a.forPushers)
	op(h, "GET /tasks/{id}/pushes", "List a task's pushes", a.listPushes, a.forPushers)
	op(h, "GET /tasks/{id}/pushes/{push}", "Ask what became of a push", a.getPush, a.forPushers)
	op(h, "POST /tasks/{id}/declarations", "Declare a period's count", byIDAndBody(a.Pushes.Declare), a.forPushers)
	op(h, "GET /tasks/{id}/declarations", "List a task's declarations", underID(a.Pushes.Declarations), a.forPushers)
	op(h, "GET /tasks/{id}/stranded", "Get the rows that an ended task left uncollected", byID(func(ctx context.Context, p access.Principal, id string) (server.File, error) {
		write := func(w io.Writer) error { return a.Pushes.Stranded(ctx, p, id, w) }
		return server.File{Name: id + ".jsonl", Type: "application/jsonl", Write: write}, nil
	}))
}

// describePush comes after the registration, since huma would itself read a body that it knew of.
func describePush(o *huma.Operation) {
	o.Description = "Takes an application's credential. Answers once the rows are on disk; one bad row refuses them all."
	shape := &huma.MediaType{Schema: &huma.Schema{Type: "object", Required: []string{"topic", "datas"}, Properties: map[string]*huma.Schema{
		"topic": {Type: "string"},
		"datas": {Type: "array", Items: &huma.Schema{Type: "object", Description: "Keyed by the entry's items; see the task's guide"}},
	}}}
	o.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{"application/json": shape, "application/xml": shape}}
}

// forPushers lets an operation take an application's credential as well as an account's token.
func (a *API) forPushers(o *huma.Operation) {
	o.Metadata = map[string]any{otherCallers: a.Pushes.Identify}
}

// callOf refuses a body that is too large before any of it is read.
func callOf(r *http.Request, period string, dryRun, compressed bool) (push.Call, error) {
	if r.ContentLength > payload.MaxMB<<20 {
		return push.Call{}, payload.ErrSize.New(payload.MaxMB)
	}
	compressed = compressed || strings.EqualFold(r.Header.Get("Content-Encoding"), "gzip")
	return push.Call{Key: r.Header.Get(keyHeader), Period: period, DryRun: dryRun, Compressed: compressed, Body: uploadReader{r.Body}}, nil
}

func (a *API) publish(ctx context.Context, p access.Principal, in *struct {
	Period string `query:"period" doc:"The period whose declared count will include these rows"`
	DryRun bool   `query:"dry_run" doc:"Check the push, and keep nothing"`
},
) (push.Push, error) {
	call, err := callOf(requestOf(ctx).http, in.Period, in.DryRun, false)
	if err != nil {
		return push.Push{}, err
	}
	return a.Pushes.Publish(ctx, p, call)
}

func (a *API) listPushes(ctx context.Context, p access.Principal, in *struct {
	ID string `path:"id"`
	push.Query
},
) (page.Of[PushReport], error) {
	pushes, err := a.Pushes.List(ctx, p, in.ID, in.Query)
	if err != nil {
		return page.Of[PushReport]{}, err
	}
	return page.Map(pushes, func(one push.Push) (PushReport, error) { return pushReport(ctx, one), nil })
}

func (a *API) getPush(ctx context.Context, p access.Principal, in *struct {
	ID   string `path:"id"`
	Push string `path:"push" doc:"Its id, which is its idempotency key"`
	Wait int    `query:"wait" minimum:"0" maximum:"60" doc:"Seconds to wait while it is queued"`
},
) (PushReport, error) {
	found, err := a.Pushes.Get(ctx, p, in.ID, in.Push, time.Duration(in.Wait)*time.Second)
	return pushReport(ctx, found), err
}
