package compliance

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/alerts"
	"github.com/catalogchain/catalogchain/gateway/calendar"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// sheet is a table whose cells are texts, strings or counts.
type sheet struct {
	name     fault.Text
	headings []fault.Text
	rows     [][]any
}

func (s *sheet) add(cells ...any) { s.rows = append(s.rows, cells) }

func newSheet(english, chinese string, headings ...string) *sheet {
	s := &sheet{name: say(english, chinese)}
	for pair := range slices.Chunk(headings, 2) {
		s.headings = append(s.headings, say(pair[0], pair[1]))
	}
	return s
}

// Export returns a file name, and what writes as XLSX all of a report that the caller may see.
func (s *Service) Export(ctx context.Context, who access.Principal, id, language string) (string, func(io.Writer) error, error) {
	r, err := s.Get(ctx, who, id, Filter{})
	return noun.In(language) + " " + id + ".xlsx", func(to io.Writer) (err error) {
		w := tabular.NewWorkbook(to)
		for _, s := range r.sheets() {
			if len(s.rows) > 0 {
				err = cmp.Or(err, s.write(w, language))
			}
		}
		return cmp.Or(err, w.Close())
	}, err
}

func (r Shown) sheets() []*sheet {
	summary := newSheet("Summary", "概要", "Report", "报告", "From", "起始日期", "To", "截止日期", "Grants", "授权数", "Failed", "不通过", "To improve", "待改进",
		"Risk", "风险等级", "Digest on the ledger", "链上摘要")
	summary.add(r.ID, calendar.Date(r.From), calendar.Date(r.MadeAt), r.Summary.Grants, r.Summary.Failed, r.Summary.Warned, Risks.Label(r.Summary.Risk), r.Anchor.Digest)
	assessments := newSheet("Risk assessment", "风险评估", "Date", "日期", "By", "评估人", "Risk", "风险等级", "Conclusion", "结论", "Measures", "处置措施", "Digest on the ledger", "链上摘要")
	for _, a := range r.Assessments {
		assessments.add(calendar.Date(a.MadeAt), a.MadeBy, Risks.Label(a.Risk), a.Conclusion, a.Measures, a.Anchor.Digest)
	}
	grants := newSheet("Grants", "授权", "Grant", "授权", "Entry", "目录", "Provider", "提供方", "Consumer", "使用方", "Mode", "共享方式", "Grade", "级别", "State", "状态",
		"Result", "结果", "Incidents", "安全告警", "Impact", "影响程度", "Likelihood", "可能性", "Risk", "风险等级")
	checks := newSheet("Checks", "检查明细", "Grant", "授权", "Check", "检查项", "Result", "结果", "Found", "说明")
	for _, c := range r.Platform {
		checks.add(say("The node", "节点"), Checks.Label(c.Name), Results.Label(c.Result), c.Text)
	}
	for _, g := range r.all {
		grants.add(g.Grant, g.EntryName, g.ProviderName, g.ConsumerName, rules.SharingModes.Label(g.Mode), rules.Grades.Label(g.Grade), rules.GrantStates.Label(g.State),
			Results.Label(g.Result), g.Incidents, g.Impact, g.Likelihood, Risks.Label(g.Risk))
		for _, c := range g.Checks {
			checks.add(g.Grant, Checks.Label(c.Name), Results.Label(c.Result), c.Text)
		}
	}
	raised := newSheet("Alerts", "告警", "Kind", "类型", "Raised", "本期新增", "Open", "未办结")
	for _, a := range r.Alerts {
		raised.add(alerts.Kinds.Label(a.Kind), a.Raised, a.Open)
	}
	return []*sheet{summary, assessments, grants, checks, raised}
}

func (s *sheet) write(w *tabular.Workbook, language string) error {
	columns := make([]tabular.Column, len(s.headings))
	for i, heading := range s.headings {
		_, number := s.rows[0][i].(int)
		columns[i] = tabular.Column{Name: heading.In(language), Number: number}
	}
	err := w.AddSheet(s.name.In(language), columns)
	for _, row := range s.rows {
		texts := make([]string, len(row))
		for i, cell := range row {
			switch cell := cell.(type) {
			case fault.Text:
				texts[i] = cell.In(language)
			case int:
				texts[i] = strconv.Itoa(cell)
			case string:
				texts[i] = cell
			}
		}
		err = cmp.Or(err, w.Write(texts))
	}
	return err
}
