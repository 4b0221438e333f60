package api

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/importer"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/server"
)

// ImportStatus is an import with its failure in the caller's language.
type ImportStatus struct {
	importer.Import
	Failure *Problem `json:"failure,omitempty" doc:"Why the state is failed"`
}

// ImportFinding is a finding with its problems in the caller's language.
type ImportFinding struct {
	importer.Subject
	Problems []*Problem `json:"problems" doc:"Each with its cell; warnings, unless the outcome is rejected"`
}

func importStatus(ctx context.Context, i importer.Import) ImportStatus {
	return ImportStatus{i, problem(ctx, i.Failure)}
}

// RegisterImports adds the import and export of catalog entries.
func (a *API) RegisterImports(h huma.API) {
	h = area(h, "Import and export")
	queued := func(o *huma.Operation) { o.DefaultStatus = http.StatusAccepted }
	op(h, "GET /imports", "List my imports", a.listImports)
	op(h, "POST /imports", "Upload a catalog file", worded(importStatus, func(ctx context.Context, p access.Principal, in *struct {
		Upload
		Encoding string `query:"encoding" maxLength:"40" doc:"A text file's, if it cannot be told"`
	}) (importer.Import, error) {
		return a.Imports.Upload(ctx, p, importer.File{Name: in.Filename, Content: in.File, Encoding: in.Encoding})
	}), created)
	op(h, "GET /imports/{id}", "Get an import", worded(importStatus, func(ctx context.Context, p access.Principal, in *struct {
		ID   string `path:"id"`
		Wait int    `query:"wait" minimum:"0" maximum:"60" doc:"Seconds to wait for the preview or import to finish"`
	}) (importer.Import, error) {
		return a.Imports.Wait(ctx, p, in.ID, time.Duration(in.Wait)*time.Second)
	}))
	op(h, "GET /imports/{id}/layout", "Get an import's sheets and columns", byID(a.Imports.Layout))
	op(h, "POST /imports/{id}/preview", "Preview an import", worded(importStatus, byIDAndBody(a.Imports.Preview)), queued)
	op(h, "POST /imports/{id}/run", "Run an import", worded(importStatus, byIDAndBody(a.Imports.Run)), queued)
	op(h, "GET /imports/{id}/findings", "List an import's findings", a.listFindings)

	op(h, "GET /entries/template", "Get the import template", func(ctx context.Context, p access.Principal, in *struct {
		Language string `query:"language" enum:"zh,en" doc:"Of the headers and choices; zh by default"`
	}) (server.File, error) {
		write := func(w io.Writer) error { return a.Imports.Template(ctx, p, in.Language, w) }
		return server.File{Name: importer.TemplateName, Write: write}, nil
	})
	op(h, "GET /entries/export", "Export entries", func(ctx context.Context, p access.Principal, in *importer.ExportRequest) (server.File, error) {
		return server.File{Name: in.Filename(), Write: func(w io.Writer) error { return a.Imports.Export(ctx, p, *in, w) }}, nil
	})
}

func (a *API) listImports(ctx context.Context, p access.Principal, in *page.Request) (page.Of[ImportStatus], error) {
	imports, err := a.Imports.List(ctx, p, *in)
	if err != nil {
		return page.Of[ImportStatus]{}, err
	}
	return page.Map(imports, func(i importer.Import) (ImportStatus, error) { return importStatus(ctx, i), nil })
}

func (a *API) listFindings(ctx context.Context, p access.Principal, in *pageUnderID) (page.Of[ImportFinding], error) {
	findings, err := a.Imports.Findings(ctx, p, in.ID, in.Request)
	if err != nil {
		return page.Of[ImportFinding]{}, err
	}
	return page.Map(findings, func(f importer.Finding) (ImportFinding, error) {
		finding := ImportFinding{f.Subject, []*Problem{}}
		for _, e := range f.Problems {
			finding.Problems = append(finding.Problems, problem(ctx, e))
		}
		return finding, nil
	})
}
