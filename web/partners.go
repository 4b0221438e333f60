package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/partners"
	"github.com/catalogchain/catalogchain/gateway/server"
)

// The platforms off the chain, and what has passed to and from each.
func init() {
	vocabularies["PartnerFormats"] = partners.Formats
	navigate(navItem{Section: sectionNetwork, Order: 20, Label: "partner.title", Icon: "globe", Path: "/partners", Roles: partners.Readers})
	get("/partners", showPartners)
	post("/partners", savePartner, showPartners)
	get("/partners/{id}", showPartner)
	post("/partners/{id}", savePartner, showPartner)
	post("/partners/{id}/sync", syncPartner, showPartner)
	get("/partners/{id}/catalog", sendPartnerCatalog)
	post("/partners/{id}/catalog", takePartnerCatalog, showPartner)
}

func showPartners(r *request) error {
	all, err := r.gw.Partners.List(r.ctx, r.who, r.page())
	if err != nil {
		return err
	}
	return r.render("partners/list", all)
}

// mappingFields names the form's field for each part of a mapping, which is typed as lines.
func mappingFields(m *partners.Mapping) map[string]*map[string]string {
	return map[string]*map[string]string{"fields": &m.Fields, "values": &m.Values, "defaults": &m.Defaults}
}

func showPartner(r *request) error {
	p, err := r.gw.Partners.Get(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	data, typed := dict("Partner", p, "Tab", r.query("tab")), map[string]string{}
	if r.query("tab") == "applications" {
		data["List"], err = r.gw.Partners.Applications(r.ctx, r.who, p.ID, r.page())
	} else {
		data["List"], err = r.gw.Partners.Entries(r.ctx, r.who, p.ID, r.page())
	}
	for field, pairs := range mappingFields(&p.Mapping) {
		var lines []string
		for _, key := range slices.Sorted(maps.Keys(*pairs)) {
			lines = append(lines, key+" = "+(*pairs)[key])
		}
		typed[field], *pairs = strings.Join(lines, "\n"), nil
	}
	if err := cmp.Or(err, r.fill(p.Settings), r.fill(typed)); err != nil {
		return err
	}
	return r.render("partners/show", data)
}

func savePartner(r *request) error {
	var in partners.Settings
	var form struct {
		EveryMinutes int  `json:"every_minutes"`
		Send         bool `json:"send"`
		Publish      bool `json:"publish"`
	}
	if err := r.decode(&form); err != nil {
		return err
	}
	in.EveryMinutes, in.Send, in.Publish = form.EveryMinutes, form.Send, form.Publish
	in.Format, in.URL, in.Token, in.CA, in.Tag, in.App = r.value("format"), r.value("url"), r.value("token"), r.value("ca"), r.value("tag"), r.value("app")
	for field, pairs := range mappingFields(&in.Mapping) {
		*pairs = map[string]string{}
		for line := range strings.Lines(r.value(field)) {
			if key, value, found := strings.Cut(line, "="); found {
				(*pairs)[strings.TrimSpace(key)] = strings.TrimSpace(value)
			} else if strings.TrimSpace(line) != "" {
				return rules.ErrForm.New("NAME = VALUE").At(field)
			}
		}
	}
	p, err := r.gw.Partners.Save(r.ctx, r.who, cmp.Or(r.path("id"), r.value("agency")), in)
	if err != nil {
		return err
	}
	return r.done("/partners/"+p.ID, "partner.saved")
}

func (r *request) partnerTook(taken partners.Taken, err error) error {
	if err != nil {
		return err
	}
	return r.done("/partners/"+r.path("id"), "partner.taken", "Changed", taken.Changed, "Withdrawn", taken.Withdrawn, "Returned", taken.Returned, "Pending", taken.Pending)
}

func syncPartner(r *request) error {
	synced, err := r.gw.Partners.Sync(r.ctx, r.who, r.path("id"))
	return r.partnerTook(synced.Taken, err)
}

func takePartnerCatalog(r *request) error {
	file, err := r.file()
	if err != nil {
		return err
	}
	return r.partnerTook(r.gw.Partners.Take(r.ctx, r.who, r.path("id"), file))
}

func sendPartnerCatalog(r *request) error {
	document, err := r.gw.Partners.Catalog(r.ctx, r.who, r.path("id"), r.query("since"))
	if err != nil {
		return err
	}
	return r.send(server.File(document))
}
