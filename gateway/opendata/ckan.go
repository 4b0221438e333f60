package opendata

import (
	"cmp"

	"github.com/catalogchain/catalogchain/chaincode/rules"
)

// Package is an entry as a CKAN dataset.
type Package struct {
	ID           string     `json:"id"`
	Name         string     `json:"name"`
	Title        string     `json:"title"`
	Notes        string     `json:"notes"`
	Type         string     `json:"type"`
	State        string     `json:"state"`
	Private      bool       `json:"private" doc:"True for data that is not open to the public"`
	IsOpen       bool       `json:"isopen" doc:"True for data that is open without conditions"`
	URL          string     `json:"url"`
	Version      string     `json:"version"`
	Author       string     `json:"author"`
	Maintainer   string     `json:"maintainer"`
	Created      string     `json:"metadata_created"`
	Modified     string     `json:"metadata_modified"`
	OwnerOrg     string     `json:"owner_org"`
	Organization Group      `json:"organization"`
	Groups       []Group    `json:"groups"`
	Tags         []Tag      `json:"tags"`
	NumTags      int        `json:"num_tags"`
	Resources    []Resource `json:"resources"`
	NumResources int        `json:"num_resources"`
	Extras       []Extra    `json:"extras"`
}

// Group is an agency or a category.
type Group struct {
	ID             string `json:"id"`
	Name           string `json:"name"`
	Title          string `json:"title"`
	IsOrganization bool   `json:"is_organization"`
}

// Tag is a keyword.
type Tag struct {
	Name        string `json:"name"`
	DisplayName string `json:"display_name"`
}

// Resource is one way in which an entry is shared. Its address is the entry's page, where one applies.
type Resource struct {
	ID        string `json:"id"`
	PackageID string `json:"package_id"`
	Name      string `json:"name"`
	Format    string `json:"format"`
	URL       string `json:"url"`
	Position  int    `json:"position"`
}

// Extra is a fact for which CKAN has no field.
type Extra struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// ckanTime is UTC without a zone.
const ckanTime = "2006-01-02T15:04:05.000000"

func (d dataset) ckan(site site) Package {
	p := Package{
		ID: slug(d.code), Name: slug(d.code), Title: d.Name, Notes: d.Abstract, Type: "dataset", State: "active",
		Private: d.Opening == rules.OpenNever, IsOpen: d.Opening == rules.OpenFreely, URL: site.page(d.code), Version: d.version,
		Author: d.provider, Maintainer: cmp.Or(d.Office, d.provider), Created: d.published.Format(ckanTime), Modified: d.published.Format(ckanTime),
		OwnerOrg: d.agency, Organization: Group{d.agency, d.agency, d.provider, true},
		Groups: []Group{{d.Category, d.Category, d.Category, false}},
		Tags:   []Tag{}, NumTags: len(d.Tags), Resources: []Resource{}, NumResources: len(d.modes()),
	}
	for _, tag := range d.Tags {
		p.Tags = append(p.Tags, Tag{tag, tag})
	}
	for i, mode := range d.modes() {
		p.Resources = append(p.Resources, Resource{p.ID + "-" + mode, p.ID, rules.SharingModes.Label(mode).ZH, d.Format, p.URL, i})
	}
	for _, extra := range []Extra{
		{"identifier", d.code}, {"frequency", d.Cycle}, {"sharing", d.Sharing}, {"sharing_conditions", d.SharingConditions},
		{"opening", d.Opening}, {"opening_conditions", d.OpeningConditions}, {"grade", d.Grade},
	} {
		if extra.Value != "" {
			p.Extras = append(p.Extras, extra)
		}
	}
	return p
}
