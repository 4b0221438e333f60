package web

import (
	"cmp"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/sharing"
)

// The responsibility list and the negative list.
func init() {
	navigate(navItem{Section: sectionSharing, Order: 10, Label: "lists.title", Icon: "list", Path: "/lists", Roles: sharingRoles})
	vocabularies["NegativeSteps"] = rules.NegativeSteps
	get("/lists", func(r *request) error { return r.redirect(demandsPath) })
	get("/lists/responsibilities", showResponsibilities)
	get("/lists/negative", showNegativeList)
	post("/lists/negative", findListing, showNegativeList)
	get("/lists/negative/{code}", showListing)
	post("/lists/negative/{code}/{action}", stepListing, showListing)
}

func (r *request) listFilter() sharing.ListFilter {
	return sharing.ListFilter{Agency: r.query("agency"), Text: r.query("q"), Request: r.page()}
}

func showResponsibilities(r *request) error {
	list, err := r.gw.Sharing.Responsibilities(r.ctx, r.who, r.listFilter())
	if err != nil {
		return err
	}
	return r.render("lists/responsibilities", list)
}

func showNegativeList(r *request) error {
	list, err := r.gw.Sharing.NegativeList(r.ctx, r.who, r.listFilter())
	if err != nil {
		return err
	}
	return r.render("lists/negative", list)
}

func findListing(r *request) error {
	code, err := r.required("entry")
	if err != nil {
		return err
	}
	listing, err := r.gw.Sharing.Listing(r.ctx, r.who, code)
	if err != nil {
		return err
	}
	return r.redirect(inbox.NegativeLink(listing.Entry))
}

func showListing(r *request) error {
	listing, err := r.gw.Sharing.Listing(r.ctx, r.who, r.path("code"))
	if err != nil {
		return err
	}
	var items []string
	for _, item := range listing.Content.GetItems() {
		items = append(items, item.Name)
	}
	bar, extent := cmp.Or(listing.Proposed, listing.Listed), "entry"
	if len(bar.GetItems()) > 0 {
		extent = "items"
	}
	if err := r.fill(dict("revision", listing.Revision, "extent", extent, "items", bar.GetItems(), "basis", bar.GetBasis())); err != nil {
		return err
	}
	dialogs := stepDialogs(listing.Actions, rules.NegativeNeedsReason,
		primaryStep(rules.ProposeBar), plainStep(rules.ProposeLift), primaryStep(rules.Sign), primaryStep(rules.ConfirmBar),
		dangerStep(rules.Refuse), dangerStep(rules.Withdraw), plainStep(rules.ListBar), plainStep(rules.LiftBar))
	return r.render("lists/listing", dict("Listing", listing, "Items", items, "Dialogs", dialogs))
}

func stepListing(r *request) error {
	var in sharing.ListingStep
	if err := r.decode(&in); err != nil {
		return err
	}
	if in.Action, in.Items = r.path("action"), nil; r.value("extent") == "items" {
		in.Items = r.ticked("items")
	}
	listing, err := r.gw.Sharing.StepListing(r.ctx, r.who, r.path("code"), in)
	if err != nil {
		return err
	}
	return r.done(inbox.NegativeLink(listing.Entry), "lists.done", "Step", r.label("NegativeSteps", in.Action))
}
