package web

import (
	"cmp"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/quality"
	"github.com/catalogchain/catalogchain/gateway/tables"
)

// The page that checks a file or a table before it is sent.
func init() {
	get("/quality/check", showTrial)
	post("/quality/check/file", tryFile, showTrial)
	post("/quality/check/table", tryTable, showTrial)
}

func showTrial(r *request) error {
	own, err := ownEntries(r, "", "")
	if err != nil {
		return err
	}
	databases := []option{}
	if r.who.Is(access.Cataloger) {
		found, err := r.gw.Sources.List(r.ctx, r.who, page.Request{Limit: page.MaxLimit})
		if err != nil {
			return err
		}
		for _, s := range found.Items {
			databases = append(databases, option{s.ID, s.Name})
		}
	}
	return r.render("quality/check", dict("Entries", own, "Sources", databases))
}

func tryFile(r *request) error {
	var options collection.Options
	code, missing := r.required("entry")
	file, err := r.file()
	if err := cmp.Or(missing, err, r.decode(&options)); err != nil {
		return err
	}
	report, err := r.gw.Collection.TryFile(r.ctx, r.who, code, r.value("draft") != "", file.Name, file, options)
	return goToTrial(r, report, err)
}

func tryTable(r *request) error {
	var in tables.TrialRequest
	code, err := r.required("entry")
	if err := cmp.Or(err, r.decode(&in)); err != nil {
		return err
	}
	report, err := r.gw.Tables.Try(r.ctx, r.who, code, in)
	return goToTrial(r, report, err)
}

func goToTrial(r *request, report *quality.Report, err error) error {
	if err != nil {
		return err
	}
	return r.redirect("/quality/trials/" + report.Trial)
}
