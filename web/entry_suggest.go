package web

import (
	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
)

// A field that takes the code of one of the agency's entries offers the latest, and others as the user types.
func init() {
	get("/entries/own", func(r *request) error {
		entries, err := ownEntries(r, r.query("state"), r.query("q"))
		if err != nil {
			return err
		}
		return r.renderPart("entry_form/form", "entry-options", entries)
	})
}

func ownEntries(r *request, state, text string) ([]catalog.Hit, error) {
	if err := r.who.Require(access.Cataloger, access.Approver); err != nil {
		return nil, err
	}
	found, err := r.gw.Catalog.SearchCounting(r.who, catalog.Query{Text: text, Agency: r.who.Agency, Level: rules.LevelData, State: state}, nil)
	return found.Entries, err
}
