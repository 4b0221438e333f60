package api

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/gateway/tabular"
)

// RunReport is a run with its report in the caller's language.
type RunReport struct {
	collection.Run
	Repeated uint64     `json:"repeated" doc:"Rows whose key an earlier row of the batch has too; the later row wins"`
	BadRows  int64      `json:"bad_rows"`
	Failure  *Problem   `json:"failure,omitempty" doc:"Why the run failed"`
	Problems []*Problem `json:"problems,omitempty" doc:"The first problems, each with its cell"`
	Notes    []string   `json:"notes,omitempty" doc:"Lines that were not read as rows, and what was assumed"`
	collection.Findings
}

func reportOf(ctx context.Context, run collection.Run) RunReport {
	found := run.Report
	report := RunReport{Run: run, Repeated: found.Repeated, BadRows: found.BadRows, Failure: problem(ctx, found.Failure), Findings: found.Findings}
	for _, p := range found.Problems {
		report.Problems = append(report.Problems, problem(ctx, p))
	}
	for _, note := range found.Notes {
		report.Notes = append(report.Notes, note.In(language(ctx)))
	}
	return report
}

// RegisterTasks adds the operations of collection.
func (a *API) RegisterTasks(h huma.API) {
	h = area(h, "Collection")
	op(h, "GET /tasks", "List tasks", query(a.Collection.Tasks))
	op(h, "POST /tasks", "Start a task", body(a.Collection.Start), created)
	op(h, "GET /tasks/{id}", "Get a task", byID(a.Collection.Task))
	op(h, "POST /tasks/{id}/close", "Close a task", byID(a.Collection.Close))
	op(h, "GET /tasks/{id}/template", "Get a task's template", byID(a.taskTemplate))
	op(h, "GET /tasks/{id}/batches", "List a task's batches", underID(a.Collection.Batches))
	op(h, "GET /tasks/{id}/runs", "List a task's runs", a.listRuns)
	op(h, "POST /tasks/{id}/uploads", "Upload a task's file", a.upload, func(o *huma.Operation) {
		o.DefaultStatus = http.StatusAccepted
		o.Description = "Queues a run. The rows are collected only once that run has succeeded."
	})
	op(h, "POST /tasks/{id}/pause", "Pause a task", byID(a.Collection.Pause))
	op(h, "POST /tasks/{id}/resume", "Resume a task", byID(a.Collection.Resume))
	op(h, "PUT /tasks/{id}/schedule", "Change a task's schedule", byIDAndBody(a.Collection.Reschedule))
	op(h, "POST /tasks/{id}/runs", "Run a task now", quoting(withoutReport, byIDAndBody(a.trigger)), func(o *huma.Operation) { o.DefaultStatus = http.StatusAccepted })
	op(h, "POST /tasks/{id}/withdrawals", "Withdraw a batch", byIDAndBody(a.Collection.Withdraw))
	op(h, "GET /tasks/{id}/reconciliations", "List a task's reconciliations", underID(a.Collection.Periods))
	op(h, "GET /tasks/{id}/alerts", "List a task's alerts", underID(a.Collection.Alerts))
	op(h, "GET /anchors/{id}", "Check an anchor", byID(a.Collection.Anchor))
	op(h, "GET /entries/{id}/rows", "Preview an entry's rows", a.previewRows)
	op(h, "POST /entries/{id}/exports", "Export an entry's data from the lake", byIDAndBody(a.exportRows))
	op(h, "GET /runs/{id}", "Get a run", a.getRun)
}

func (a *API) listRuns(ctx context.Context, p access.Principal, in *pageUnderID) (page.Of[RunReport], error) {
	runs, err := a.Collection.Runs(ctx, p, in.ID, in.Request)
	if err != nil {
		return page.Of[RunReport]{}, err
	}
	return page.Map(runs, func(run collection.Run) (RunReport, error) { return reportOf(ctx, run), nil })
}

func (a *API) upload(ctx context.Context, p access.Principal, in *struct {
	ID string `path:"id"`
	Upload
	collection.Options
},
) (RunReport, error) {
	run, err := a.Collection.Upload(ctx, p, in.ID, in.Filename, in.File, in.Options)
	return reportOf(ctx, run), err
}

func (a *API) getRun(ctx context.Context, p access.Principal, in *struct {
	ID   string `path:"id"`
	Wait int    `query:"wait" minimum:"0" maximum:"60" doc:"Seconds to wait for the run to finish"`
},
) (RunReport, error) {
	run, err := a.Collection.Wait(ctx, p, in.ID, time.Duration(in.Wait)*time.Second)
	return reportOf(ctx, run), err
}

func (a *API) taskTemplate(ctx context.Context, p access.Principal, id string) (server.File, error) {
	write := func(w io.Writer) error { return a.Collection.Template(ctx, p, id, w) }
	return server.File{Name: id + ".xlsx", Type: tabular.XLSX.ContentType(), Write: write}, nil
}

func (a *API) trigger(ctx context.Context, p access.Principal, id string, order collection.Order) (RunReport, error) {
	run, err := a.Collection.Trigger(ctx, p, id, order)
	return reportOf(ctx, run), err
}

func (a *API) previewRows(ctx context.Context, p access.Principal, in *struct {
	ID    string `path:"id"`
	Batch uint64 `query:"batch" doc:"The data as of this batch; the current data by default"`
	page.Request
},
) (collection.Preview, error) {
	return a.Collection.Preview(ctx, p, in.ID, in.Batch, in.Request)
}

func (a *API) exportRows(ctx context.Context, p access.Principal, id string, in collection.ExportRequest) (server.File, error) {
	write := func(w io.Writer) error { return a.Collection.Export(ctx, p, id, in, w) }
	return server.File{Name: id + ".parquet", Type: collection.ExportType, Write: write}, nil
}
