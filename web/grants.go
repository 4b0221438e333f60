package web

import (
	"net/url"
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	shown "github.com/catalogchain/catalogchain/gateway/view"
)

var sharingRoles = []access.Role{access.Cataloger, access.Approver, access.Reviewer, access.Auditor}

// The pages on which agencies follow their applications and decide on others'.
func init() {
	navigate(navItem{Section: sectionSharing, Order: 20, Label: "grant.grants", Icon: "share", Path: "/grants", Roles: sharingRoles})
	openWork(workTile{
		Order: 50, Label: "grant.tile_waiting", Icon: "share", Path: "/grants?tab=waiting", Roles: []access.Role{access.Approver},
		Count: countGrants(sharing.Filter{Waiting: true}),
	})
	openWork(workTile{
		Order: 51, Label: "grant.tile_active", Icon: "download", Path: "/grants?tab=consumer&state=active",
		Roles: []access.Role{access.Cataloger, access.Approver},
		Count: countGrants(sharing.Filter{Side: sharing.AsConsumer, State: rules.GrantActive}),
	})
	vocabularies["Amendments"], vocabularies["UserRoles"], vocabularies["Environments"] = rules.Amendments, rules.UserRoles, rules.Environments
	vocabularies["Masks"], vocabularies["FilterOps"] = shown.Masks, shown.Ops
	colorTags("GrantStates", map[string]string{
		rules.GrantReturned: "gold", rules.GrantDisputed: "purple", rules.GrantSuspended: "gold", rules.GrantEffected: "green",
	})
	areaFunctions["among"] = func(*view) any { return slices.Contains[[]string] }
	areaFunctions["refused"] = func(v *view) any { return func() bool { return v.posted } }
	get("/grants", showGrants)
	get("/grants/sample", showSyntheticSample)
	get("/grants/{id}", showGrant)
	post("/grants/{id}/decide", decideOnGrant, showGrant)
	post("/grants/{id}/steps/{action}", stepGrant, showGrant)
	post("/grants/{id}/renew", renewGrant, showGrant)
}

func countGrants(f sharing.Filter) func(*request) (int, error) {
	f.Limit = 1
	return func(r *request) (int, error) {
		grants, err := r.gw.Sharing.List(r.ctx, r.who, f)
		return grants.Total, err
	}
}

func grantPath(id string) string { return "/grants/" + url.PathEscape(id) }

func setOf(members []string) map[string]bool {
	set := map[string]bool{}
	for _, member := range members {
		set[member] = true
	}
	return set
}

func showGrants(r *request) error {
	tab := r.query("tab")
	grants, err := r.gw.Sharing.List(r.ctx, r.who, sharing.Filter{
		Entry: r.query("entry"), State: r.query("state"), Side: tab, Waiting: tab == "waiting", Request: r.page(),
	})
	if err != nil {
		return err
	}
	return r.render("grants/list", grants)
}

// stepDialog is a step that a page offers behind a button.
type stepDialog struct {
	Action, Class string
	NeedsReason   bool
}

// stepDialogs keeps those of the steps that the user may take, in the order given.
func stepDialogs(allowed []string, needsReason func(string) bool, steps ...stepDialog) []stepDialog {
	steps = slices.DeleteFunc(steps, func(step stepDialog) bool { return !slices.Contains(allowed, step.Action) })
	for i := range steps {
		steps[i].NeedsReason = needsReason(steps[i].Action)
	}
	return steps
}

func primaryStep(action string) stepDialog { return stepDialog{Action: action, Class: "primary"} }
func plainStep(action string) stepDialog   { return stepDialog{Action: action} }
func dangerStep(action string) stepDialog  { return stepDialog{Action: action, Class: "danger"} }

func showGrant(r *request) error {
	grant, err := r.gw.Sharing.Get(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	delivery, err := grantDelivery(r, grant)
	if err != nil {
		return err
	}
	terms, err := r.termsForm(grant.Content, grant.Items, grant.Terms, grant.Terms.Imposed)
	if err != nil {
		return err
	}
	var inForce *sharing.Grant
	if grant.Kind == rules.Change && slices.Contains(grant.Actions, rules.Refuse) {
		amended, err := r.gw.Sharing.Get(r.ctx, r.who, grant.Amends)
		if err != nil {
			return err
		}
		inForce = &amended
	}
	terms.Wishes = &grant.Asked
	if err := r.fill(dict("revision", grant.Revision)); err != nil {
		return err
	}
	step, running := map[string]int{rules.GrantReturned: 0, rules.GrantApplied: 1, rules.GrantSigned: 2, rules.GrantDisputed: 2, rules.GrantActive: 3}[grant.State]
	dialogs := stepDialogs(grant.Actions, rules.GrantNeedsReason,
		plainStep(rules.ExtendReply), plainStep(rules.DisputeGrant), primaryStep(rules.Remand), plainStep(rules.UpholdGrant),
		plainStep(rules.Suspend), primaryStep(rules.ResumeGrant), dangerStep(rules.Withdraw), dangerStep(rules.Revoke))
	return r.render("grants/grant", dict("Grant", grant, "May", setOf(grant.Actions), "InForce", inForce, "Step", step, "Running", running,
		"Terms", terms, "Dialogs", dialogs, "Delivery", delivery, "RenewUntil", sharing.YearAfter(grant.ExpiresAt)))
}

// decideOnGrant takes the form that sign-off, approval, return and refusal share.
func decideOnGrant(r *request) error {
	if r.value("action") == rules.Approve {
		return r.takeGrantStep(r.rewriting(rules.Approve))
	}
	return r.takeGrantStep(r.grantStep(r.value("action")))
}

func stepGrant(r *request) error {
	in, err := r.grantStep(r.path("action"))
	in.RectifyBy = r.value("rectify_by")
	return r.takeGrantStep(in, err)
}

func (r *request) grantStep(action string) (sharing.Step, error) {
	var in struct {
		Reason   string `json:"reason"`
		Revision uint64 `json:"revision"`
	}
	err := r.decode(&in)
	return sharing.Step{Action: action, Reason: in.Reason, Revision: in.Revision}, err
}

// takeGrantStep takes a step, unless its form could not be read.
func (r *request) takeGrantStep(in sharing.Step, unreadable error) error {
	if unreadable != nil {
		return unreadable
	}
	grant, err := r.gw.Sharing.Step(r.ctx, r.who, r.path("id"), in)
	if err != nil {
		return err
	}
	return r.done(grantPath(grant.ID), "grant.done."+in.Action)
}

func renewGrant(r *request) error {
	step, err := r.grantStep(rules.Renew)
	if err != nil {
		return err
	}
	return r.amendGrant(sharing.Amendment{Kind: rules.Renew, Reason: step.Reason, ExpiresAt: r.value("expires_at")})
}

func (r *request) amendGrant(in sharing.Amendment) error {
	request, err := r.gw.Sharing.Amend(r.ctx, r.who, r.path("id"), in)
	if err != nil {
		return err
	}
	return r.done(grantPath(request.ID), "grant.done.apply")
}
