package web

import (
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/catalog"
)

func init() {
	get("/agencies", listAgencies)
	post("/agencies", createAgency, listAgencies)
	post("/agencies/import", importAgencies, listAgencies)
	get("/agencies/{id}", showAgency)
	post("/agencies/{id}", updateAgency, showAgency)
	post("/agencies/{id}/disable", disableAgency, showAgency)
	post("/agencies/{id}/enable", enableAgency, showAgency)
	post("/agencies/{id}/merge", mergeAgency, showAgency)

	navigate(navItem{Section: sectionAdmin, Order: 10, Label: "agencies.title", Icon: "building", Path: "/agencies", Roles: agencies.Managers})
	openWork(workTile{
		Order: 80, Label: "home.agencies", Icon: "building", Path: "/agencies", Roles: []access.Role{access.SysAdmin},
		Count: func(r *request) (int, error) {
			all, err := r.gw.Agencies.List(r.ctx, r.who, agencies.Filter{})
			return all.Total, err
		},
	})
	colorTags("agencies.state", map[string]string{agencies.Active: "green", agencies.Merged: "purple"})
}

func listAgencies(r *request) error { return renderAgencies(r, nil) }

func renderAgencies(r *request, imported *agencies.Imported) error {
	list, err := r.gw.Agencies.List(r.ctx, r.who, agencies.Filter{Text: r.query("q"), State: r.query("state"), Request: r.page()})
	if err != nil {
		return err
	}
	return r.render("agencies/list", dict("Agencies", list, "Imported", imported))
}

func (r *request) agencyProfile() agencies.Profile {
	return agencies.Profile{Name: r.value("name"), CreditCode: r.value("credit_code")}
}

func createAgency(r *request) error {
	agency, err := r.gw.Agencies.Create(r.ctx, r.who, r.agencyProfile())
	if err != nil {
		return err
	}
	return r.done("/agencies", "agencies.created", "Name", agency.Name, "ID", agency.ID)
}

func importAgencies(r *request) error {
	file, err := r.file()
	if err != nil {
		return err
	}
	imported, err := r.gw.Agencies.Import(r.ctx, r.who, file, false)
	if err != nil {
		return err
	}
	return renderAgencies(r, &imported)
}

func showAgency(r *request) error {
	agency, err := r.gw.Agencies.Get(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	entries, err := r.gw.Catalog.Count(r.who, catalog.Query{Agency: agency.ID})
	if err != nil {
		return err
	}
	if err := r.fill(agency); err != nil {
		return err
	}
	managed := agency.Own && agency.State != agencies.Merged && r.who.Is(agencies.Managers...)
	return r.render("agencies/show", dict("Agency", agency, "Entries", entries, "Managed", managed))
}

func updateAgency(r *request) error {
	agency, err := r.gw.Agencies.Update(r.ctx, r.who, r.path("id"), r.agencyProfile())
	if err != nil {
		return err
	}
	return r.done("/agencies/"+agency.ID, "admin.saved")
}

func disableAgency(r *request) error {
	agency, err := r.gw.Agencies.Disable(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return r.done("/agencies/"+agency.ID, "admin.disabled", "Name", agency.Name)
}

func enableAgency(r *request) error {
	agency, err := r.gw.Agencies.Enable(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	return r.done("/agencies/"+agency.ID, "admin.enabled", "Name", agency.Name)
}

func mergeAgency(r *request) error {
	into, err := r.required("into")
	if err != nil {
		return err
	}
	agency, err := r.gw.Catalog.Merge(r.ctx, r.who, r.path("id"), into)
	if err != nil {
		return err
	}
	return r.done("/agencies/"+agency.ID, "agencies.merged", "Name", agency.Name, "Into", r.gw.Agencies.Name(into))
}
