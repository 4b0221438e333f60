package web

import (
	"time"

	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// The pages of what has left under grants.
func init() {
	navigate(navItem{Section: sectionExchange, Order: 30, Label: "delivery.deliveries", Icon: "send", Path: "/deliveries", Roles: sharingRoles})
	colorTags("delivery.state", map[string]string{sharing.Preparing: "blue", sharing.Ready: "green", sharing.Failed: "red"})
	post("/grants/{id}/deliveries", requestDelivery, showGrant)
	get("/deliveries", showDeliveries)
	get("/deliveries/{id}", showDelivery)
	get("/deliveries/{id}/file", sendDelivery)
}

func requestDelivery(r *request) error {
	delivery, err := r.gw.Sharing.Request(r.ctx, r.who, r.path("id"), sharing.Order{Format: r.value("format")})
	if err != nil {
		return err
	}
	// A small table is ready in a moment, and its page then starts the download at once.
	if _, err := r.gw.Sharing.Await(r.ctx, r.who, delivery.ID, time.Second); err != nil {
		return err
	}
	return r.redirect("/deliveries/" + delivery.ID + "?start=1")
}

func showDeliveries(r *request) error {
	deliveries, err := r.gw.Sharing.Deliveries(r.ctx, r.who, sharing.DeliveryFilter{Entry: r.query("entry"), Grant: r.query("grant"), Request: r.page()})
	if err != nil {
		return err
	}
	return r.render("grants/deliveries", deliveries)
}

func showDelivery(r *request) error {
	delivery, err := r.gw.Sharing.Delivery(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	grant, err := r.gw.Sharing.Get(r.ctx, r.who, delivery.Grant)
	if err != nil && !fault.ErrNotFound.Is(err) { // a former provider still sees what it delivered
		return err
	}
	salts, err := r.gw.Sharing.Salts(r.ctx, r.who, delivery.ID)
	if err != nil && delivery.Problem == nil && fault.From(err).Kind >= fault.Internal { // a refusal only leaves them out
		return err
	}
	return r.render("grants/delivery", dict("Delivery", delivery, "Seed", salts.Seed,
		"Offered", delivery.State == sharing.Ready && setOf(grant.Actions)[sharing.Download]))
}

func sendDelivery(r *request) error {
	file, err := r.gw.Sharing.Open(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return r.send(server.File(file))
}
