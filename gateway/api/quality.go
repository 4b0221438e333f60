package api

import (
	"cmp"
	"context"
	"io"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/quality"
	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/gateway/tabular"
)

// BatchPath names one of an entry's batches.
type BatchPath struct {
	ID    string `path:"id"`
	Batch uint64 `path:"batch" doc:"0 for the latest"`
}

func (b BatchPath) ref() quality.Ref { return quality.Ref{Entry: b.ID, Batch: b.Batch} }

// RegisterQuality adds the operations on rules, reports and checks before sending.
func (a *API) RegisterQuality(h huma.API) {
	h = area(h, "Quality")
	op(h, "GET /quality", "List entries' latest quality scores", query(a.Quality.Overview))
	op(h, "GET /entries/{id}/rules", "List an entry's quality rules", func(ctx context.Context, p access.Principal, in *struct {
		ID    string `path:"id"`
		Draft bool   `query:"draft" doc:"Those of the proposed version"`
	},
	) (quality.RuleSet, error) {
		return a.Quality.Rules(ctx, p, in.ID, in.Draft)
	})
	op(h, "GET /entries/{id}/quality", "List an entry's quality scores by batch", underID(a.Quality.Trend))
	op(h, "GET /entries/{id}/quality/{batch}", "Get a batch's quality report", func(ctx context.Context, p access.Principal, in *BatchPath) (*quality.Report, error) {
		return a.Quality.Report(ctx, p, in.ref())
	})
	op(h, "GET /entries/{id}/quality/{batch}/problems", "List a batch's problems", func(ctx context.Context, p access.Principal, in *struct {
		BatchPath
		quality.FindingFilter
	},
	) (page.Of[quality.Finding], error) {
		return a.Quality.Findings(ctx, p, in.ref(), in.FindingFilter)
	})
	op(h, "GET /entries/{id}/quality/{batch}/workbook", "Download a batch's quality report", func(ctx context.Context, p access.Principal, in *BatchPath) (server.File, error) {
		return a.qualityWorkbook(ctx, p, in.ref())
	})
	op(h, "POST /entries/{id}/returns", "Download a batch's problem rows", byIDAndBody(a.returnRows))

	op(h, "POST /entries/{id}/trials", "Check a file before sending it", a.tryFile, created)
	op(h, "POST /entries/{id}/table-trials", "Check a table's rows before sending them", byIDAndBody(a.Tables.Try), created)
	op(h, "GET /trials/{id}", "Get a trial's report", byID(func(ctx context.Context, p access.Principal, id string) (*quality.Report, error) {
		return a.Quality.Report(ctx, p, quality.Ref{Trial: id})
	}))
	op(h, "GET /trials/{id}/problems", "List a trial's problems", func(ctx context.Context, p access.Principal, in *struct {
		ID string `path:"id"`
		quality.FindingFilter
	},
	) (page.Of[quality.Finding], error) {
		return a.Quality.Findings(ctx, p, quality.Ref{Trial: in.ID}, in.FindingFilter)
	})
	op(h, "GET /trials/{id}/workbook", "Download a trial's report", byID(func(ctx context.Context, p access.Principal, id string) (server.File, error) {
		return a.qualityWorkbook(ctx, p, quality.Ref{Trial: id})
	}))
}

func (a *API) qualityWorkbook(ctx context.Context, p access.Principal, ref quality.Ref) (server.File, error) {
	file, err := a.Quality.Workbook(ctx, p, ref, language(ctx))
	return server.File{Name: file.Name, Type: tabular.XLSX.ContentType(), Write: file.Write}, err
}

func (a *API) returnRows(ctx context.Context, p access.Principal, id string, in collection.ReturnRequest) (server.File, error) {
	format := cmp.Or(in.Format, tabular.XLSX)
	write := func(w io.Writer) error { return a.Collection.ReturnSetAside(ctx, p, id, in, w) }
	return server.File{Name: id + "-set-aside." + string(format), Type: format.ContentType(), Write: write}, nil
}

func (a *API) tryFile(ctx context.Context, p access.Principal, in *struct {
	ID    string `path:"id"`
	Draft bool   `query:"draft" doc:"Use the rules of the entry's proposed version"`
	Upload
	collection.Options
},
) (*quality.Report, error) {
	return a.Collection.TryFile(ctx, p, in.ID, in.Draft, in.Filename, in.File, in.Options)
}

// RegisterObjections adds the operations on objections.
func (a *API) RegisterObjections(h huma.API) {
	h = area(h, "Objections")
	op(h, "GET /objections", "List objections", query(a.Objections.List))
	op(h, "POST /objections", "Raise an objection", quoting(withoutKeys, body(a.Objections.Raise)), created)
	op(h, "GET /objections/{id}", "Get an objection", quoting(withoutKeys, byID(a.Objections.Get)))
	op(h, "POST /objections/{id}/steps", "Take a step on an objection", quoting(withoutKeys, byIDAndBody(a.Objections.Step)))
}
