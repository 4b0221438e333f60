package assessment

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/tabular"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// cell is one figure under its heading.
type cell struct {
	heading fault.Text
	value   any
}

func say(english, chinese string) fault.Text { return fault.Text{EN: english, ZH: chinese} }

// line gathers a row's cells. One serves a whole sheet, which has a row for every agency.
type line []cell

func (l *line) add(cells ...cell) { *l = append(*l, cells...) }

var percentHeadings = func() map[string]fault.Text {
	headings := map[string]fault.Text{}
	for _, indicator := range Indicators {
		headings[indicator.Value] = say(indicator.Label.EN+" (%)", indicator.Label.ZH+"（%）")
	}
	return headings
}()

func percentCell(indicator string, value *float64) cell {
	return cell{percentHeadings[indicator], value}
}

func (l *line) activity(batches int64, matched Ratio, q Quality, provided, used Use) {
	l.add([]cell{
		percentCell("reconciliation", matched.Percent), {say("Batches matched", "对账一致批次"), matched.Met}, {say("Batches reconciled", "对账批次"), matched.Of},
		percentCell("quality", q.Percent), {say("Batches", "归集批次"), batches}, {say("Rows received", "接收行数"), q.Received}, {say("Rows set aside", "问题数据行数"), q.SetAside},
		{say("Deliveries provided", "提供交付次数"), provided.Deliveries}, {say("Calls answered", "被调用次数"), provided.Calls}, {say("Rows provided", "提供行数"), provided.Rows},
		{say("Deliveries received", "获取交付次数"), used.Deliveries}, {say("Calls made", "调用次数"), used.Calls}, {say("Rows used", "使用行数"), used.Rows},
	}...)
}

func (l *line) figures(r Row) {
	l.add([]cell{
		{Indicators.Label(Score), r.Score},
		percentCell("coverage", r.Coverage.Percent), {say("Duties and systems with data", "已覆盖职责和系统"), r.Coverage.Met}, {say("Duties and systems", "职责和系统目录"), r.Coverage.Of},
		percentCell("attached", r.Attached.Percent), {say("Entries with data", "已挂接目录"), r.Attached.Met}, {say("Data entries", "数据目录"), r.Attached.Of},
		percentCell("updates", r.Updates.Percent), {say("Cycles updated", "按时更新周期"), r.Updates.Met}, {say("Cycles due", "应更新周期"), r.Updates.Of},
		percentCell("replies", r.Replies.Percent), {say("Replies in time", "按时答复"), r.Replies.Met}, {say("Replies due", "应答复"), r.Replies.Of},
	}...)
	l.activity(r.Batches, r.Reconciliation, r.Quality, r.Provided, r.Used)
	l.add([]cell{
		{say("Benefit reports", "成效报告"), r.Reports}, {say("Cases handled", "支撑办件"), r.Benefit.Cases}, {say("Documents spared", "减少材料"), r.Benefit.Documents},
		{say("Visits spared", "减少跑动"), r.Benefit.Visits}, {say("Hours saved", "节约工时"), r.Benefit.Hours}, {say("Yuan saved or recovered", "节约或挽回资金（元）"), r.Benefit.Yuan},
	}...)
}

// Export assesses a period, and returns a file name and what writes all of its figures as XLSX.
func (s *Service) Export(ctx context.Context, who access.Principal, q Query, language string) (string, func(io.Writer) error, error) {
	a, err := s.Assess(ctx, who, q)
	if err != nil {
		return "", nil, err
	}
	lead := func(l *line, r Row, kind fault.Text) {
		var rank *float64
		if r.Rank > 0 {
			rank = new(float64(r.Rank))
		}
		l.add(cell{say("Rank", "排名"), rank}, cell{kind, cmp.Or(r.Name, say("Total", "合计").In(language))})
	}
	agency := func(l *line, r Row) {
		lead(l, r, say("Agency", "部门"))
		l.add(cell{say("District", "所属区域"), r.District})
		l.figures(r)
	}
	district := func(l *line, r Row) {
		lead(l, r, say("District", "区域"))
		l.figures(r)
	}
	month := func(l *line, m Month) {
		l.add(cell{say("Month", "月份"), m.Month})
		l.activity(m.Batches, m.Reconciliation, m.Quality, m.Provided, m.Used)
	}
	return fmt.Sprintf("%s_%s_%s.xlsx", say("assessment", "考核评估").In(language), a.From, a.To), func(to io.Writer) error {
		w := tabular.NewWorkbook(to)
		return cmp.Or(
			writeSheet(w, say("Agencies", "部门"), append(a.all, a.Total), agency, language),
			writeSheet(w, say("Districts", "区域"), append(a.Districts, a.Total), district, language),
			writeSheet(w, say("Months", "月度"), a.Months, month, language), w.Close())
	}, nil
}

// writeSheet takes its headings from the first row, which every sheet has.
func writeSheet[T any](w *tabular.Workbook, name fault.Text, rows []T, fill func(*line, T), language string) error {
	var columns []tabular.Column
	var cells line
	fill(&cells, rows[0])
	for _, c := range cells {
		_, text := c.value.(string)
		columns = append(columns, tabular.Column{Name: c.heading.In(language), Number: !text})
	}
	err, texts := w.AddSheet(name.In(language), columns), make([]string, len(columns))
	for _, row := range rows {
		cells = cells[:0]
		fill(&cells, row)
		for i, c := range cells {
			texts[i] = c.text()
		}
		err = cmp.Or(err, w.Write(texts))
	}
	return err
}

func (c cell) text() string {
	switch value := c.value.(type) {
	case int64:
		return strconv.FormatInt(value, 10)
	case *float64:
		if value == nil {
			return ""
		}
		return strconv.FormatFloat(*value, 'f', -1, 64)
	}
	return fmt.Sprint(c.value)
}
