package web

import (
	"strconv"

	"github.com/catalogchain/catalogchain/gateway/catalog"
)

func init() {
	get("/entries/{code}/history", showHistory)
	get("/entries/{code}/versions/{number}", showVersion)
	colorTags("change", map[string]string{catalog.Added: "green", catalog.Removed: "red", catalog.Changed: "gold"})
}

// versionNumber reads a version's number. Anything else is 0, which no version has.
func versionNumber(text string) uint32 {
	number, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return 0
	}
	return uint32(number)
}

func showHistory(r *request) error {
	p, err := r.entryPage()
	if err != nil {
		return err
	}
	versions, err := r.gw.Catalog.Versions(r.ctx, r.who, p.Code, r.page())
	if err != nil {
		return err
	}
	diff, err := r.gw.Catalog.Diff(r.ctx, r.who, p.Code, versionNumber(r.query("from")), versionNumber(r.query("to")))
	if err != nil {
		return err
	}
	p.More = dict("Versions", versions, "Diff", diff, "Comparison", r.compare(p.Level, &diff.From.Version, &diff.To.Version, diff.Changes))
	return r.render("entry/history", p)
}

func showVersion(r *request) error {
	p, err := r.entryPage()
	if err != nil {
		return err
	}
	version, err := r.gw.Catalog.Version(r.ctx, r.who, p.Code, versionNumber(r.path("number")))
	if err != nil {
		return err
	}
	p.More = dict("Past", version, "Version", r.describe(p.Level, &version.Version))
	return r.render("entry/version", p)
}
