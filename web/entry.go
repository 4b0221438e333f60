package web

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/serving"
)

// The pages about one entry, and the steps that are taken from them.
func init() {
	get("/entries/{code}", showEntry)
	get("/entries/{code}/changes", showChanges)
	get("/entries/{code}/impact", showImpact)
	post("/entries/{code}/steps/{action}", stepEntry, showEntry)
	post("/entries/{code}/verify", verifyEntry, showEntry)
	post("/entries/{code}/handover", handOverEntry, showEntry)
}

// entryPage is what every page about an entry has in its head.
type entryPage struct {
	catalog.Entry
	// Local is whether the entry belongs to this node.
	Local bool
	// Impact is what a change would touch; only insiders see it.
	Impact catalog.Impact
	// More is the page's own data.
	More map[string]any
}

// Can reports whether the user may take an action now.
func (p entryPage) Can(action string) bool { return slices.Contains(p.Actions, action) }

// Steps lists the steps that the user may take now, the one that leads onward last. A change of
// structure leads onward by going offline: submitting it would be refused.
func (p entryPage) Steps() []stepButton {
	var steps []stepButton
	for _, action := range slices.Backward(p.Actions) {
		step := newStepButton(action)
		if p.Impact.NeedsOffline && action == rules.RequestOffline {
			step.Class = "primary"
		}
		if action != rules.Edit && (action != rules.Submit || !p.Impact.NeedsOffline) {
			steps = append(steps, step)
		}
	}
	return steps
}

// Progress is the place of the open work on the step bar: draft, sign-off, review.
func (p entryPage) Progress() int {
	return slices.Index([]string{rules.StateSubmitted, rules.StateSigned}, p.Stage) + 1
}

// Shown is the version that stands for the entry.
func (p entryPage) Shown() *catalog.Version { return cmp.Or(p.Live, p.Proposed) }

// stepButton is a step of the lifecycle as it is offered.
type stepButton struct {
	Action, Class string
	NeedsReason   bool
}

func newStepButton(action string) stepButton {
	step := stepButton{Action: action, NeedsReason: rules.NeedsReason(action)}
	switch action {
	case rules.Submit, rules.Republish, rules.Sign, rules.Publish:
		step.Class = "primary"
	case rules.Return, rules.Discard, rules.TakeOffline:
		step.Class = "danger"
	}
	return step
}

// entryPage reads the entry that the address names.
func (r *request) entryPage() (entryPage, error) {
	entry, err := r.gw.Catalog.Get(r.ctx, r.who, r.path("code"))
	p := entryPage{Entry: entry, Local: entry.Node == r.gw.NodeID}
	if err == nil && entry.Insider && entry.Live != nil {
		p.Impact, err = r.gw.Catalog.Impact(r.ctx, r.who, entry.Code)
	}
	return p, err
}

func showEntry(r *request) error {
	p, err := r.entryPage()
	if err != nil {
		return err
	}
	similar, err := r.gw.Catalog.Similar(r.ctx, r.who, catalog.Likeness{Code: p.Code})
	if err != nil {
		return err
	}
	binding, err := r.gw.Norms.Binding(p.Node)
	if err != nil {
		return err
	}
	p.More = dict("Services", binding.Services(p.Code), "ServiceAddress", r.PublicURL+serving.ServicePath,
		"Similar", similar, "Version", r.describe(p.Level, p.Shown()))
	return r.render("entry/overview", p)
}

func showChanges(r *request) error {
	p, err := r.entryPage()
	if err != nil {
		return err
	}
	if p.Live == nil || p.Proposed == nil {
		return r.redirect(entryPath(p.Code))
	}
	p.More = dict("Comparison", r.compareWork(p.Entry))
	return r.render("entry/changes", p)
}

func showImpact(r *request) error {
	p, err := r.entryPage()
	if err != nil {
		return err
	}
	if !p.Insider {
		return rules.ErrOtherAgency.New()
	}
	return r.render("entry/impact", p)
}

// entryRef pins the revision that the user was looking at.
func (r *request) entryRef() catalog.Ref {
	revision, _ := strconv.ParseUint(r.value("revision"), 10, 64)
	return catalog.Ref{Code: r.path("code"), Revision: revision}
}

func stepEntry(r *request) error {
	step := catalog.Step{Action: r.path("action"), Reason: r.value("reason")}
	entry, err := r.gw.Catalog.Step(r.ctx, r.who, r.entryRef(), step)
	if err != nil {
		return err
	}
	return r.done(entryPath(entry.Code), "step.done."+step.Action)
}

func verifyEntry(r *request) error {
	verification, err := r.gw.Catalog.Verify(r.ctx, r.who, r.path("code"))
	if err != nil {
		return err
	}
	if !verification.Passed {
		return r.redirect(entryPath(verification.Code))
	}
	return r.done(entryPath(verification.Code), "verification.done")
}

func handOverEntry(r *request) error {
	to, err := r.required("agency")
	if err != nil {
		return err
	}
	results, err := r.gw.Catalog.HandOver(r.ctx, r.who, []catalog.Ref{r.entryRef()}, to)
	if err != nil {
		return err
	}
	if results[0].Err != nil {
		return results[0].Err
	}
	return r.done(entryPath(results[0].Code), "handover.done", "Agency", r.gw.Agencies.Name(to))
}
