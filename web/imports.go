package web

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/importer"
	"github.com/catalogchain/catalogchain/gateway/server"
)

// The pages of import: upload, mapping, preview and result.
func init() {
	navigate(navItem{Section: sectionCatalog, Order: 50, Label: "import.title", Icon: "upload", Path: "/import", Roles: catalog.Drafters})
	vocabularies["ImportTargets"], vocabularies["ImportHoldings"] = importer.Targets, importer.Holdings
	colorTags("import.state", map[string]string{
		importer.Checking: "blue", importer.Checked: "gold", importer.Importing: "blue", importer.Imported: "green", importer.Failed: "red",
	})
	colorTags("import.outcome", map[string]string{catalog.Created: "green", catalog.Updated: "blue", catalog.Rejected: "red"})
	get("/import", showImports)
	post("/import", uploadImport, showImports)
	get("/import/template", sendImportTemplate)
	get("/import/{id}", showImport)
	post("/import/{id}", runImport, showImport)
	get("/import/{id}/columns", showImportColumns)
	post("/import/{id}/columns", previewImport, showImportColumns)
	get("/import/export", sendExport)
}

func showImports(r *request) error {
	imports, err := r.gw.Imports.List(r.ctx, r.who, r.page())
	if err != nil {
		return err
	}
	return r.render("import/upload", dict("Imports", imports, "Days", importer.KeepDays))
}

func uploadImport(r *request) error {
	file, err := r.file()
	if err != nil {
		return err
	}
	upload, err := r.gw.Imports.Upload(r.ctx, r.who, importer.File{Name: file.Name, Content: file, Encoding: r.value("encoding")})
	if err != nil {
		return err
	}
	return r.redirect("/import/" + upload.ID + "/columns")
}

func importLayout(r *request) (importer.Import, importer.Layout, error) {
	upload, err := r.gw.Imports.Get(r.ctx, r.who, r.path("id"))
	if err != nil {
		return upload, importer.Layout{}, err
	}
	layout, err := r.gw.Imports.Layout(r.ctx, r.who, upload.ID)
	return upload, layout, err
}

// shownSettings spells out every sheet and column, in the order of the mapping form's fields.
func shownSettings(settings importer.Settings, layout importer.Layout) importer.Settings {
	settings.Sheets, settings.Columns = nil, nil
	for _, sheet := range layout.Sheets {
		settings.Sheets = append(settings.Sheets, importer.SheetChoice{Name: sheet.Name, Holds: sheet.Holds})
		for _, column := range sheet.Columns {
			settings.Columns = append(settings.Columns, importer.ColumnChoice{Sheet: sheet.Name, Column: column.Letter, Field: column.Field})
		}
	}
	return settings
}

func showImportColumns(r *request) error {
	upload, layout, err := importLayout(r)
	if err != nil {
		return err
	}
	if err := r.fill(shownSettings(upload.Settings, layout)); err != nil {
		return err
	}
	return r.render("import/columns", dict("Import", upload, "Sheets", layout.Sheets))
}

// previewImport passes on only what the user has changed, so that the rest can follow from it.
func previewImport(r *request) error {
	upload, layout, err := importLayout(r)
	if err != nil {
		return err
	}
	var settings importer.Settings
	if err := r.decode(&settings); err != nil {
		return err
	}
	shown := shownSettings(upload.Settings, layout)
	settings.Sheets = slices.DeleteFunc(settings.Sheets, func(c importer.SheetChoice) bool {
		return slices.Contains(shown.Sheets, c) && !slices.Contains(upload.Settings.Sheets, c)
	})
	settings.Columns = slices.DeleteFunc(settings.Columns, func(c importer.ColumnChoice) bool {
		return slices.Contains(shown.Columns, c) && !slices.Contains(upload.Settings.Columns, c)
	})
	return startImport(r, r.gw.Imports.Preview, settings)
}

func runImport(r *request) error {
	upload, err := r.gw.Imports.Get(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	}
	// A form that is sent twice must not replace the import's report with that of a repeat.
	if upload.State != importer.Checked {
		return r.redirect("/import/" + upload.ID)
	}
	return startImport(r, r.gw.Imports.Run, upload.Settings)
}

func startImport(r *request, start func(context.Context, access.Principal, string, importer.Settings) (importer.Import, error), settings importer.Settings) error {
	upload, err := start(r.ctx, r.who, r.path("id"), settings)
	if err != nil {
		return err
	}
	if _, err := r.gw.Imports.Wait(r.ctx, r.who, upload.ID, time.Second); err != nil {
		return err
	}
	return r.redirect("/import/" + upload.ID)
}

func showImport(r *request) error {
	upload, err := r.gw.Imports.Get(r.ctx, r.who, r.path("id"))
	if err != nil {
		return err
	} else if upload.State == importer.Uploaded {
		return r.redirect("/import/" + upload.ID + "/columns")
	}
	findings, err := r.gw.Imports.Findings(r.ctx, r.who, upload.ID, r.page())
	if err != nil {
		return err
	}
	step := map[string]int{importer.Failed: 1, importer.Checking: 2, importer.Checked: 2, importer.Importing: 3, importer.Imported: 4}[upload.State]
	return r.render("import/report", dict("Import", upload, "Findings", findings, "Step", step))
}

func sendImportTemplate(r *request) error {
	write := func(w io.Writer) error { return r.gw.Imports.Template(r.ctx, r.who, r.lang, w) }
	return r.send(server.File{Name: importer.TemplateName, Write: write})
}

func sendExport(r *request) error {
	export := importer.ExportRequest{Query: r.catalogQuery(), Language: r.lang}
	return r.send(server.File{Name: export.Filename(), Write: func(w io.Writer) error { return r.gw.Imports.Export(r.ctx, r.who, export, w) }})
}
