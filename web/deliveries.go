package web

import (
	"cmp"
	"io"
	"net/url"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// The pages of what has left under grants.
func init() {
	navigate(navItem{Section: sectionSharing, Order: 30, Label: "delivery.deliveries", Icon: "send", Path: "/deliveries", Roles: sharingRoles})
	colorTags("delivery.state", map[string]string{sharing.Preparing: "blue", sharing.Ready: "green", sharing.Sent: "green", sharing.Failed: "red"})
	get("/deliveries", showDeliveries)
	get("/deliveries/usage", showConsumption)
	get("/deliveries/{id}", showDelivery)
	get("/deliveries/{id}/file", sendDelivery)
	post("/deliveries/{id}/replay", replayDelivery, showDelivery)
	post("/deliveries/{id}/check", checkDelivery, showDelivery)
}

func deliveryPath(id string) string { return "/deliveries/" + url.PathEscape(id) }

func showDeliveries(r *request) error {
	deliveries, err := r.gw.Sharing.Deliveries(r.ctx, r.who, sharing.DeliveryFilter{Entry: r.query("entry"), Grant: r.query("grant"), Request: r.page()})
	if err != nil {
		return err
	}
	return r.render("grants/deliveries", deliveries)
}

func showConsumption(r *request) error {
	used, err := r.gw.Sharing.Consumption(r.ctx, r.who, sharing.ConsumptionFilter{Entry: r.query("entry"), Days: r.number("days"), Request: r.page()})
	if err != nil {
		return err
	}
	return r.render("grants/consumption", used)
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
	destination, err := r.gw.Destinations.Get(r.ctx, r.who, delivery.Destination)
	if err != nil && !fault.ErrNotFound.Is(err) { // only the consumer knows its name
		return err
	}
	downloads, err := r.gw.Sharing.Downloads(r.ctx, r.who, delivery.ID, r.page())
	withdrawn, failure := r.gw.Sharing.Withdrawn(r.ctx, r.who, delivery.ID)
	if err := cmp.Or(err, failure); err != nil {
		return err
	}
	return r.render("grants/delivery", dict("Delivery", delivery, "Seed", salts.Seed, "Destination", destination.Name,
		"Downloads", downloads, "Withdrawn", withdrawn, "Consuming", r.consumes(grant), "Usable", r.mayOrder(grant),
		"Offered", delivery.State == sharing.Ready && r.mayOrder(grant)))
}

func (r *request) consumes(grant sharing.Grant) bool {
	return r.who.Is(access.Cataloger, access.Approver) && r.who.Agency == grant.Consumer
}

func sendDelivery(r *request) error {
	file, err := r.gw.Sharing.Open(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return r.send(server.File(file))
}

func replayDelivery(r *request) error {
	return r.follow(r.gw.Sharing.Replay(r.ctx, r.who, r.path("id")))
}

// checkDelivery takes the file that the user holds, or has the node read the table. Data that is
// right is confirmed as received.
func checkDelivery(r *request) error {
	var checked sharing.Checked
	var err error
	if r.value("table") != "" {
		checked, err = r.gw.Sharing.CheckTable(r.ctx, r.who, r.path("id"), true)
	} else if file, missing := r.file(); missing != nil {
		return missing
	} else {
		recorded, _ := r.gw.Sharing.Delivery(r.ctx, r.who, r.path("id")) // Check gives any refusal
		algorithm := lake.AlgorithmOf(recorded.File)
		sum := algorithm.New()
		if _, err := io.Copy(sum, file); err != nil {
			return err
		}
		checked, err = r.gw.Sharing.Check(r.ctx, r.who, sharing.Claim{Delivery: r.path("id"), Digest: algorithm.Name(sum.Sum(nil)), Confirm: true})
	}
	if err != nil {
		return err
	}
	return r.done(deliveryPath(checked.ID), "delivery.checked")
}
