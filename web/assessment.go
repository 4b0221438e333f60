package web

import (
	"cmp"
	"fmt"
	"math"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/assessment"
	"github.com/catalogchain/catalogchain/gateway/server"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func init() {
	navigate(navItem{Section: sectionOversight, Order: 10, Label: "assessment.title", Icon: "review", Path: "/assessment", Roles: assessment.Readers})
	vocabularies["Indicators"], vocabularies["Fields"] = assessment.Indicators, rules.Fields
	get("/assessment", showAssessment)
	get("/assessment/export", exportAssessment)
	get("/assessment/benefits", showBenefits)
	post("/assessment/benefits", reportBenefit, showBenefits)
	areaFunctions["figure"] = func(*view) any {
		return func(value *float64, unit string) string {
			if value == nil {
				return "—"
			}
			return fmt.Sprint(*value, unit)
		}
	}
}

// chartedAgencies is how many of a page's agencies the ranking draws.
const chartedAgencies = 12

func (r *request) assessmentQuery() assessment.Query {
	return assessment.Query{From: r.query("from"), To: r.query("to"), Node: r.query("node"), Agency: r.query("agency"), Sort: r.query("sort"), Request: r.page()}
}

func showAssessment(r *request) error {
	q := r.assessmentQuery()
	a, err := r.gw.Assessments.Assess(r.ctx, r.who, q)
	if assessment.ErrDate.Is(err) || assessment.ErrPeriod.Is(err) {
		r.remarks = fault.From(err).Problems()
	} else if err != nil {
		return err
	}
	items, err := r.gw.Index.All(ledgerpb.NodeKey(""))
	if err != nil {
		return err
	}
	nodes := []option{}
	for _, item := range items {
		if node := item.GetNode(); node.Kind != rules.NodeAudit {
			nodes = append(nodes, option{node.Id, node.Name})
		}
	}
	return r.render("assessment/show", dict("A", a, "Nodes", nodes, "Indicators", assessment.Indicators.Values(),
		"Charts", r.assessmentCharts(a, cmp.Or(q.Sort, assessment.Score))))
}

func (r *request) assessmentCharts(a assessment.Assessment, sort string) (all []chart) {
	value := func(percent *float64) float64 { return *cmp.Or(percent, new(math.NaN())) }
	name := func(indicator string) string { return assessment.Indicators.Label(indicator).In(r.lang) }
	bars := func(title string, count int, bar func(i int) (string, *float64)) {
		c := chart{Kind: chartBar, Title: title, Percent: true, Series: []series{{}}}
		for i := range count {
			if label, percent := bar(i); percent != nil { // an empty bar would read as zero
				c.Labels, c.Series[0].Values = append(c.Labels, label), append(c.Series[0].Values, *percent)
			}
		}
		all = append(all, c)
	}
	ranking := func(key string, rows []assessment.Row) {
		if len(rows) > 1 {
			bars(r.t(key, "Indicator", name(sort)), len(rows), func(i int) (string, *float64) { return rows[i].Name, rows[i].Percent(sort) })
		}
	}
	indicators := assessment.Indicators.Values()[1:]
	bars(r.t("assessment.indicators"), len(indicators), func(i int) (string, *float64) { return name(indicators[i]), a.Total.Percent(indicators[i]) })
	ranking("assessment.agency_ranking", a.Agencies.Items[:min(len(a.Agencies.Items), chartedAgencies)])
	ranking("assessment.district_ranking", a.Districts)

	soundness := chart{Title: r.t("assessment.soundness_trend"), Percent: true, Series: []series{{Name: name("quality")}, {Name: name("reconciliation")}}}
	flow := chart{Title: r.t("assessment.flow_trend"), Series: []series{{Name: r.t("assessment.collected")}, {Name: r.t("assessment.provided")}, {Name: r.t("assessment.used")}}}
	point := func(c *chart, label string, values ...float64) {
		c.Labels = append(c.Labels, label)
		for i, v := range values {
			c.Series[i].Values = append(c.Series[i].Values, v)
		}
	}
	for _, m := range a.Months {
		point(&soundness, m.Month, value(m.Quality.Percent), value(m.Reconciliation.Percent))
		point(&flow, m.Month, float64(m.Quality.Received), float64(m.Provided.Rows), float64(m.Used.Rows))
	}
	if len(a.Months) > 1 {
		all = append(all, soundness, flow)
	}
	return all
}

func exportAssessment(r *request) error {
	name, write, err := r.gw.Assessments.Export(r.ctx, r.who, r.assessmentQuery(), r.lang)
	if err != nil {
		return err
	}
	return r.send(server.File{Name: name, Write: write})
}

func showBenefits(r *request) error {
	benefits, err := r.gw.Assessments.Benefits(r.ctx, r.who, assessment.BenefitFilter{Grant: r.query("grant"), Request: r.page()})
	if err != nil {
		return err
	}
	var grants []sharing.InUse
	if r.who.Role.InAgency() {
		if grants, err = r.gw.Sharing.InUse(r.who); err != nil {
			return err
		}
	}
	r.defaults.Set("month", today()[:len(rules.MonthLayout)])
	return r.render("assessment/benefits", dict("Benefits", benefits, "Grants", grants))
}

func reportBenefit(r *request) error {
	var in assessment.Report
	if err := r.decode(&in); err != nil {
		return err
	}
	if _, err := r.gw.Assessments.Report(r.ctx, r.who, in); err != nil {
		return err
	}
	return r.done("/assessment/benefits", "benefit.reported")
}
