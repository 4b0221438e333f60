package compliance

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/sharing"
	"github.com/catalogchain/catalogchain/gateway/store"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// The levels of risk.
const (
	Low    = "low"
	Medium = "medium"
	High   = "high"
)

// Risks names them.
var Risks = rules.Vocabulary{rules.NewTerm(Low, "Low", "低"), rules.NewTerm(Medium, "Medium", "中"), rules.NewTerm(High, "High", "高")}

const (
	maxText        = 10_000
	maxAssessments = 20
)

// impact is the harm that misuse could do: 3 if sensitive items leave in clear or the data is graded
// above general, 2 if sensitive items are reached only masked or as a yes or no, and otherwise 1.
func impact(i sharing.Inspection) int {
	switch {
	case len(i.Exposed) > 0 && !rules.Tests(i.Grant.Mode), rules.Grades.Rank(rules.GrantGrade(i.Grant, i.Live)) > rules.Grades.Rank(rules.GradeGeneral4):
		return 3
	case slices.ContainsFunc(i.Live.Items, func(item *ledgerpb.Item) bool {
		return slices.Contains(i.Grant.Items, item.Name) && rules.SensitiveItem(i.Live, item)
	}):
		return 2
	}
	return 1
}

// rate takes the likelihood of misuse from the checks and the incidents, and the risk from its
// product with the impact.
func (g *GrantReport) rate() {
	g.Result, g.Likelihood, g.Risk = Pass, 1, Low
	for _, check := range g.Checks {
		if check.Result != Unchecked && Results.Rank(check.Result) > Results.Rank(g.Result) {
			g.Result = check.Result
		}
	}
	if g.Result == Fail || g.Result == Warn && g.Incidents > 0 {
		g.Likelihood = 3
	} else if g.Result == Warn || g.Incidents > 0 {
		g.Likelihood = 2
	}
	if score := g.Impact * g.Likelihood; score >= 6 {
		g.Risk = High
	} else if score >= 3 {
		g.Risk = Medium
	}
}

// Judgement is what a person concludes from a report.
type Judgement struct {
	Risk       string `json:"risk" doc:"low, medium or high"`
	Conclusion string `json:"conclusion"`
	Measures   string `json:"measures,omitempty" doc:"What will be done, by whom and when; needed unless the risk is low and nothing failed"`
}

// Assessment is the document that holds a judgement. It cites its report by digest.
type Assessment struct {
	Document
	Report       string `json:"report"`
	ReportDigest string `json:"report_digest"`
	Judgement
}

// ShownAssessment is one that has been checked against the ledger.
type ShownAssessment struct {
	Assessment
	Anchor Anchor `json:"anchor"`
}

func (j Judgement) check(sum Summary) error {
	var problems fault.List
	if problem := Risks.Check(j.Risk); problem != nil {
		problems.Add(problem.At("risk"))
	}
	text := func(field, value string, needed bool) {
		if value == "" && needed {
			problems.Add(fault.ErrRequired.New().At(field))
		} else if utf8.RuneCountInString(value) > maxText {
			problems.Add(fault.ErrTooLong.New(maxText).At(field))
		}
	}
	text("risk", j.Risk, true)
	text("conclusion", j.Conclusion, true)
	text("measures", j.Measures, j.Risk == Medium || j.Risk == High || sum.Failed+sum.PlatformFailed > 0)
	return problems.Err()
}

// Assess adds a risk assessment to a report. Earlier ones stay beside it.
func (s *Service) Assess(ctx context.Context, who access.Principal, id string, in Judgement) (Shown, error) {
	if err := who.Require(Makers...); err != nil {
		return Shown{}, err
	}
	report, err := s.Get(ctx, who, id, Filter{})
	if err != nil {
		return Shown{}, err
	}
	in.Conclusion, in.Measures = strings.TrimSpace(in.Conclusion), strings.TrimSpace(in.Measures)
	if err := in.check(report.Summary); err != nil {
		return Shown{}, err
	} else if len(report.Assessments) > 0 && report.Assessments[0].Judgement == in { // a repeated request
		return report, nil
	} else if len(report.Assessments) >= maxAssessments {
		return Shown{}, fault.ErrTooMany.New(maxAssessments)
	}
	document, err := s.newDocument(ctx, assessmentKind, who, s.sources.Alerts.Now())
	if err == nil {
		err = s.keep(ctx, document, id, "", Assessment{document, id, report.Anchor.Digest, in}, nil)
	}
	if err != nil {
		return Shown{}, err
	}
	report.Assessments, err = s.assessments(ctx, id)
	return report, err
}

func (s *Service) assessments(ctx context.Context, report string) ([]ShownAssessment, error) {
	ids, err := store.All(ctx, s.platform.DB, store.Value[string],
		"SELECT id FROM compliance_documents WHERE report = $1 AND id <> report ORDER BY made_at DESC, length(id) DESC, id DESC", report)
	all := make([]ShownAssessment, len(ids))
	for i, id := range ids {
		if all[i].Anchor, err = s.read(ctx, id, assessmentKind, &all[i].Assessment); err != nil {
			return nil, err
		} else if all[i].Report != report {
			return nil, ErrAltered.New(id)
		}
	}
	return all, err
}
