package web

import (
	"cmp"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/page"
)

func init() {
	get("/{$}", showHome)
	navigate(navItem{Section: sectionHome, Label: "home.title", Icon: "home", Path: "/"})
}

type countedTile struct {
	workTile
	Total int
}

const homeRows = 6

func showHome(r *request) error {
	var tiles []countedTile
	for _, tile := range workTiles {
		if r.who.Is(tile.Roles...) {
			total, err := tile.Count(r)
			if err != nil {
				return err
			}
			tiles = append(tiles, countedTile{tile, total})
		}
	}
	first := page.Request{Limit: homeRows}
	notices, noticesErr := r.gw.Inbox.List(r.ctx, r.who, inbox.Filter{Request: first})
	published, publishedErr := r.gw.Catalog.Search(r.ctx, r.who, catalog.Query{State: rules.StatePublished, Request: first})
	setup, setupErr := r.setupStep()
	if err := cmp.Or(noticesErr, publishedErr, setupErr); err != nil {
		return err
	}
	providers := published.Counts["agency"]
	return r.render("home/home", dict("Tiles", tiles, "Notices", notices, "Published", published, "Setup", setup,
		"Levels", countsByValue(published.Counts["level"]), "Sharing", countsByValue(published.Counts["sharing"]),
		"Providers", providers[:min(len(providers), homeRows)]))
}

// setupStep is how far a system administrator has come in opening the node: 1 without an agency,
// then 2, 3 and 4 without a cataloger, an approver and a reviewer. It is 0 once all are there.
func (r *request) setupStep() (int, error) {
	if !r.who.Is(access.SysAdmin) {
		return 0, nil
	}
	if own, err := r.gw.Agencies.List(r.ctx, r.who, agencies.Filter{Own: true}); err != nil || own.Total == 0 {
		return 1, err
	}
	for i, role := range []access.Role{access.Cataloger, access.Approver, access.Reviewer} {
		if found, err := r.gw.Accounts.List(r.ctx, r.who, accounts.Filter{Role: role}); err != nil || found.Total == 0 {
			return i + 2, err
		}
	}
	return 0, nil
}
