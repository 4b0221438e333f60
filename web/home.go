package web

import (
	"cmp"
	"strings"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/agencies"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/assessment"
	"github.com/catalogchain/catalogchain/gateway/inbox"
	"github.com/catalogchain/catalogchain/gateway/page"
)

func init() {
	get("/{$}", showHome)
	navigate(navItem{Section: sectionHome, Label: "home.title", Icon: "home", Path: "/"})
}

const homeRows = 5

var homePage = page.Request{Limit: homeRows}

// homeParts lists what each role's home page has beside the parts that all have. Everyone opens this page first, so
// no part may take time in proportion to the catalog.
var homeParts = map[access.Role][]func(*request, map[string]any) error{
	access.Cataloger: {homeTodos, homeTrend},
	access.Approver:  {homeTodos, homeTrend},
	access.Reviewer:  {homeTodos, homeTrend},
	access.Auditor:   {homeChecks, homeTrend},
	access.SysAdmin:  {homeAlerts, homeAccounts, homeSetup},
	access.SecAdmin:  {homeAlerts, homeAccounts},
}

type countedTile struct {
	workTile
	Total int
}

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
	notices, noticesErr := r.gw.Inbox.List(r.ctx, r.who, inbox.Filter{Request: homePage})
	published, publishedErr := r.gw.Catalog.Overview()
	if err := cmp.Or(noticesErr, publishedErr); err != nil {
		return err
	}
	providers := published.Counts["agency"]
	data := dict("Tiles", tiles, "Notices", notices, "Published", published, "Providers", providers[:min(len(providers), 6)],
		"Levels", countsByValue(published.Counts["level"]), "Sharing", countsByValue(published.Counts["sharing"]))
	for _, part := range homeParts[r.who.Role] {
		if err := part(r, data); err != nil {
			return err
		}
	}
	return r.render("home/home", data)
}

func homeTodos(r *request, data map[string]any) (err error) {
	data["Todos"], err = r.gw.Inbox.Todos(r.ctx, r.who, inbox.TodoFilter{Request: homePage})
	return err
}

func homeAlerts(r *request, data map[string]any) (err error) {
	data["Alerts"], err = r.gw.Alerts.List(r.ctx, r.who, alerts.Filter{State: alerts.Open, Request: homePage})
	return err
}

func homeChecks(r *request, data map[string]any) (err error) {
	data["Checks"], err = r.gw.Audit.Checks(r.ctx, r.who, homePage)
	return err
}

// homeTrend charts the last days. A chart in which nothing moved is left out.
func homeTrend(r *request, data map[string]any) error {
	trend, err := r.gw.Assessments.Trend(r.ctx, r.who)
	var labels []string
	var collected, provided, received []float64
	var rows, uses int64
	for _, d := range trend.Days {
		labels, collected = append(labels, strings.TrimPrefix(d.Day[len("2006-01-"):], "0")), append(collected, float64(d.Collected))
		provided, received = append(provided, float64(d.Provided)), append(received, float64(d.Received))
		rows, uses = rows+d.Collected, uses+d.Provided+d.Received
	}
	data["Days"] = assessment.TrendDays
	if rows > 0 {
		data["Collected"] = chart{Kind: chartColumn, Title: r.t("home.collected"), Labels: labels, Series: []series{{r.t("home.collected"), collected}}}
	}
	if uses > 0 {
		shared := chart{Kind: chartColumn, Title: r.t("home.shared"), Labels: labels, Series: []series{{r.t("home.provided"), provided}}}
		if !r.who.Is(access.Auditor) { // on the whole chain the two are the same
			shared.Series = append(shared.Series, series{r.t("home.received"), received})
		}
		data["Shared"] = shared
	}
	return err
}

func homeAccounts(r *request, data map[string]any) (err error) {
	data["Roles"] = access.Roles
	data["States"] = []accounts.State{accounts.Active, accounts.Invited, accounts.Pending, accounts.Locked, accounts.Disabled}
	data["Census"], err = r.gw.Accounts.Census(r.ctx, r.who)
	return err
}

// homeSetup says how far a system administrator has come in opening the node: 1 without an agency,
// then 2, 3 and 4 without a cataloger, an approver and a reviewer.
func homeSetup(r *request, data map[string]any) error {
	if own, err := r.gw.Agencies.List(r.ctx, r.who, agencies.Filter{Own: true}); err != nil || own.Total == 0 {
		data["Setup"] = 1
		return err
	}
	for i, role := range []access.Role{access.Cataloger, access.Approver, access.Reviewer} {
		if found, err := r.gw.Accounts.List(r.ctx, r.who, accounts.Filter{Role: role}); err != nil || found.Total == 0 {
			data["Setup"] = i + 2
			return err
		}
	}
	return nil
}
