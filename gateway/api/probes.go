package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/probe"
	"github.com/catalogchain/catalogchain/proto/fault"
)

type probedSource struct {
	probe.Probe
	Failure *Problem `json:"failure,omitempty" doc:"Why the last reading failed"`
}

type probedTable struct {
	probe.Table
	Differences []*Problem `json:"differences,omitempty" doc:"From its entry, each placed at its column"`
}

type draftReport struct {
	probe.Report
	Entries []draftedEntry `json:"entries"`
}

type draftedEntry struct {
	probe.Drafted
	Problem *Problem `json:"problem,omitempty" doc:"Why it was rejected"`
}

func sourceIn(ctx context.Context, p probe.Probe) probedSource {
	return probedSource{p, problem(ctx, p.Failure)}
}

func draftOp[I any](handle handler[I, probe.Report]) handler[I, draftReport] {
	return func(ctx context.Context, p access.Principal, in *I) (draftReport, error) {
		report, err := handle(ctx, p, in)
		entries := make([]draftedEntry, len(report.Entries))
		for i, drafted := range report.Entries {
			if entries[i].Drafted = drafted; drafted.Err != nil {
				entries[i].Problem = problem(ctx, fault.From(drafted.Err))
			}
		}
		return draftReport{report, entries}, err
	}
}

// RegisterProbes adds agencies' databases, and drafting from them or from a file.
func (a *API) RegisterProbes(h huma.API) {
	h = area(h, "Probes")
	op(h, "GET /sources", "List sources", func(ctx context.Context, p access.Principal, in *page.Request) (page.Of[probedSource], error) {
		probes, err := a.Probes.List(ctx, p, *in)
		if err != nil {
			return page.Of[probedSource]{}, err
		}
		return page.Map(probes, func(found probe.Probe) (probedSource, error) { return sourceIn(ctx, found), nil })
	})
	op(h, "POST /sources", "Add a source", worded(sourceIn, body(a.Probes.Add)), created)
	op(h, "GET /sources/{id}", "Get a source", worded(sourceIn, byID(a.Probes.Get)))
	op(h, "PUT /sources/{id}", "Change a source", worded(sourceIn, byIDAndBody(a.Probes.Update)))
	op(h, "DELETE /sources/{id}", "Delete a source", func(ctx context.Context, p access.Principal, in *withID) (none, error) {
		return none{}, a.Sources.Delete(ctx, p, in.ID)
	})
	op(h, "POST /sources/{id}/check", "Check a source for drift", worded(sourceIn, byID(a.Probes.Check)))
	op(h, "GET /sources/{id}/tables", "List a source's tables", func(ctx context.Context, p access.Principal, in *struct {
		ID string `path:"id"`
		probe.Filter
	}) (page.Of[probedTable], error) {
		tables, err := a.Probes.Tables(ctx, p, in.ID, in.Filter)
		if err != nil {
			return page.Of[probedTable]{}, err
		}
		return page.Map(tables, func(t probe.Table) (probedTable, error) { return probedTable{t, problemList(ctx, t.Differences)}, nil })
	})
	op(h, "POST /sources/{id}/link", "Link a table to an entry", worded(sourceIn, byIDAndBody(a.Probes.Link)))
	op(h, "POST /sources/{id}/draft", "Draft entries from a source", draftOp(byIDAndBody(a.Probes.Draft)))
	op(h, "POST /samples", "Draft an entry from a sample file", draftOp(func(ctx context.Context, p access.Principal, in *struct {
		Upload
		probe.Sample
	}) (probe.Report, error) {
		return a.Probes.DraftFile(ctx, p, in.Sample, in.Filename, in.File)
	}))
}

// RegisterAllowedHosts adds the allow-list of sources' addresses.
func (a *API) RegisterAllowedHosts(h huma.API) {
	h = area(h, "Probes")
	op(h, "GET /allowed-hosts", "List allowed hosts", query(a.Sources.AllowedHosts))
	op(h, "POST /allowed-hosts", "Allow a host", body(a.Sources.Allow), created)
	op(h, "DELETE /allowed-hosts/{id}", "Disallow a host", func(ctx context.Context, p access.Principal, in *withID) (none, error) {
		return none{}, a.Sources.Disallow(ctx, p, in.ID)
	})
}
