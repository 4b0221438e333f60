package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/destinations"
	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/gateway/sharing"
)

// Delivery is a delivery with its failure in the caller's language.
type Delivery struct {
	sharing.Delivery
	Failure *Problem `json:"failure,omitempty"`
}

// Subscription is a continuing delivery with its failure in the caller's language.
type Subscription struct {
	sharing.Subscription
	Failure *Problem `json:"failure,omitempty" doc:"Why it delivers nothing at present"`
}

// Destination is a destination with its last test's failure in the caller's language.
type Destination struct {
	destinations.Destination
	Failure *Problem `json:"failure,omitempty"`
}

func showDelivery(ctx context.Context, d sharing.Delivery) Delivery {
	return Delivery{d, problem(ctx, d.Problem)}
}

func showSubscription(ctx context.Context, s sharing.Subscription) Subscription {
	return Subscription{s, problem(ctx, s.Problem)}
}

func showDestination(ctx context.Context, d destinations.Destination) Destination {
	return Destination{d, problem(ctx, d.Problem)}
}

// RegisterDeliveries adds the files and tables that leave under grants.
func (a *API) RegisterDeliveries(h huma.API) {
	h = area(h, "Deliveries")
	later := func(o *huma.Operation) { o.DefaultStatus = http.StatusAccepted }
	op(h, "POST /grants/{id}/deliveries", "Request a delivery", worded(showDelivery,
		byIDAndBody(func(ctx context.Context, p access.Principal, id string, order *sharing.Order) (sharing.Delivery, error) {
			if order == nil {
				order = new(sharing.Order)
			}
			return a.Sharing.Request(ctx, p, id, *order)
		})), later)
	op(h, "GET /grants/{id}/requests", "List requests that are in preparation or failed", wordedPage(showDelivery, underID(a.Sharing.Requests)))
	op(h, "GET /deliveries", "List deliveries", wordedPage(showDelivery, query(a.Sharing.Deliveries)))
	op(h, "GET /deliveries/{id}", "Get a delivery", func(ctx context.Context, p access.Principal, in *struct {
		ID   string `path:"id"`
		Wait int    `query:"wait" minimum:"0" maximum:"60" doc:"Seconds to wait for it to be prepared or sent"`
	}) (Delivery, error) {
		delivery, err := a.Sharing.Await(ctx, p, in.ID, time.Duration(in.Wait)*time.Second)
		return showDelivery(ctx, delivery), err
	})
	op(h, "GET /deliveries/{id}/file", "Download a delivery", func(ctx context.Context, p access.Principal, in *withID) (server.File, error) {
		file, err := a.Sharing.Open(ctx, p, in.ID)
		return server.File(file), err
	})
	op(h, "GET /deliveries/{id}/downloads", "List a delivery's downloads", underID(a.Sharing.Downloads))
	op(h, "GET /deliveries/{id}/salts", "Get a delivery's salts", byID(a.Sharing.Salts))
	op(h, "POST /deliveries/{id}/replays", "Replay a delivery", worded(showDelivery, byID(a.Sharing.Replay)), later)
	op(h, "POST /deliveries/{id}/table-checks", "Check a delivered table", byIDAndBody(func(ctx context.Context, p access.Principal, id string, in struct {
		Confirm bool `json:"confirm,omitempty" doc:"If it is right, also confirm receipt on the ledger"`
	}) (sharing.Checked, error) {
		return a.Sharing.CheckTable(ctx, p, id, in.Confirm)
	}))
	op(h, "POST /delivery-checks", "Check delivered data and confirm receipt", body(a.Sharing.Check))
	op(h, "GET /consumption", "List who used what", query(a.Sharing.Consumption))

	op(h, "POST /grants/{id}/subscriptions", "Start a continuing delivery", worded(showSubscription, byIDAndBody(a.Sharing.Subscribe)), created)
	op(h, "GET /grants/{id}/subscriptions", "List continuing deliveries", wordedPage(showSubscription, underID(a.Sharing.Subscriptions)))
	op(h, "GET /subscriptions/{id}", "Get a continuing delivery", worded(showSubscription, byID(a.Sharing.Subscription)))
	op(h, "POST /subscriptions/{id}/steps", "Control a continuing delivery", worded(showSubscription, byIDAndBody(a.Sharing.Control)))
}

// RegisterDestinations adds the places where data is delivered.
func (a *API) RegisterDestinations(h huma.API) {
	h = area(h, "Destinations")
	op(h, "GET /destinations", "List destinations", wordedPage(showDestination, query(a.Destinations.List)))
	op(h, "POST /destinations", "Register a destination", worded(showDestination, body(a.Destinations.Register)), created)
	op(h, "GET /destinations/{id}", "Get a destination", worded(showDestination, byID(a.Destinations.Get)))
	op(h, "POST /destinations/{id}/tests", "Test a destination", worded(showDestination, byID(a.Destinations.Test)))
	op(h, "DELETE /destinations/{id}", "Remove a destination", func(ctx context.Context, p access.Principal, in *withID) (none, error) {
		return none{}, a.Destinations.Remove(ctx, p, in.ID)
	})
}
