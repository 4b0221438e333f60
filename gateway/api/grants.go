package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/gateway/sharing"
)

// Grant is a grant with its obstacle in the caller's language.
type Grant struct {
	sharing.Grant
	Obstacle *Problem `json:"blocked,omitempty" doc:"Why an active grant delivers nothing at present"`
}

// Delivery is a delivery with its failure in the caller's language.
type Delivery struct {
	sharing.Delivery
	Failure *Problem `json:"failure,omitempty"`
}

// RegisterGrants adds applications and their approval.
func (a *API) RegisterGrants(h huma.API) {
	h = area(h, "Grants")
	op(h, "GET /grants", "List grants", query(a.Sharing.List))
	op(h, "POST /grants", "Apply for data", body(a.Sharing.Apply), created)
	op(h, "GET /grants/{id}", "Get a grant", func(ctx context.Context, p access.Principal, in *withID) (Grant, error) {
		grant, err := a.Sharing.Get(ctx, p, in.ID)
		return Grant{grant, problem(ctx, grant.Blocked)}, err
	})
	op(h, "POST /grants/{id}/steps", "Take a step on a grant", byIDAndBody(a.Sharing.Step))
}

// RegisterDeliveries adds the files that leave under grants.
func (a *API) RegisterDeliveries(h huma.API) {
	h = area(h, "Deliveries")
	op(h, "POST /grants/{id}/deliveries", "Request a delivery", func(ctx context.Context, p access.Principal, in *withIDAndBody[*sharing.Order]) (Delivery, error) {
		var order sharing.Order
		if in.Body != nil {
			order = *in.Body
		}
		delivery, err := a.Sharing.Request(ctx, p, in.ID, order)
		return Delivery{delivery, problem(ctx, delivery.Problem)}, err
	}, func(o *huma.Operation) { o.DefaultStatus = http.StatusAccepted })
	op(h, "GET /grants/{id}/requests", "List requests that are in preparation or failed", func(ctx context.Context, p access.Principal, in *struct {
		ID string `path:"id"`
		page.Request
	}) (page.Of[Delivery], error) {
		requests, err := a.Sharing.Requests(ctx, p, in.ID, in.Request)
		if err != nil {
			return page.Of[Delivery]{}, err
		}
		return page.Map(requests, func(d sharing.Delivery) (Delivery, error) { return Delivery{d, problem(ctx, d.Problem)}, nil })
	})
	op(h, "GET /deliveries", "List deliveries", query(a.Sharing.Deliveries))
	op(h, "GET /deliveries/{id}", "Get a delivery", func(ctx context.Context, p access.Principal, in *struct {
		ID   string `path:"id"`
		Wait int    `query:"wait" minimum:"0" maximum:"60" doc:"Seconds to wait for its file to be prepared"`
	}) (Delivery, error) {
		delivery, err := a.Sharing.Await(ctx, p, in.ID, time.Duration(in.Wait)*time.Second)
		return Delivery{delivery, problem(ctx, delivery.Problem)}, err
	})
	op(h, "GET /deliveries/{id}/file", "Download a delivery", func(ctx context.Context, p access.Principal, in *withID) (server.File, error) {
		file, err := a.Sharing.Open(ctx, p, in.ID)
		return server.File(file), err
	})
	op(h, "GET /deliveries/{id}/salts", "Get a delivery's salts", byID(a.Sharing.Salts))
}
