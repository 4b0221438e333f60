package web

import (
	"cmp"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/norms"
	"github.com/catalogchain/catalogchain/gateway/page"
)

// What is published for nodes to follow, and the grants that the policy holds up.
func init() {
	vocabularies["NormKinds"] = norms.Kinds
	vocabularies["SignInSettings"] = rules.SignInSettings
	navigate(navItem{Section: sectionCatalog, Order: 85, Label: "norm.title", Icon: "shield", Path: "/norms"})
	get("/norms", showNorms)
	post("/norms", publishNorm, showNorms)
	post("/norms/withdraw", withdrawNorm, showNorms)
	get("/norms/held", showHeldGrants)
	post("/norms/held/{id}", countersignGrant, showHeldGrants)
}

func showNorms(r *request) error {
	kind := r.query("tab")
	if norms.Kinds.Rank(kind) < 0 {
		kind = norms.KindPolicy
	}
	list, err := r.gw.Norms.List(r.ctx, r.who, norms.Filter{Kind: kind, Request: r.page()})
	policy, policyErr := r.gw.Norms.Policy(r.ctx, r.who, page.Request{})
	if err := cmp.Or(err, policyErr); err != nil {
		return err
	}
	keeps := r.who.Is(norms.Keeper(kind))
	return r.render("norms/list", dict("Kind", kind, "List", list, "Policy", policy.Items, "Keeps", keeps, "Node", r.gw.NodeID))
}

func publishNorm(r *request) error {
	var in norms.Norm
	if err := r.decode(&in); err != nil {
		return err
	}
	in.Kind, in.Synonyms, in.Items = r.http.URL.Query().Get("tab"), listed(r.value("synonyms")), listed(r.value("items"))
	if _, err := r.gw.Norms.Publish(r.ctx, r.who, in); err != nil {
		return err
	}
	return r.done(normsPath(in.Kind), "norm.published")
}

func withdrawNorm(r *request) error {
	in := norms.Name{Kind: r.value("kind"), Name: r.value("name")}
	if err := r.gw.Norms.Withdraw(r.ctx, r.who, in); err != nil {
		return err
	}
	return r.done(normsPath(in.Kind), "norm.withdrawn")
}

func showHeldGrants(r *request) error {
	held, err := r.gw.Norms.HeldGrants(r.ctx, r.who, r.page())
	if err != nil {
		return err
	}
	return r.render("norms/held", dict("List", held, "Signs", r.who.Is(access.Reviewer)))
}

func countersignGrant(r *request) error {
	var in norms.Countersignature
	if err := r.decode(&in); err != nil {
		return err
	}
	if err := r.gw.Norms.Countersign(r.ctx, r.who, r.path("id"), in); err != nil {
		return err
	}
	return r.done("/norms/held", "norm.countersigned")
}

func normsPath(kind string) string {
	if kind == norms.KindPolicy {
		return "/norms"
	}
	return "/norms?tab=" + kind
}
