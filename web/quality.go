package web

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/collection"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/quality"
	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// The pages of rules, scores and reports.
func init() {
	navigate(navItem{
		Section: sectionCollection, Order: 50, Label: "quality.title", Icon: "review", Path: "/quality",
		Roles: []access.Role{access.Cataloger, access.Approver, access.Reviewer, access.Auditor},
	})
	vocabularies["Dimensions"], vocabularies["Checks"] = rules.Dimensions, rules.Checks
	areaFunctions["score"] = func(*view) any { return formatScore }
	get("/quality", func(r *request) error {
		entries, err := r.gw.Quality.Overview(r.ctx, r.who, r.page())
		if err != nil {
			return err
		}
		return r.render("quality/overview", entries)
	})
	get("/entries/{code}/quality", showEntryQuality)
	for _, path := range []string{"/quality/batches/{code}/{batch}", "/quality/trials/{trial}"} {
		get(path, showQualityReport)
		get(path+"/workbook", sendQualityWorkbook)
	}
	post("/quality/batches/{code}/{batch}/return", returnSetAside, showQualityReport)
}

// formatScore writes a percentage, or a pointer to one, with two decimals.
func formatScore(percent any) string {
	if p, ok := percent.(*float64); ok && p == nil {
		return ""
	} else if ok {
		percent = *p
	}
	return fmt.Sprintf("%.2f", percent)
}

func showEntryQuality(r *request) error {
	p, err := r.entryPage()
	if err != nil {
		return err
	}
	set, err := r.gw.Quality.Rules(r.ctx, r.who, p.Code, r.query("draft") != "")
	if err != nil && !quality.ErrNoItems.Is(err) {
		return err
	}
	// An entry's rules are in the catalog for all to see. Its scores are not.
	trend, err := r.gw.Quality.Trend(r.ctx, r.who, p.Code, r.page())
	readable := err == nil
	if err != nil && r.fault(err).Kind != fault.Forbidden {
		return err
	}
	p.More = dict("Rules", set, "Readable", readable, "Trend", trend, "Chart", r.trendChart(trend.Items))
	return r.render("entry/quality", p)
}

// trendChart takes batches newest first, and draws them oldest first.
func (r *request) trendChart(batches []quality.Summary) chart {
	c := chart{Kind: chartLine, Title: r.t("quality.trend"), Percent: true}
	for _, dimension := range rules.Dimensions {
		c.Series = append(c.Series, series{Name: dimension.Label.In(r.lang)})
	}
	for _, batch := range slices.Backward(batches) {
		if batch.Overall == nil {
			continue
		}
		c.Labels = append(c.Labels, strconv.FormatUint(batch.Batch, 10))
		for i, dimension := range rules.Dimensions {
			value := math.NaN()
			if score := batch.Score(dimension.Value); score != nil {
				value = score.Percent
			}
			c.Series[i].Values = append(c.Series[i].Values, value)
		}
	}
	return c
}

func (r *request) qualityRef() quality.Ref {
	batch, _ := strconv.ParseUint(r.path("batch"), 10, 64)
	return quality.Ref{Entry: r.path("code"), Batch: batch, Trial: r.path("trial")}
}

func showQualityReport(r *request) error {
	ref := r.qualityRef()
	report, err := r.gw.Quality.Report(r.ctx, r.who, ref)
	if err != nil {
		return err
	}
	var findings page.Of[quality.Finding]
	if report.Own {
		filter := quality.FindingFilter{Item: r.query("item"), Rule: r.query("rule"), Request: r.page()}
		if findings, err = r.gw.Quality.Findings(r.ctx, r.who, ref, filter); err != nil {
			return err
		}
	}
	path := fmt.Sprintf("/quality/batches/%s/%d", codeInURL(report.Entry), report.Batch)
	if report.Trial != "" {
		path = "/quality/trials/" + report.Trial
	}
	// What needs attention comes first.
	var failing, passing []quality.Count
	for _, count := range report.Counts {
		if count.Failed > 0 || count.Skipped != nil {
			failing = append(failing, count)
		} else {
			passing = append(passing, count)
		}
	}
	return r.render("quality/report", dict("Report", report, "Path", path, "Failing", failing, "Passing", passing, "Findings", findings))
}

func sendQualityWorkbook(r *request) error {
	file, err := r.gw.Quality.Workbook(r.ctx, r.who, r.qualityRef(), r.lang)
	if err != nil {
		return err
	}
	return r.send(server.File{Name: file.Name, Type: tabular.XLSX.ContentType(), Write: file.Write})
}

func returnSetAside(r *request) error {
	ref := r.qualityRef()
	in := collection.ReturnRequest{Batch: ref.Batch, Format: cmp.Or(tabular.Format(r.value("format")), tabular.XLSX)}
	write := func(w io.Writer) error { return r.gw.Collection.ReturnSetAside(r.ctx, r.who, ref.Entry, in, w) }
	return r.send(server.File{Name: fmt.Sprintf("%s-%d-set-aside.%s", ref.Entry, ref.Batch, in.Format), Type: in.Format.ContentType(), Write: write})
}
