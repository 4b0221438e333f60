package importer

import (
	"cmp"
	"slices"

	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// Report says what an import did, or what a preview found that it would do.
type Report struct {
	Created   int `json:"created"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
	Rejected  int `json:"rejected"`
	Warnings  int `json:"warnings" doc:"Entries imported with a warning, and lines and sheets not read"`

	Incomplete int    `json:"incomplete" doc:"Entries that cannot be submitted yet"`
	Lacks      []Lack `json:"lacks,omitempty" doc:"What those entries lack"`

	NewAgencies       []string `json:"new_agencies,omitempty"`
	NewCategories     []string `json:"new_categories,omitempty"`
	UnknownCategories []string `json:"unknown_categories,omitempty" doc:"To be created before their entries are submitted"`
}

// Lack counts the entries in which a field is missing or does not fit the rest.
type Lack struct {
	Field   string `json:"field"`
	Entries int    `json:"entries"`
}

// Label names the field for people.
func (l Lack) Label() fault.Text {
	if l.Field == "items" {
		return Holdings.Label(HoldsItems)
	}
	return Targets.Label(l.Field)
}

// Finding is an entry that was rejected, changed or warned about, or a line that was not read.
type Finding struct {
	Subject
	// Problems are placed at their cells.
	Problems fault.List `json:"problems"`
}

// Subject is what a finding is about.
type Subject struct {
	Sheet   string `json:"sheet,omitempty"`
	Row     int    `json:"row" doc:"Where the entry starts"`
	Entry   string `json:"entry,omitempty" doc:"Its name"`
	Code    string `json:"code,omitempty"`
	Outcome string `json:"outcome,omitempty" enum:"created,updated,unchanged,rejected" doc:"Absent for a line that is no entry"`
}

// conclude completes the report, and lists every rejection before the other findings.
func (r *run) conclude() (findings []Finding) {
	report, lacking, others := &r.report, map[string]int{}, r.remarks
	report.Warnings = len(others)
	counts := map[string]*int{catalog.Created: &report.Created, catalog.Updated: &report.Updated, catalog.Unchanged: &report.Unchanged}
	for _, entry := range r.records {
		first := entry.rows[0]
		finding := Finding{Subject: Subject{first.sheet.Name, first.Line, tabular.Excerpt(entry.name), entry.code, entry.outcome}}
		if len(entry.problems) > 0 {
			finding.Outcome, finding.Problems = catalog.Rejected, distinct(entry.problems)
			findings = append(findings, finding)
			continue
		}
		*counts[entry.outcome]++
		report.Incomplete += min(len(entry.lacks), 1)
		report.Warnings += min(len(entry.warnings), 1)
		for _, key := range entry.lacks {
			lacking[key]++
		}
		if len(others) < maxRemarks && (len(entry.warnings) > 0 || entry.outcome == catalog.Updated) {
			finding.Problems = distinct(entry.warnings)
			others = append(others, finding)
		}
	}
	for key, entries := range lacking {
		report.Lacks = append(report.Lacks, Lack{key, entries})
	}
	slices.SortFunc(report.Lacks, func(a, b Lack) int { return cmp.Or(b.Entries-a.Entries, Targets.Rank(a.Field)-Targets.Rank(b.Field)) })
	report.Rejected = len(findings)
	return append(findings, others[:min(len(others), maxRemarks)]...)
}

// distinct drops what was noted twice, as when an entry is built again for its links.
func distinct(problems fault.List) fault.List {
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(problems, func(problem *fault.Error) bool {
		key := [2]string{problem.Field, problem.Code}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}
