package web

import (
	"cmp"

	"github.com/catalogchain/catalogchain/gateway/destinations"
	"github.com/catalogchain/catalogchain/gateway/page"
)

// The databases and folders that an agency has data delivered to.
func init() {
	navigate(navItem{Section: sectionSharing, Order: 70, Label: "destination.title", Icon: "tray", Path: "/destinations", Roles: destinations.Readers})
	get("/destinations", showDestinations)
	post("/destinations", registerDestination, showDestinations)
	post("/destinations/{id}/test", testDestination, showDestinations)
	post("/destinations/{id}/delete", removeDestination, showDestinations)
}

func showDestinations(r *request) error {
	every := page.Request{Limit: page.MaxLimit}
	all, err := r.gw.Destinations.List(r.ctx, r.who, r.page())
	databases, databasesErr := r.gw.Sources.List(r.ctx, r.who, every)
	files, filesErr := r.gw.Sources.FileServers(r.ctx, r.who, every)
	if err := cmp.Or(err, databasesErr, filesErr); err != nil {
		return err
	}
	var servers []option
	for _, s := range databases.Items {
		servers = append(servers, option{s.ID, s.Name + " (" + s.Kind + ")"})
	}
	withFolder := ""
	for _, s := range files.Items {
		servers, withFolder = append(servers, option{s.ID, s.Name + " (" + s.Kind + ")"}), withFolder+s.ID+","
	}
	return r.render("destinations/list", dict("List", all, "Servers", servers, "WithFolder", withFolder+"-"))
}

func registerDestination(r *request) error {
	var in destinations.Registration
	if err := r.decode(&in); err != nil {
		return err
	}
	if _, err := r.gw.Destinations.Register(r.ctx, r.who, in); err != nil {
		return err
	}
	return r.done("/destinations", "destination.added")
}

func testDestination(r *request) error {
	tested, err := r.gw.Destinations.Test(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	} else if tested.Problem != nil {
		return r.redirect("/destinations")
	}
	return r.done("/destinations", "destination.works")
}

func removeDestination(r *request) error {
	if err := r.gw.Destinations.Remove(r.ctx, r.who, r.path("id")); err != nil {
		return err
	}
	return r.done("/destinations", "destination.removed")
}
