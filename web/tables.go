package web

import (
	"strings"

	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/tables"
)

// The page that writes, checks and starts collecting an entry's front tables.
func init() {
	get("/tasks/new/table", showNewTable)
	post("/tasks/new/table", actOnTable, showNewTable)
}

func showNewTable(r *request) error { return renderNewTable(r, nil) }

func renderNewTable(r *request, result map[string]any) error {
	entries, err := collectable(r)
	if err != nil {
		return err
	}
	found, err := r.gw.Sources.List(r.ctx, r.who, page.Request{Limit: page.MaxLimit})
	if err != nil {
		return err
	}
	sources := []option{}
	for _, s := range found.Items {
		sources = append(sources, option{s.ID, s.Name})
	}
	return r.render("tasks/table", dict("Entries", entries, "Sources", sources, "Methods", tables.Methods, "Result", result))
}

func actOnTable(r *request) error {
	var in tables.Request
	if err := r.decode(&in); err != nil {
		return err
	}
	in.ReportColumns = strings.Fields(strings.ReplaceAll(r.value("report_columns"), ",", " "))
	var result map[string]any
	switch r.value("action") {
	case "ddl":
		sql, err := r.gw.Tables.DDL(r.ctx, r.who, in)
		if result = dict("SQL", sql); err != nil {
			return err
		}
	case "check":
		problems, err := r.gw.Tables.Check(r.ctx, r.who, in)
		if result = dict("Checked", true, "Problems", problems); err != nil {
			return err
		}
	default:
		task, err := r.gw.Tables.Start(r.ctx, r.who, in)
		if err != nil {
			return err
		}
		return r.done("/tasks/"+task.ID, "task.table_started")
	}
	if err := r.fill(in); err != nil {
		return err
	}
	return renderNewTable(r, result)
}
